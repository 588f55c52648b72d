package annotate

import (
	"iter"

	"bushel/internal/media/decode"
	"bushel/schemas"
)

// player decodes a flight's segments in order, and gives each frame once.
type player struct {
	decoder *decode.Decoder
	first   uint32 // of the chain
}

// play yields the frames that can be decoded. Unless the chain ends here, the last few come with the next segment.
func (p *player) play(segment *schemas.Segment, chainEnds bool) iter.Seq[*decode.Frame] {
	return func(yield func(*decode.Frame) bool) {
		if !segment.Chained || p.decoder == nil {
			p.close()
			var err error
			if p.decoder, err = decode.New(segment.Codec, segment.RotationDegrees, decode.Options{}); err != nil {
				return
			}
			p.first = segment.FirstFrame
		}
		for frame, err := range p.decoder.Decode(segment.Packets, chainEnds) {
			if err == nil && frame.Number >= p.first && frame.Number < segment.FirstFrame+segment.Frames && !yield(frame) {
				return
			}
		}
	}
}

func (p *player) close() {
	if p.decoder != nil {
		p.decoder.Close()
		p.decoder = nil
	}
}
