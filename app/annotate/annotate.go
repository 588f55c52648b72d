// Package annotate draws boxes, identities and the running counts on a flight's pictures.
package annotate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"iter"
	"slices"

	"gocv.io/x/gocv"

	"bushel/internal/files/outfile"
	"bushel/internal/media"
	"bushel/internal/media/decode"
	"bushel/schemas"
)

// maxSide is the longest side of an annotated video. Many players stop at 4K.
const maxSide = 3840

// Observations are the boxes to draw: those of the counted fruit, and those of the fruit on the ground.
type Observations struct{ Counted, Windfalls []*schemas.Observation }

// Write makes an H.264 MP4 of a whole flight, with the source's timing and the size of its first frame. Progress,
// which may be nil, gets the number of frames done. Frames that cannot be decoded are left out. Nothing is left under
// the path if Write fails or is cancelled.
func Write(ctx context.Context, out string, segments iter.Seq2[*schemas.Segment, error], observations Observations, progress func(frames int)) error {
	return outfile.Make(out, func(draft string) error {
		v := video{path: draft, counted: newTimeline(observations.Counted), windfalls: newTimeline(observations.Windfalls)}
		return v.write(ctx, segments, progress)
	})
}

type video struct {
	path               string
	counted, windfalls *timeline
	encoder            *media.Encoder
	size               image.Point
}

func (v *video) write(ctx context.Context, segments iter.Seq2[*schemas.Segment, error], progress func(frames int)) error {
	var p player
	defer p.close()
	for segment, err := range segments {
		if err != nil {
			return err
		}
		for frame := range p.play(segment, !segment.Continued) {
			if v.encoder == nil {
				if err := v.begin(frame, segment); err != nil {
					return err
				}
				defer v.encoder.Close()
			}
			if err := cmp.Or(ctx.Err(), v.add(frame)); err != nil {
				return err
			}
			if progress != nil {
				progress(int(frame.Number) + 1)
			}
		}
	}
	if v.encoder == nil {
		return errors.New("no frame of the flight can be decoded")
	}
	return v.encoder.Finish()
}

func (v *video) begin(frame *decode.Frame, segment *schemas.Segment) (err error) {
	v.size = fit(frame, image.Pt(maxSide, maxSide))
	v.size = v.size.Add(image.Pt(v.size.X%2, v.size.Y%2))
	rate := 1000 * float64(max(1, segment.Frames)) / float64(max(1, segment.EndMs-segment.StartMs))
	v.encoder, err = media.NewEncoder(v.path, v.size, rate)
	return err
}

func (v *video) add(frame *decode.Frame) error {
	var counted, windfalls layer
	counted.marks, counted.count = v.counted.at(frame.TimeMS)
	windfalls.marks, windfalls.count = v.windfalls.at(frame.TimeMS)
	picture, err := render(frame, v.size, counted, windfalls)
	if err != nil {
		return err
	}
	defer picture.Close()
	pixels, err := picture.DataPtrUint8()
	if err != nil {
		return err
	}
	return v.encoder.Write(pixels, frame.TimeMS)
}

// JPEG draws one frame of a segment, at most maxWidth wide, with a tally's counts: the first frame that has
// observations, or else the first. A chained segment needs the earlier segments of its chain, in order.
func JPEG(segment *schemas.Segment, observations Observations, tally *schemas.Tally, maxWidth int, earlier ...*schemas.Segment) ([]byte, error) {
	end := segment.FirstFrame + segment.Frames
	wanted := end
	for _, s := range slices.Concat(observations.Counted, observations.Windfalls) {
		if s.Frame >= segment.FirstFrame {
			wanted = min(wanted, s.Frame)
		}
	}
	if wanted == end {
		wanted = segment.FirstFrame
	}
	var p player
	defer p.close()
	for _, part := range append(slices.Clip(earlier), segment) {
		for frame := range p.play(part, part == segment) {
			if frame.Number >= wanted {
				return encodeJPEG(frame, observations, tally, maxWidth)
			}
		}
	}
	return nil, fmt.Errorf("segment %d has no frame that can be decoded", segment.Number)
}

func encodeJPEG(frame *decode.Frame, observations Observations, tally *schemas.Tally, maxWidth int) ([]byte, error) {
	picture, err := render(frame, fit(frame, image.Pt(maxWidth, maxSide)),
		layer{marksOn(frame.Number, observations.Counted), int(tally.GetCount())},
		layer{marksOn(frame.Number, observations.Windfalls), int(tally.GetWindfalls())})
	if err != nil {
		return nil, err
	}
	defer picture.Close()
	if err := gocv.CvtColor(picture, &picture, gocv.ColorRGBToBGR); err != nil {
		return nil, err
	}
	encoded, err := gocv.IMEncodeWithParams(gocv.JPEGFileExt, picture, []int{gocv.IMWriteJpegQuality, 85})
	if err != nil {
		return nil, err
	}
	defer encoded.Close()
	return bytes.Clone(encoded.GetBytes()), nil
}
