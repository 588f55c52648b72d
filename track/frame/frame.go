// Package frame puts a sampled frame into the units of tracking. Places are in picture widths from the picture's centre,
// so a change of resolution changes nothing, and scores are in thresholds, so 1 is as likely false as true.
package frame

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"bushel/internal/geometry"
	"bushel/schemas"
	"bushel/track/appearance"
	"bushel/track/kalman"
	"bushel/track/odometry"
)

// BoxJitter is the deviation of a detected box's centre, in fruit diameters.
const BoxJitter = 0.11

// BoxNoise returns that as the covariance for a fruit of some size.
func BoxNoise(size float64) kalman.Covariance {
	return kalman.Isotropic(geometry.Square(BoxJitter * size))
}

// Frame is one picture's detections and corners.
type Frame struct {
	Source     *schemas.Frame
	Detections []Detection    // best first
	Near       *geometry.Grid // of Detections
	Odometry   odometry.Frame
	Extent     Extent
	// Impostor is the cosine that a fruit typically reaches with some other fruit: high where all look alike.
	Impostor float64
}

// Detection is one box. Its size is a diameter.
type Detection struct {
	Source      *schemas.Detection
	At          geometry.Point
	Size, Score float64
	Embedding   appearance.Embedding
	Noise       kalman.Covariance
	// Clipped says that the picture's edge cuts the box, so its centre and size are off.
	Clipped bool
}

// Extent is the picture's bottom right.
type Extent = geometry.Point

// Outside returns how far a place lies beyond the picture's edge; it is negative inside.
func Outside(at geometry.Point, picture Extent) float64 {
	return max(math.Abs(at.X)-picture.X, math.Abs(at.Y)-picture.Y)
}

// New converts a frame, leaving out empty boxes and corners without a descriptor.
func New(source *schemas.Frame) *Frame {
	f := &Frame{Source: source, Near: geometry.NewGrid(0.04), Extent: Extent{X: 0.5, Y: float64(source.Height) / float64(source.Width) / 2}}
	f.Odometry = odometry.Frame{Height: 2 * f.Extent.Y, FocalMM: float64(source.FocalMm)}
	for _, d := range source.Detections {
		if d.Box.GetWidth() > 0 && d.Box.GetHeight() > 0 {
			f.Detections = append(f.Detections, f.detection(d))
		}
	}
	for _, c := range source.Corners {
		corner := odometry.Corner{At: f.Place(geometry.Point{X: float64(c.X), Y: float64(c.Y)})}
		if _, err := binary.Decode(c.Orb, binary.LittleEndian, corner.Descriptor[:]); err == nil {
			f.Odometry.Corners = append(f.Odometry.Corners, corner)
		}
	}
	slices.SortStableFunc(f.Detections, func(a, b Detection) int { return cmp.Compare(b.Score, a.Score) })
	for i := range f.Detections {
		f.Near.Add(f.Detections[i].At, i)
	}
	f.Impostor = impostorCosine(f.Detections[:min(len(f.Detections), 24)])
	return f
}

// Place converts a point from pixels.
func (f *Frame) Place(pixel geometry.Point) geometry.Point {
	return pixel.Times(1 / float64(f.Source.Width)).Minus(f.Extent)
}

func (f *Frame) detection(source *schemas.Detection) Detection {
	b, width := source.Box, float64(f.Source.Width)
	d := Detection{Source: source, At: f.Place(geometry.Centre(b)), Size: geometry.Diameter(b) / width, Score: float64(source.Score / f.Source.Threshold)}
	if len(source.Embedding) == appearance.Dimensions {
		d.Embedding = source.Embedding
	}
	d.Noise = BoxNoise(d.Size)
	longer := max(b.Width, b.Height)
	edge, cutOff := longer/16, geometry.Square(0.4*float64(longer)/width)
	if b.Left < edge || b.Left+b.Width > float32(f.Source.Width)-edge {
		d.Clipped, d.Noise.XX = true, cutOff
	}
	if b.Top < edge || b.Top+b.Height > float32(f.Source.Height)-edge {
		d.Clipped, d.Noise.YY = true, cutOff
	}
	return d
}

// Observation gives a detection an identity.
func (f *Frame) Observation(d *Detection, id uint32) *schemas.Observation {
	return &schemas.Observation{Frame: f.Source.Number, TimeMs: f.Source.TimeMs, Fruit: id, Box: d.Source.Box, Score: d.Source.Score}
}

func impostorCosine(detections []Detection) float64 {
	best := make([]geometry.Weighted, len(detections))
	for i, d := range detections {
		best[i].Weight = d.Score
		for j, other := range detections[:i] {
			if cosine := d.Embedding.Cosine(other.Embedding); cosine > 0 {
				best[i].Value, best[j].Value = max(best[i].Value, cosine), max(best[j].Value, cosine)
			}
		}
	}
	return geometry.Median(best)
}
