package place

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"bushel/internal/geometry"
	"bushel/internal/orchard"
)

// withAttitudes copies samples, and takes from the video the lenses, tilts and headings that telemetry does not give. A camera
// that is out of reach of every row takes the one that it looks at.
func withAttitudes(samples []sample, g *orchard.Ground) []sample {
	samples = slices.Clone(samples)
	lensByHorizon(samples)
	tiltByHorizon(samples)
	for i := range samples {
		s := &samples[i]
		for aheadM := orchard.ReachM; s.row < 0 && !s.named && s.located && s.pitch < -steepTilt && aheadM <= 2*orchard.ReachM; aheadM += orchard.ReachM {
			s.row = g.Nearest(r2.Add(s.at, r2.Scale(aheadM, s.heading)))
		}
	}
	known := -1
	for i := range samples {
		s := &samples[i]
		if s.row < 0 || s.heading != (r2.Vec{}) {
			continue
		}
		if s.heading = stridingHeading(samples, i, g.Rows[s.row].Course); s.heading == (r2.Vec{}) {
			if known >= 0 && s.timeMS-samples[known].timeMS <= carryMS { // the last fruit is just going out of view
				s.heading = samples[known].heading
			}
			continue
		}
		if known >= 0 && r2.Dot(samples[known].heading, s.heading) > math.Cos(swingAngle) { // a halt, or a stretch without fruit
			for between := known + 1; between < i; between++ {
				samples[between].heading = s.heading
			}
		}
		known = i
	}
	return samples
}

// lensByHorizon finds a long lens that telemetry does not name, from how far out of the picture a told tilt puts the
// horizon. A slope moves the horizon too, but by less than longLens.
func lensByHorizon(samples []sample) {
	const longLens = 1.6
	var zooms []geometry.Weighted
	for _, s := range samples {
		if s.tiltTold && !s.lensTold && s.pitch < -steepTilt && s.horizon != unknown {
			zooms = append(zooms, geometry.Weighted{Value: s.horizon.in(pictureUnit) / math.Tan(-s.pitch) / s.focal, Weight: 1})
		}
	}
	for i, zoom := 0, geometry.Median(zooms); i < len(samples) && zoom > longLens; i++ {
		if !samples[i].lensTold {
			samples[i].focal *= zoom
		}
	}
}

// tiltByHorizon gives a sample without a tilt that of the latest ground, or else of the first.
func tiltByHorizon(samples []sample) {
	first := slices.IndexFunc(samples, func(s sample) bool { return s.horizon != unknown })
	if first < 0 {
		return
	}
	horizon := samples[first].horizon
	for i := range samples {
		s := &samples[i]
		if s.horizon != unknown {
			horizon = s.horizon
		}
		if !s.tiltTold {
			s.pitch = -math.Atan(horizon.in(pictureUnit) / s.focal)
		}
	}
}

// stridingHeading returns the heading around a sample by the camera's angle to its way, or zero unless that is along the row.
func stridingHeading(samples []sample, i int, row orchard.Course) r2.Vec {
	first, last := baseline(samples, i)
	_, _, direction := row.Locate(samples[i].at)
	moved := r2.Sub(samples[last].at, samples[first].at)
	seen, strode := travel(samples[first+1 : last+1])
	alongM := r2.Dot(moved, direction)
	if !strode || math.Abs(alongM) < max(baselineM/2, minFacing*r2.Norm(moved)) || r2.Norm(seen) < math.Abs(alongM)/3 {
		return r2.Vec{}
	}
	return r2.Rotate(r2.Scale(math.Copysign(1, alongM), direction), math.Atan2(seen.X, seen.Y), r2.Vec{})
}

// axes are a camera's, in the frame of a row: X is along it, Y to its right and Z up.
type axes struct{ right, down, ahead r3.Vec }

func (s sample) axes(direction r2.Vec) axes {
	x, y := r2.Dot(s.heading, direction), r2.Dot(s.heading, orchard.RightOf(direction))
	sin, cos := math.Sincos(s.pitch)
	return axes{r3.Vec{X: -y, Y: x}, r3.Vec{X: x * sin, Y: y * sin, Z: -cos}, r3.Vec{X: x * cos, Y: y * cos, Z: sin}}
}

// toRow turns a vector that is right, down and ahead into the row's frame, and toCamera turns it back.
func (a axes) toRow(v r3.Vec) r3.Vec {
	return r3.Add(r3.Add(r3.Scale(v.X, a.right), r3.Scale(v.Y, a.down)), r3.Scale(v.Z, a.ahead))
}

func (a axes) toCamera(v r3.Vec) r3.Vec {
	return r3.Vec{X: r3.Dot(v, a.right), Y: r3.Dot(v, a.down), Z: r3.Dot(v, a.ahead)}
}

// seemsAbove reports whether the video alone puts the camera above the canopy, by its horizon and its fruit's size.
func seemsAbove(samples []sample) bool {
	var dropsM []geometry.Weighted
	for _, s := range samples {
		if tilt := math.Atan(s.horizon.in(pictureUnit) / s.focal); s.fruitSize > 0 && !math.IsNaN(tilt) {
			dropsM = append(dropsM, geometry.Weighted{Value: math.Sin(tilt) * s.focal * fruitM / float64(s.fruitSize), Weight: 1})
		}
	}
	return geometry.Median(dropsM) > (1+fruitSigma)*aboveM
}
