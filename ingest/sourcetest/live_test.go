package sourcetest

import (
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"bushel/ingest/live"
	"bushel/ingest/segmenter"
)

// brief ends flights soon, yet outlasts a pause of ffmpeg's on a busy machine.
func brief() live.Limits { return live.Limits{Silence: 3 * time.Second} }

func TestRTMPGivesTheSameSegmentsAsTheFile(t *testing.T) {
	t.Parallel()
	for name, encoding := range map[string]string{
		"H.264":     ":r=30000/1001 -f lavfi -i sine -g 30 -t 3",
		"H.265":     ":r=60000/1001 -f lavfi -i sine " + x265 + "keyint=60 -t 3",
		"odd audio": ":r=25 -f lavfi -i sine=r=44100 -c:a adpcm_ima_wav -g 25 -t 3",
		"no IDR":    ":r=30 -bf 0 -x264-params intra-refresh=1:keyint=30 -t 5",
	} {
		t.Run(name, func(t *testing.T) {
			s := newStation(t, brief())
			path := ffmpeg(t, "source.mov", pattern+encoding)
			input := "-re -i " + path
			if name == "odd audio" {
				input = "-re -i " + ffmpeg(t, "odd.flv", "-i "+path+" -c:v copy -c:a nellymoser")
			}
			start := time.Now().UnixMilli()
			s.mustPublish(input, "drone")
			got := s.finished("drone", 0)
			checkSame(t, got, segmentsOf(t, path))
			if first, last := got[0].ArrivedUnixMs, got[len(got)-1].ArrivedUnixMs; first < start || last <= first || last > time.Now().UnixMilli() {
				t.Errorf("sent from %d, and arrived from %d to %d", start, first, last)
			}
		})
	}
}

func TestAReconnectContinuesTheFlightEvenAfterARestart(t *testing.T) {
	s := newStation(t, live.Limits{})
	input := "-i " + ffmpeg(t, "a.mp4", pattern+":r=30:d=0.5")
	s.mustPublish(input, "drone")
	s.awaitFrames("drone", 15)
	time.Sleep(time.Second)
	s.mustPublish(input, "drone")
	s.awaitFrames("drone", 30)
	s.stop()
	s = restart(t, brief(), s.memoryStore)
	s.mustPublish(input, "drone")
	got := s.finished("drone", 0)
	if shape(got) != "15 0 15 0 15" || !strings.Contains(got[1].Damage, "interrupted") || got[1].EndMs-got[1].StartMs < 500 {
		t.Fatalf("shape %q, with the outage %v", shape(got), got[1])
	}
	if frames := len(pixelsOf(t, got)) / (160 * 96); frames != 45 {
		t.Errorf("%d frames decode", frames)
	}
	s.mustPublish(input, "drone")
	if next := s.finished("drone", 1); shape(next) != "15" {
		t.Errorf("after silence came a flight of shape %q", shape(next))
	}
}

func TestAnUnavailableStoreLosesNothing(t *testing.T) {
	limits := brief()
	limits.BufferBytes = 1
	s := newStation(t, limits)
	path := ffmpeg(t, "a.mp4", pattern+":r=30:d=10 -g 30")
	s.change(func() { s.down = true })
	published := make(chan error)
	go func() { published <- s.publish("-i "+path, "drone") }()
	s.awaitLog("cannot reach the store")
	time.Sleep(limits.Silence + time.Second)
	want := segmentsOf(t, path)
	if _, buffered := s.receiver.Load(); buffered == 0 || int(buffered) > proto.Size(want[1])+proto.Size(want[2]) {
		t.Errorf("%d bytes are buffered, want about one segment", buffered)
	}
	s.change(func() { s.down = false })
	if err := <-published; err != nil {
		t.Fatal(err)
	}
	checkSame(t, s.finished("drone", 0), want)
}

func TestVideoGoesOnInANewFlightIfTheStoreEndedTheOld(t *testing.T) {
	s := newStation(t, live.Limits{})
	input := "-i " + ffmpeg(t, "a.mp4", pattern+":r=30:d=0.5")
	s.mustPublish(input, "drone")
	s.awaitFrames("drone", 15)
	s.change(func() {
		s.flights["drone"][0] = append(s.flights["drone"][0], segmenter.Ending(s.flights["drone"][0][0]))
	})
	s.mustPublish(input, "drone")
	s.await("a second flight", func() bool { return len(s.flight("drone", 1)) > 0 })
	if first := s.flight("drone", 1)[0]; first.Number != 0 || first.Frames != 15 || first.StartMs != 0 {
		t.Errorf("it starts with %v", headerOf(first))
	}
}

func TestBadSendersAreRefusedAndTouchNoOther(t *testing.T) {
	limits := brief()
	limits.FramePixels, limits.BitsPerSecond = 320*180, 2_000_000
	s := newStation(t, limits)
	good := ffmpeg(t, "good.mp4", pattern+":r=30:d=4 -g 30")
	var senders sync.WaitGroup
	for name, input := range map[string]string{
		"large":               ffmpeg(t, "large.mp4", "-f lavfi -i color=s=640x360:d=1 -preset ultrafast"),
		"heavy":               ffmpeg(t, "heavy.mp4", pattern+":r=30:d=4,noise=alls=100:allf=t -preset ultrafast -qp 0 -g 30"),
		"old":                 ffmpeg(t, "old.flv", pattern+":d=1 -c:v flv1"),
		"intruder?key=gue55d": good,
	} {
		senders.Go(func() { _ = s.publish("-i "+input, name) }) // ffmpeg may finish before it is cut off
	}
	s.mustPublish("-re -i "+good, "good?key=s3cret")
	senders.Wait()
	checkSame(t, s.finished("good", 0), segmentsOf(t, good))
	for _, reason := range []string{"640x360, is past the limit", "limit of 2 Mbit/s", "unsupported video codec", "unknown key"} {
		s.awaitLog(reason)
	}
	if damage := damageOf(s.finished("heavy", 0)); !strings.Contains(damage, "bitrate") {
		t.Errorf("the flight that was cut off has the damage %q", damage)
	}
	if s.flight("large", 0) != nil || s.flight("old", 0) != nil || s.flight("intruder", 0) != nil {
		t.Error("a refused sender left a flight")
	}
	if s.logged("s3cret") || s.logged("gue55d") {
		t.Error("a key reached the log")
	}
}

func TestTheLimitOnStreamsSparesAReconnect(t *testing.T) {
	s := newStation(t, live.Limits{Streams: 1})
	input := "-i " + ffmpeg(t, "a.mp4", pattern+":r=30:d=0.5")
	s.mustPublish(input, "one")
	s.awaitFrames("one", 15)
	if s.publish(input, "two") == nil {
		t.Error("a second stream was taken")
	}
	s.awaitLog("limit of 1 streams")
	s.mustPublish(input, "one")
	s.awaitFrames("one", 30)
}

func TestAConnectionWithoutPicturesIsClosed(t *testing.T) {
	s := newStation(t, live.Limits{Handshake: 300 * time.Millisecond})
	for _, handshake := range []string{"", "GET /live/s3cret HTTP/1.1\r\n\r\n"} {
		conn, err := net.Dial("tcp", s.address)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		_, err = io.WriteString(conn, handshake)
		if err = errors.Join(err, conn.SetDeadline(time.Now().Add(time.Minute))); err != nil {
			t.Fatal(err)
		}
		var timeout net.Error
		if _, err := io.ReadAll(conn); errors.As(err, &timeout) && timeout.Timeout() {
			t.Errorf("the connection stayed open after %q", handshake)
		}
	}
	s.awaitLog("within 300ms")
}
