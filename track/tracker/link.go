package tracker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"bushel/internal/geometry"
	"bushel/schemas"
)

const (
	// mostPerFrame is the most boxes that Link takes on one frame, several times what the densest canopy shows.
	mostPerFrame = 10_000
	// linkThreshold is the usual default of YOLO detectors.
	linkThreshold = 0.25
	// Beyond these limits a size or a frame rate is a mistake.
	largestSide, slowestFPS, fastestFPS = 100_000, 0.01, 1000
)

// Boxes is a detector's output without the video.
type Boxes struct {
	// Observations may come in any order; their identities are ignored.
	Observations []*schemas.Observation
	Size         image.Point
	FPS          float64
}

// Link tracks boxes by their pattern alone. It returns the last tally and the counted fruit's observations.
func Link(ctx context.Context, boxes Boxes, settings *schemas.Settings) (*schemas.Tally, []*schemas.Observation, error) {
	if min(boxes.Size.X, boxes.Size.Y) < 1 || max(boxes.Size.X, boxes.Size.Y) > largestSide {
		return nil, nil, fmt.Errorf("the size is %dx%d, and each side must be from 1 to %d pixels", boxes.Size.X, boxes.Size.Y, largestSide)
	}
	if !(boxes.FPS >= slowestFPS && boxes.FPS <= fastestFPS) {
		return nil, nil, fmt.Errorf("the frame rate is %g, and must be from %g to %d", boxes.FPS, slowestFPS, fastestFPS)
	}
	frames, err := boxes.frames(cmp.Or(settings.GetThreshold(), linkThreshold))
	if err != nil {
		return nil, nil, err
	}
	tracker, tally := New(settings), &schemas.Tally{}
	var counted Counted
	const framesAtOnce = 30
	for some := range slices.Chunk(frames, framesAtOnce) {
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		last := some[len(some)-1]
		var tracks *schemas.Tracks
		tracks, tally = tracker.Advance(&schemas.Detections{Segment: tracker.Next(), Frames: last.Number + 1 - tally.Frames, EndMs: last.TimeMs, Sampled: some})
		counted.Add(tracks, tally)
	}
	return tally, counted.Observations(), nil
}

// frames leaves out the frames without a box, since a detector may have skipped them.
func (b Boxes) frames(threshold float32) ([]*schemas.Frame, error) {
	// The order within a frame is fixed too, so that the order of a file's rows changes nothing.
	sorted := slices.SortedFunc(slices.Values(b.Observations), func(p, q *schemas.Observation) int {
		return cmp.Or(cmp.Compare(p.Frame, q.Frame), cmp.Compare(p.Box.Left, q.Box.Left), cmp.Compare(p.Box.Top, q.Box.Top),
			cmp.Compare(p.Box.Width, q.Box.Width), cmp.Compare(p.Box.Height, q.Box.Height))
	})
	picture := &schemas.Box{Width: float32(b.Size.X), Height: float32(b.Size.Y)}
	var frames []*schemas.Frame
	var strays, tiny int
	for _, o := range sorted {
		if o.Score < 0 || o.Score > 1 {
			return nil, fmt.Errorf("frame %d has a confidence of %g; it must be from 0 to 1, or -1 for none", o.Frame+1, o.Score)
		}
		if o.Box.Width <= 1 && o.Box.Height <= 1 {
			tiny++
		}
		if len(frames) == 0 || frames[len(frames)-1].Number != o.Frame {
			frames = append(frames, &schemas.Frame{
				Number: o.Frame, TimeMs: int64(math.Round(float64(o.Frame) * 1000 / b.FPS)),
				Width: uint32(b.Size.X), Height: uint32(b.Size.Y), Threshold: threshold,
			})
		}
		frame := frames[len(frames)-1]
		if frame.Detections = append(frame.Detections, &schemas.Detection{Box: o.Box, Score: o.Score}); len(frame.Detections) > mostPerFrame {
			return nil, fmt.Errorf("frame %d has more than %d boxes, which is the limit", o.Frame+1, mostPerFrame)
		}
		if geometry.Overlap(o.Box, picture) == 0 {
			strays++
		}
	}
	if tiny > len(sorted)/2 {
		return nil, errors.New("most boxes are a pixel or less: they must be in pixels, not in shares of the picture")
	}
	if strays > len(sorted)/20 {
		return nil, fmt.Errorf("%d of the %d boxes lie outside a picture of %dx%d: check the size", strays, len(sorted), b.Size.X, b.Size.Y)
	}
	return frames, nil
}
