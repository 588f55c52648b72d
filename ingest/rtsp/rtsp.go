// Package rtsp pulls live video from cameras and docks.
package rtsp

import (
	"context"
	"errors"
	"net"
	"strings"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph264"
	"github.com/bluenviron/gortsplib/v5/pkg/format/rtph265"
	"github.com/pion/rtp"
	"github.com/rs/zerolog"

	"bushel/ingest/live"
	"bushel/schemas"
)

// dialTimeout keeps the system's ever longer pauses between attempts from delaying a camera that has come back.
const dialTimeout = 20 * time.Second

// Pull reads an rtsp:// or rtsps:// address as the named stream until the context ends, and dials again whenever
// the source fails. It returns an error only for a malformed address.
func Pull(ctx context.Context, receiver *live.Receiver, stream, address string) error {
	source, err := base.ParseURL(address)
	if err != nil { // which would quote the password
		return errors.New("the address of stream " + stream + " is not of the form rtsp://[USER:PASSWORD@]HOST[:PORT]/PATH")
	}
	log := receiver.Log.With().Str("stream", stream).Str("source", source.Host).Logger()
	sampled := log.Sample(&zerolog.BurstSampler{Burst: 1, Period: 30 * time.Second})
	// A source that hangs needs a new connection, but one that starts its camera on demand would then start over. So
	// each wait that was too short is doubled.
	shortest := receiver.Limits.Start / 8
	for wait := shortest; ; {
		s := receiver.NewSession(ctx, wait, receiver.Limits.Stall)
		err := s.End(receive(s, stream, source, log))
		if s.HasPicture() {
			wait = shortest
		} else if errors.Is(err, live.ErrNoPicture) {
			wait = min(2*wait, receiver.Limits.Start)
		}
		if !live.Pause(ctx, live.RetryPause) {
			return nil
		}
		sampled.Warn().Str("error", redact(err.Error(), source)).Msg("cannot read the source; trying again")
	}
}

// redact removes the parts of an address in which cameras expect secrets.
func redact(text string, address *base.URL) string {
	password, _ := address.User.Password()
	for _, secret := range []string{address.User.String(), password, address.RawQuery, strings.TrimPrefix(address.Path, "/")} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "...")
		}
	}
	return text
}

func receive(s *live.Session, stream string, source *base.URL, log zerolog.Logger) (err error) {
	defer live.Recover(&err)
	client := &gortsplib.Client{
		Scheme: source.Scheme, Host: source.Host,
		// Over UDP a slow store would lose video.
		Protocol: new(gortsplib.ProtocolTCP),
		// The session keeps the timeouts, since it knows when the wait is the store's fault.
		ReadTimeout: 24 * time.Hour,
		DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
			return (&net.Dialer{Timeout: dialTimeout}).DialContext(s.Context, network, address)
		},
		// Left unset, these print. Loss shows in the sequence numbers.
		OnPacketsLost: func(uint64) {}, OnDecodeError: func(error) {},
	}
	if err := client.Start(); err != nil {
		return err
	}
	defer func() {
		s.HangUp(err) // frees a packet that waits for free space, for which Close waits
		client.Close()
	}()
	defer context.AfterFunc(s.Context, client.Close)()
	described, _, err := client.Describe(source)
	if err != nil {
		return err
	}
	track, err := findTrack(described)
	if err != nil {
		return err
	}
	if _, err := client.Setup(described.BaseURL, track.media, 0, 0); err != nil {
		return err
	}
	if err := s.Attach(stream); err != nil {
		return err
	}
	if err := s.Push(track.codec, track.sets, 0, ""); err != nil {
		return err
	}
	client.OnPacketRTP(track.media, track.format, func(packet *rtp.Packet) {
		if err := track.take(s, packet); err != nil {
			s.HangUp(err)
		}
	})
	if _, err := client.Play(nil); err != nil {
		return err
	}
	log.Info().Msg("connected")
	return client.Wait()
}

// rtpTrack puts a source's NAL units together from RTP packets.
type rtpTrack struct {
	media   *description.Media
	format  format.Format
	codec   schemas.Codec
	sets    [][]byte
	decoder interface {
		Decode(*rtp.Packet) ([][]byte, error)
	}

	previous *rtp.Header
	ticks    int64 // of previous, without the wrap at 32 bits
	damage   string
}

func findTrack(described *description.Session) (t *rtpTrack, err error) {
	var avc *format.H264
	var hevc *format.H265
	if media := described.FindFormat(&avc); media != nil {
		t = &rtpTrack{media: media, format: avc, codec: schemas.Codec_CODEC_H264, sets: [][]byte{avc.SPS, avc.PPS}}
		t.decoder, err = avc.CreateDecoder()
	} else if media := described.FindFormat(&hevc); media != nil {
		t = &rtpTrack{media: media, format: hevc, codec: schemas.Codec_CODEC_H265, sets: [][]byte{hevc.VPS, hevc.SPS, hevc.PPS}}
		t.decoder, err = hevc.CreateDecoder()
	} else {
		err = errors.New("the source offers no H.264 or H.265 video")
	}
	return t, err
}

// take counts time itself, as the library's clock waits for a keyframe that some sources never send.
func (t *rtpTrack) take(s *live.Session, packet *rtp.Packet) (err error) {
	defer live.Recover(&err)
	if t.previous != nil {
		t.ticks += int64(int32(packet.Timestamp - t.previous.Timestamp))
		if packet.SequenceNumber != t.previous.SequenceNumber+1 {
			t.damage = "packets were lost on the way"
		}
	}
	t.previous = &packet.Header
	// Cameras mark every slice as a picture's end, or none. So each unit is taken as it comes, and the segmenter joins them.
	packet.Marker = true
	units, err := t.decoder.Decode(packet)
	if errors.Is(err, rtph264.ErrMorePacketsNeeded) || errors.Is(err, rtph265.ErrMorePacketsNeeded) {
		return nil
	}
	const ticksPerMS = 90
	shown, damage := time.Duration(t.ticks)*time.Millisecond/ticksPerMS, t.damage
	if t.damage = ""; err == nil {
		return s.Push(t.codec, units, shown, damage)
	}
	if s.HasPicture() { // before that, joining in the middle of a picture is normal
		t.damage = "a picture arrived damaged"
	}
	return nil
}
