package sourcetest

import (
	"bytes"
	"encoding/binary"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bluenviron/gortmplib"
	"github.com/bluenviron/gortmplib/pkg/amf0"
	"github.com/bluenviron/gortmplib/pkg/message"

	"bushel/ingest/live"
	"bushel/internal/media/nal"
	"bushel/schemas"
)

// drone sends RTMP messages one by one, to do what ffmpeg will not.
type drone struct {
	*testing.T
	client *gortmplib.Client
}

func (s *station) connect(name string) (*drone, error) {
	client := &gortmplib.Client{URL: &url.URL{Scheme: "rtmp", Host: s.address, Path: "/live/" + name}, Publish: true}
	if err := client.Initialize(s.Context()); err != nil {
		return nil, err
	}
	s.Cleanup(client.Close)
	return &drone{s.T, client}, nil
}

func (s *station) mustConnect(name string) *drone {
	d, err := s.connect(name)
	if err != nil {
		s.Fatal(err)
	}
	return d
}

func (d *drone) send(m message.Message) {
	if err := d.client.Write(m); err != nil {
		d.Error(err)
	}
}

func (d *drone) sendUnits(timeMS int64, units ...[]byte) {
	var payload []byte
	for _, unit := range units {
		payload = append(binary.BigEndian.AppendUint32(payload, uint32(len(unit))), unit...)
	}
	d.send(&message.Video{
		ChunkStreamID: message.VideoChunkStreamID, MessageStreamID: 1 << 24, Codec: message.CodecH264,
		Type: message.VideoTypeAU, DTS: time.Duration(timeMS) * time.Millisecond, AU: payload,
	})
}

func (d *drone) sendAll(segments []*schemas.Segment, startMS int64) {
	for _, s := range segments {
		for _, p := range s.Packets {
			d.sendUnits(startMS+p.TimeMs, nal.Split(p.Data)...)
		}
	}
}

func TestTheHabitsOfDJISenders(t *testing.T) {
	s := newStation(t, brief())
	large := ffmpeg(t, "a.mp4", pattern+":r=25:d=1.4 -bf 0 -g 25")
	small := ffmpeg(t, "b.mp4", "-f lavfi -i testsrc2=s=96x64:r=25:d=2 -bf 0 -g 25")
	want := segmentsOf(t, large, small)
	d := s.mustConnect("dji")
	// The metadata names the wrong video codec and no audio, and no sequence header follows.
	d.send(&message.DataAMF0{ChunkStreamID: 4, MessageStreamID: 1 << 24, Payload: []any{
		"@setDataFrame", "onMetaData", amf0.Object{{Key: "videocodecid", Value: 2.0}, {Key: "audiocodecid", Value: 0.0}},
	}})
	for _, segment := range want {
		for _, p := range segment.Packets {
			const uptimeMS = 0xfffff0 // crosses into extended timestamps
			d.send(&message.Audio{ChunkStreamID: message.AudioChunkStreamID, Codec: message.CodecMPEG4Audio, AACType: message.AudioAACTypeAU, AU: []byte{1, 2}})
			d.sendUnits(uptimeMS+p.TimeMs-5, []byte{6, 240, 2, 1, 1, 0x80}) // SEI alone
			d.sendUnits(uptimeMS+p.TimeMs, nal.Split(p.Data)...)
		}
	}
	d.client.Close()
	got := s.finished("dji", 0)
	if shape(got) != "25 10 25 25" || got[3].EndMs != 3400 || damageOf(got) != "" {
		t.Fatalf("shape %q, ending in %v", shape(got), headerOf(got[len(got)-1]))
	}
	if !bytes.Equal(pixelsOf(t, got), slices.Concat(played(t, large), played(t, small))) {
		t.Error("the pictures differ from those sent")
	}
}

func TestVideoThatTheSenderDroppedIsRecorded(t *testing.T) {
	s := newStation(t, brief())
	second := segmentsOf(t, ffmpeg(t, "a.mp4", pattern+":r=25:d=1 -bf 0"))
	d := s.mustConnect("drone")
	d.sendAll(second, 0)
	d.sendAll(second, 5000)
	got := s.finished("drone", 0) // the connection stays open, and stalls
	if len(got) != 2 || got[1].StartMs != 5000 || !strings.Contains(got[1].Damage, "interrupted for 4.0 s") {
		t.Errorf("shape %q, ending in %v", shape(got), headerOf(got[len(got)-1]))
	}
}

func TestANewConnectionReplacesADeadOneButNoLiveOne(t *testing.T) {
	s := newStation(t, live.Limits{})
	second := segmentsOf(t, ffmpeg(t, "a.mp4", pattern+":r=5:d=1 -bf 0"))
	first := s.mustConnect("drone")
	refused := make(chan error, 1)
	go func() {
		_, err := s.connect("drone")
		refused <- err
	}()
	var seconds int64
	for ; len(refused) == 0; seconds++ {
		first.sendAll(second, seconds*1000)
		time.Sleep(100 * time.Millisecond)
	}
	if <-refused == nil {
		t.Fatal("a second sender took a stream in use")
	}
	next := s.mustConnect("drone")
	next.sendAll(second, 0)
	next.client.Close()
	s.awaitFrames("drone", 5*int(seconds+1))
	if got := s.sofar("drone"); strings.Count(damageOf(got), "interrupted") != 1 {
		t.Errorf("damage %q, want one outage", damageOf(got))
	}
}

func TestAShutdownStoresWhatHasArrived(t *testing.T) {
	s := newStation(t, live.Limits{})
	segments := segmentsOf(t, ffmpeg(t, "a.mp4", pattern+":r=25:d=1.12 -bf 0 -g 25"))
	s.mustConnect("drone").sendAll(segments, 0)
	s.awaitFrames("drone", 25) // the last picture sent is the one that completes the first segment
	s.stop()
	if got := s.sofar("drone"); shape(got) != "25 3" {
		t.Errorf("shape %q", shape(got))
	}
}

func TestEachSliceInAMessageOfItsOwn(t *testing.T) {
	s := newStation(t, brief())
	want := segmentsOf(t, ffmpeg(t, "a.mp4", pattern+":r=25:d=2 -bf 0 -g 25 -slices 3"))
	for name, apartMS := range map[string]int64{"one-time": 0, "own-times": 5} {
		d := s.mustConnect(name)
		for _, segment := range want {
			for _, p := range segment.Packets {
				timeMS := p.TimeMs
				for _, unit := range nal.Split(p.Data) {
					d.sendUnits(timeMS, unit)
					timeMS += apartMS * int64(len(nal.Slices(segment.Codec, nal.Join([][]byte{unit}))))
				}
			}
		}
		d.client.Close()
		checkSame(t, s.finished(name, 0), want)
	}
}

func TestAnAuthorisedSenderMayTakeLongerToStart(t *testing.T) {
	s := newStation(t, live.Limits{Handshake: 2 * time.Second, Start: 3 * time.Second})
	s.mustConnect("drone")
	s.awaitLog("picture within 3s")
}
