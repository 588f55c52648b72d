package sim

import (
	"context"
	"iter"
	"math"
	"slices"

	"bushel/schemas"
)

const (
	// leastVisible is the share of a fruit that must show for it to have a box.
	leastVisible = 0.4
	// judgingPx is the long side of the picture on which that is judged. A larger one is finer and slower.
	judgingPx = 480
)

// Box is a fruit in view: the whole of it within the picture, hidden parts included.
type Box struct {
	*schemas.Box
	Fruit *Fruit
	// Visible is the share that nothing hides.
	Visible float64
	DepthM  float64
	// Behind marks fruit that should not count, because its row is neither beside the drone nor its target.
	Behind bool
	// Windfall marks fruit that should not count, because it lies on the ground.
	Windfall bool
}

// Boxes yields each frame's number and its true boxes, in order of fruit.
func (f Flight) Boxes() iter.Seq2[int, []Box] {
	return func(yield func(int, []Box) bool) {
		var buffer ZBuffer
		for frame := range f.Frames() {
			if !yield(frame, f.boxes(&buffer, frame)) {
				return
			}
		}
	}
}

// judgingScale is the picture's pixels for each of those on which visibility is judged.
func (f Flight) judgingScale() float64 { return float64(max(f.Width, f.Height)) / judgingPx }

// boxes leaves the frame drawn in the buffer.
func (f Flight) boxes(buffer *ZBuffer, frame int) []Box {
	scale, detailM := f.judgingScale(), f.DetailM(frame)
	shrink := func(side int) int { return int(math.Round(float64(side) / scale)) }
	camera := NewCamera(f.Pose(frame), f.focalMM(), shrink(f.Width), shrink(f.Height))
	buffer.Render(f.Orchard, camera, detailM, detailM)
	var boxes []Box
	for place, s := range buffer.Shapes {
		if s.Fruit == nil {
			continue
		}
		x, y, radius := s.Centre.X*scale, s.Centre.Y*scale, s.A.X*scale
		width, height, visible := float64(f.Width), float64(f.Height), buffer.visible(place)
		if visible < leastVisible || x < 0 || y < 0 || x > width || y > height {
			continue
		}
		left, top, right, bottom := max(x-radius, 0), max(y-radius, 0), min(x+radius, width), min(y+radius, height)
		boxes = append(boxes, Box{
			Box:   &schemas.Box{Left: float32(left), Top: float32(top), Width: float32(right - left), Height: float32(bottom - top)},
			Fruit: s.Fruit, Visible: visible, DepthM: camera.locate(s.Fruit.At).Z,
			Behind:   math.Abs(camera.At.Y-rowY(s.Fruit.Row)) > RowSpacingM && s.Fruit.Row != f.Target(frame).Row,
			Windfall: s.Fruit.Windfall,
		})
	}
	return boxes
}

// Truth is what a perfect counter would find on a flight.
type Truth struct {
	// Count is the fruit that shows on the trees beside the drone.
	Count int `json:"count"`
	// Windfalls is the fruit that shows on the ground beneath those trees. It is in no other figure.
	Windfalls int `json:"windfalls"`
	Frames    int `json:"frames"`
	// DiametersMM are the counted fruit's, by identity.
	DiametersMM map[uint32]float64 `json:"diameters_mm"`
	// Sides are in the order first flown.
	Sides []SideTruth `json:"sides"`
	// Observations are the counted fruit's boxes, by frame.
	Observations []*schemas.Observation `json:"-"`
}

// SideTruth is the fruit of a row that showed while one of its sides was the target. A few show from both sides.
type SideTruth struct {
	RowSide
	AlongM map[uint32]float64 `json:"fruit_along_row_m"`
}

// Truth looks at every frame, or at those before the context ends.
func (f Flight) Truth(ctx context.Context) Truth {
	truth := Truth{Frames: f.Frames(), DiametersMM: map[uint32]float64{}}
	fallen := map[uint32]bool{}
	for frame, boxes := range f.Boxes() {
		if ctx.Err() != nil {
			break
		}
		side := f.Target(frame)
		place := slices.IndexFunc(truth.Sides, func(s SideTruth) bool { return s.RowSide == side })
		if place < 0 && side.Row > 0 {
			place, truth.Sides = len(truth.Sides), append(truth.Sides, SideTruth{side, map[uint32]float64{}})
		}
		for _, box := range boxes {
			if box.Behind {
				continue
			}
			if box.Windfall {
				fallen[box.Fruit.ID] = true
				continue
			}
			truth.DiametersMM[box.Fruit.ID] = math.Round(20_000*box.Fruit.RadiusM) / 10
			truth.Observations = append(truth.Observations, &schemas.Observation{
				Frame: uint32(frame), TimeMs: f.TimeMS(frame), Fruit: box.Fruit.ID, Box: box.Box, Score: 1,
			})
			if box.Fruit.Row == side.Row {
				truth.Sides[place].AlongM[box.Fruit.ID] = math.Round(100*box.Fruit.At.X) / 100
			}
		}
	}
	truth.Count, truth.Windfalls = len(truth.DiametersMM), len(fallen)
	return truth
}
