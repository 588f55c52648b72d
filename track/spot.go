package track

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"bushel/internal/geometry"
	"bushel/schemas"
	"bushel/track/odometry"
)

// point is a place in picture widths from the picture's centre, so a change of resolution changes nothing.
type point = geometry.Point

// boxJitter is the deviation of a detected box's centre, in fruit diameters.
const boxJitter = 0.11

// spot is a detection in the tracker's units.
type spot struct {
	at   point
	size float64
	// score is in thresholds: 1 is as likely false as true.
	score float64
	look  appearance
	noise spread
	// clipped says that the picture's edge cuts the box, so its centre and size are off.
	clipped   bool
	detection *schemas.Detection
}

// sight is one frame in the tracker's units.
type sight struct {
	frame   *schemas.Frame
	spots   []spot // best first
	near    *geometry.Grid
	corners []odometry.Corner
	// keyframe says that odometry was given this frame.
	keyframe bool
	// corner is the picture's bottom right.
	corner point
	// impostor is the cosine that a fruit typically reaches with some other fruit: high where all look alike.
	impostor float64
}

func newSight(frame *schemas.Frame) *sight {
	width := float64(frame.Width)
	s := &sight{frame: frame, near: geometry.NewGrid(0.04), corner: point{X: 0.5, Y: float64(frame.Height) / width / 2}}
	for _, d := range frame.Detections {
		if b := d.Box; b != nil && b.Width > 0 && b.Height > 0 {
			s.spots = append(s.spots, s.spot(d))
		}
	}
	for _, c := range frame.Corners {
		corner := odometry.Corner{At: point{X: float64(c.X), Y: float64(c.Y)}.Times(1 / width).Minus(s.corner)}
		if _, err := binary.Decode(c.Orb, binary.LittleEndian, corner.Descriptor[:]); err == nil {
			s.corners = append(s.corners, corner)
		}
	}
	slices.SortStableFunc(s.spots, func(a, b spot) int { return cmp.Compare(b.score, a.score) })
	for i := range s.spots {
		s.near.Add(s.spots[i].at, i)
	}
	s.impostor = impostorCosine(s.spots[:min(len(s.spots), 24)])
	return s
}

func (s *sight) spot(d *schemas.Detection) spot {
	b, width := d.Box, float64(s.frame.Width)
	p := spot{
		at: geometry.Centre(b).Times(1 / width).Minus(s.corner), size: geometry.Diameter(b) / width,
		score: float64(d.Score / s.frame.Threshold), look: appearanceOf(d.Embedding), detection: d,
	}
	p.noise = round(boxJitter * p.size)
	longer := max(b.Width, b.Height)
	edge, cutOff := longer/16, square(0.4*float64(longer)/width)
	if b.Left < edge || b.Left+b.Width > float32(s.frame.Width)-edge {
		p.clipped, p.noise.XX = true, cutOff
	}
	if b.Top < edge || b.Top+b.Height > float32(s.frame.Height)-edge {
		p.clipped, p.noise.YY = true, cutOff
	}
	return p
}

// steadied returns a detection moved halfway to its track's place and size, which jitter less. Boxes that came
// without pixels are the user's, and stay as they are.
func (s *sight) steadied(t *track, p *spot) *schemas.Detection {
	if s.frame.Scale == 0 || p.clipped {
		return p.detection
	}
	centre := p.at.Plus(t.Filter.At).Times(0.5).Plus(s.corner).Times(float64(s.frame.Width))
	growth := float32(math.Sqrt(t.Size / p.size))
	width, height := growth*p.detection.Box.Width, growth*p.detection.Box.Height
	box := &schemas.Box{Left: float32(centre.X) - width/2, Top: float32(centre.Y) - height/2, Width: width, Height: height}
	return &schemas.Detection{Box: box, Score: p.detection.Score}
}

func impostorCosine(spots []spot) float64 {
	best := make([]geometry.Weighted, len(spots))
	for i, p := range spots {
		best[i].Weight = p.score
		for j, q := range spots[:i] {
			if len(p.look) > 0 && len(q.look) > 0 {
				cosine := p.look.cosine(q.look)
				best[i].Value, best[j].Value = max(best[i].Value, cosine), max(best[j].Value, cosine)
			}
		}
	}
	return geometry.Median(best)
}

// outside returns how far a place lies beyond the picture's edge; it is negative inside.
func outside(at, corner point) float64 {
	return max(math.Abs(at.X)-corner.X, math.Abs(at.Y)-corner.Y)
}

func square(x float64) float64 { return x * x }
