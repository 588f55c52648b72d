package rtmp

import (
	"fmt"
	"strings"
	"time"

	"github.com/abema/go-mp4"
	"github.com/bluenviron/gortmplib"
	"github.com/bluenviron/gortmplib/pkg/message"

	"bushel/ingest/live"
	"bushel/internal/media/nal"
	"bushel/schemas"
)

// readFLV feeds a session with a sender's video until the connection ends.
//
// It reads messages, not the library's tracks: those take two seconds to find, and fail when a sender declares tracks
// that it lacks or sends audio that it did not declare, as DJI's do. Here metadata and audio are simply not looked at.
func readFLV(s *live.Session, rtmp *gortmplib.ServerConn, limited *limitedConn) (err error) {
	defer live.Recover(&err)
	video := flvVideo{session: s, lengthBytes: 4}
	for limited.budgetBytes = betweenVideoBytes; ; {
		m, err := rtmp.Read()
		switch {
		case limited.err != nil && err != nil:
			return limited.err
		case err != nil && isFatal(err):
			return fmt.Errorf("the stream cannot be read: %w", err)
		case err != nil:
			continue
		}
		isVideo, err := video.take(m)
		if err != nil {
			return err
		}
		if isVideo {
			limited.budgetBytes = betweenVideoBytes
		}
	}
}

// isFatal tells lost framing and unusable video from one unreadable message, such as audio in an unknown codec.
// The library's errors have no types.
func isFatal(err error) bool {
	text := err.Error()
	return strings.Contains(text, "chunk") || strings.Contains(text, "exceeds maximum") || strings.Contains(text, "video codec")
}

// flvVideo unpacks the video messages of classic and of enhanced RTMP.
type flvVideo struct {
	session     *live.Session
	lengthBytes int // before each NAL unit
}

func (v *flvVideo) take(m message.Message) (isVideo bool, err error) {
	switch m := m.(type) {
	case *message.Video:
		fourCC := message.FourCCAVC
		if m.Codec == message.CodecH265 {
			fourCC = message.FourCCHEVC
		}
		if m.Type == message.VideoTypeConfig {
			return true, v.configure(m.AVCConfig, m.HEVCConfig)
		}
		return true, v.picture(fourCC, m.AU, m.DTS+m.PTSDelta)
	case *message.VideoExSequenceStart:
		return true, v.configure(m.AVCConfig, m.HEVCConfig)
	case *message.VideoExCodedFrames:
		return true, v.picture(m.FourCC, m.Payload, m.DTS+m.PTSDelta)
	case *message.VideoExFramesX:
		return true, v.picture(m.FourCC, m.Payload, m.DTS)
	case *message.VideoExMultitrack:
		if m.TrackID == 0 {
			return v.take(m.Wrapped)
		}
	}
	return false, nil
}

func (v *flvVideo) configure(avc *mp4.AVCDecoderConfiguration, hevc *mp4.HvcC) error {
	var sets [][]byte
	switch {
	case avc != nil:
		for _, set := range append(avc.SequenceParameterSets, avc.PictureParameterSets...) {
			sets = append(sets, set.NALUnit)
		}
		v.lengthBytes = int(avc.LengthSizeMinusOne) + 1
		return v.session.Push(schemas.Codec_CODEC_H264, sets, 0, "")
	case hevc != nil:
		for _, array := range hevc.NaluArrays {
			for _, set := range array.Nalus {
				sets = append(sets, set.NALUnit)
			}
		}
		v.lengthBytes = int(hevc.LengthSizeMinusOne) + 1
		return v.session.Push(schemas.Codec_CODEC_H265, sets, 0, "")
	}
	return nil
}

func (v *flvVideo) picture(fourCC message.FourCC, payload []byte, shown time.Duration) error {
	codec := schemas.Codec_CODEC_H264
	if fourCC == message.FourCCHEVC {
		codec = schemas.Codec_CODEC_H265
	} else if fourCC != message.FourCCAVC {
		return fmt.Errorf("the video's codec, %q, is not supported; send H.264 or H.265",
			[]byte{byte(fourCC >> 24), byte(fourCC >> 16), byte(fourCC >> 8), byte(fourCC)})
	}
	units, whole := nal.SplitSized(payload, v.lengthBytes)
	var damage string
	if !whole {
		damage = "a picture arrived damaged"
	}
	return v.session.Push(codec, units, shown, damage)
}
