package sourcetest

import (
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/pion/rtp"

	"bushel/ingest/live"
	"bushel/ingest/rtsp"
	"bushel/internal/media/nal"
	"bushel/schemas"
)

// camera is an RTSP server with the password "s3cret". It sends what the test tells it to.
type camera struct {
	*testing.T
	stream  *gortsplib.ServerStream
	address string
	playing chan struct{}
	// bySlice marks each NAL unit as the end of a picture.
	bySlice bool
	encoder interface {
		Encode([][]byte) ([]*rtp.Packet, error)
	}
}

func newCamera(t *testing.T, codec schemas.Codec) *camera {
	c := &camera{T: t, playing: make(chan struct{}, 100)}
	avc, hevc := &format.H264{PayloadTyp: 96, PacketizationMode: 1}, &format.H265{PayloadTyp: 96}
	media := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{avc}}
	c.encoder, _ = avc.CreateEncoder()
	if codec == schemas.Codec_CODEC_H265 {
		media.Formats[0] = hevc
		c.encoder, _ = hevc.CreateEncoder()
	}
	server := &gortsplib.Server{Handler: c, RTSPAddress: "127.0.0.1:0", WriteQueueSize: 4096}
	server.Listen = func(network, address string) (net.Listener, error) {
		listener, err := net.Listen(network, address)
		if err == nil {
			c.address = listener.Addr().String()
		}
		return listener, err
	}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	c.stream = &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: []*description.Media{media}}}
	if err := c.stream.Initialize(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.stream.Close)
	return c
}

func (c *camera) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	if !ctx.Conn.VerifyCredentials(ctx.Request, "pilot", "s3cret") {
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	}
	return &base.Response{StatusCode: base.StatusOK}, c.stream, nil
}

func (c *camera) OnSetup(*gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return &base.Response{StatusCode: base.StatusOK}, c.stream, nil
}

func (c *camera) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil
}

// OnResponse follows the start of play, unlike OnPlay.
func (c *camera) OnResponse(conn *gortsplib.ServerConn, _ *base.Response) {
	if session := conn.Session(); session != nil && session.State() == gortsplib.ServerSessionStatePlay {
		c.playing <- struct{}{}
	}
}

// play waits for a client, and sends it the segments with times that wrap after a second.
func (c *camera) play(segments []*schemas.Segment) {
	select {
	case <-c.playing:
	case <-time.After(time.Minute):
		c.Fatal("no client came")
	}
	for _, s := range segments {
		for _, p := range s.Packets {
			units := nal.Split(p.Data)
			for part := range slices.Chunk(units, map[bool]int{true: 1, false: len(units)}[c.bySlice]) {
				packets, err := c.encoder.Encode(part)
				for i := 0; err == nil && i < len(packets); i++ {
					packets[i].Timestamp = uint32((p.TimeMs - 1000) * 90)
					err = c.stream.WritePacketRTP(c.stream.Desc.Medias[0], packets[i])
				}
				if err != nil {
					c.Fatal(err)
				}
			}
		}
	}
}

func (s *station) pull(address string) {
	ctx, stop := context.WithCancel(s.Context())
	var pulling sync.WaitGroup
	pulling.Go(func() {
		if err := rtsp.Pull(ctx, s.receiver, "camera", address); err != nil {
			s.Error(err)
		}
	})
	s.Cleanup(func() {
		stop()
		pulling.Wait()
	})
}

func TestRTSPGivesTheSameSegmentsAsTheFile(t *testing.T) {
	t.Parallel()
	for name, encoding := range map[string]string{
		"H.264": "-g 30", "H.265": x265 + "keyint=30:open-gop=0", "H.264 with 60 slices": "-g 30 -vf noise=alls=60:allf=t -qp 25 -x264-params slice-max-mbs=1",
		"H.264 by slice": "-g 30 -slices 3", "H.265 by slice": x265 + "keyint=30:open-gop=0:slices=2:ctu=16",
	} {
		t.Run(name, func(t *testing.T) {
			s := newStation(t, live.Limits{Silence: time.Second, Stall: 2 * time.Second})
			want := segmentsOf(t, ffmpeg(t, "a.mp4", pattern+":r=30000/1001:d=3 "+encoding))
			c := newCamera(t, want[0].Codec)
			c.bySlice = strings.HasSuffix(name, "by slice")
			s.pull("rtsp://pilot:s3cret@" + c.address + "/video")
			c.play(want)
			checkSame(t, s.finished("camera", 0), want)
		})
	}
}

func TestAStalledSourceIsDialledAgain(t *testing.T) {
	s := newStation(t, live.Limits{Stall: time.Second})
	segments := segmentsOf(t, ffmpeg(t, "a.mp4", pattern+":r=25:d=1"))
	c := newCamera(t, schemas.Codec_CODEC_H264)
	s.pull("rtsp://pilot:s3cret@" + c.address + "/video")
	c.play(segments)
	c.play(segments)
	s.awaitFrames("camera", 50)
	if got := s.sofar("camera"); shape(got) != "25 0 25" || !s.logged("no picture for 1s") {
		t.Errorf("shape %q", shape(got))
	}
}

func TestAnRTSPPasswordReachesNoLogOrError(t *testing.T) {
	s := newStation(t, live.Limits{})
	s.pull("rtsp://pilot:gue55d@" + newCamera(t, schemas.Codec_CODEC_H264).address + "/video?token=gue55d")
	s.awaitLog("401")
	err := rtsp.Pull(t.Context(), s.receiver, "camera", "rtsp://pilot:gue55d@127.0.0.1:port/video")
	if err == nil || strings.Contains(err.Error(), "gue55d") || s.logged("gue55d") {
		t.Errorf("the password is in the log or in the error, %v", err)
	}
}

func TestASourceThatIsSlowToStartIsGivenLonger(t *testing.T) {
	s := newStation(t, live.Limits{Start: 4 * time.Second})
	segments := segmentsOf(t, ffmpeg(t, "a.mp4", pattern+":r=25:d=2 -g 25"))
	c := newCamera(t, schemas.Codec_CODEC_H264)
	s.pull("rtsp://pilot:s3cret@" + c.address + "/video")
	c.play(nil) // for half a second
	c.play(nil) // for one
	c.play(nil) // for two
	<-c.playing
	time.Sleep(600 * time.Millisecond)
	c.playing <- struct{}{}
	c.play(segments)
	s.awaitFrames("camera", 25)
}
