package place

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"bushel/internal/orchard"
)

const (
	// A heading is worked out over baselineM of flight, in at most twice baselineMS.
	baselineM, baselineMS = 2.5, 5000
	// It holds for carryMS beyond the samples that show it.
	carryMS = 1500
)

// deriveHeadings works out where the camera looks when telemetry does not say. A view that slides to the right as the
// drone flies north is a view to the west.
func deriveHeadings(samples []sample, g *orchard.Ground) {
	headings, known := make([]r2.Vec, len(samples)), -1
	carry := func(from, step, end int) {
		for i := from + step; i != end && headings[i] == (r2.Vec{}) && math.Abs(float64(samples[i].timeMS-samples[from].timeMS)) <= carryMS; i += step {
			headings[i] = headings[from]
		}
	}
	for i, s := range samples {
		if s.row < 0 || s.heading != (r2.Vec{}) {
			continue
		}
		if headings[i] = slidingHeading(samples, i, g.Rows[s.row].Course); headings[i] == (r2.Vec{}) {
			continue
		}
		if known >= 0 && r2.Dot(headings[known], headings[i]) > minFacing { // a hover, or a stretch without fruit
			for between := known + 1; between < i; between++ {
				headings[between] = headings[i]
			}
		} else if carry(i, -1, known); known >= 0 {
			carry(known, 1, i)
		}
		known = i
	}
	if known >= 0 {
		carry(known, 1, len(samples))
	}
	for i := range samples {
		if samples[i].heading == (r2.Vec{}) {
			samples[i].heading = headings[i]
		}
	}
}

// baseline returns the samples at the ends of the flight around one.
func baseline(samples []sample, i int) (first, last int) {
	reach := func(step int) int {
		j := i
		for j+step >= 0 && j+step < len(samples) && samples[j+step].located && r2.Norm(r2.Sub(samples[j].at, samples[i].at)) < baselineM/2 &&
			math.Abs(float64(samples[j].timeMS-samples[i].timeMS)) < baselineMS {
			j += step
		}
		return j
	}
	return reach(-1), reach(1)
}

// slidingHeading returns the heading around a sample, or zero unless the drone flies along the row and the view slides.
func slidingHeading(samples []sample, i int, row orchard.Course) r2.Vec {
	first, last := baseline(samples, i)
	measured := 0
	for _, s := range samples[first+1 : last+1] {
		if s.measured {
			measured++
		}
	}
	_, _, direction := row.Locate(samples[i].at)
	moved, slid := r2.Sub(samples[last].at, samples[first].at), samples[last].view-samples[first].view
	alongM := r2.Dot(moved, direction)
	distanceM := math.Abs(alongM/slid) * samples[i].focal
	if 2*measured < last-first || math.Abs(alongM) < baselineM/2 || math.Abs(alongM) < 0.9*r2.Norm(moved) || distanceM < 0.7 || distanceM > maxDistanceM {
		return r2.Vec{}
	}
	return r2.Scale(-math.Copysign(1, alongM*slid), orchard.RightOf(direction))
}

// A told heading holds for as long as it stays within steadyAngle. It is wrong if the video's motion keeps it further
// from the course than this, in radians; without strides, a slanted view passes for a square one.
const steadyAngle, wrongAngle, wrongAngleBySliding = math.Pi / 6, math.Pi / 4, math.Pi / 3

// correctHeadings turns the headings that the course contradicts, as a gimbal's may be by any angle, and an aircraft's
// is where the camera points sideways. GPS gives the course, and the video the camera's angle to it.
func correctHeadings(samples []sample) {
	for start, end := 0, 0; start < len(samples); start = end {
		first := samples[start].heading
		for end = start + 1; end < len(samples) && r2.Dot(first, samples[end].heading) > math.Cos(steadyAngle); {
			end++
		}
		if angle := headingError(samples[start:end]); angle != 0 {
			for i := start; i < end; i++ {
				samples[i].heading = r2.Rotate(samples[i].heading, -angle, r2.Vec{})
			}
		}
	}
}

// headingError returns the radians clockwise from some samples' headings to the true ones, or 0 unless most of their
// baselines agree that they are wrong.
func headingError(samples []sample) float64 {
	const fewest, agreeing = 2, 0.8
	var sum complex128
	baselines, limit := 0.0, wrongAngle
	for start, end := 0, 1; end < len(samples); end++ {
		moved := r2.Sub(samples[end].at, samples[start].at)
		if r2.Norm(moved) < minPassM/2 {
			continue
		}
		// Only a video that travels about as far as GPS does tells a direction.
		seen, strode := travel(samples[start+1 : end+1])
		if ratio := r2.Norm(seen) / r2.Norm(moved); ratio > 0.4 && ratio < 2.5 {
			heading := samples[end].heading
			told := r2.Vec{X: r2.Dot(moved, orchard.RightOf(heading)), Y: r2.Dot(moved, heading)}
			sum, baselines = sum+cmplx.Rect(1, math.Atan2(told.X, told.Y)-math.Atan2(seen.X, seen.Y)), baselines+1
			if !strode {
				limit = wrongAngleBySliding
			}
		}
		start = end
	}
	if baselines < fewest || cmplx.Abs(sum) < agreeing*baselines || math.Abs(cmplx.Phase(sum)) < limit {
		return 0
	}
	return cmplx.Phase(sum)
}

// travel returns about how many metres the camera moved to its right (X) and level ahead (Y), as fruit of a typical size
// shows it. Strode says that strides told most of it, and not just the picture's sliding.
func travel(samples []sample) (metres r2.Vec, strode bool) {
	strides := 0
	for _, s := range samples {
		if stride := s.strode(); !math.IsNaN(r3.Norm(stride)) {
			sin, cos := math.Sincos(s.pitch)
			metres, strides = r2.Add(metres, r2.Vec{X: stride.X, Y: stride.Z*cos + stride.Y*sin}), strides+1
		} else if s.measured && s.fruitSize > 0 {
			metres.X += float64(s.right / s.fruitSize)
		}
	}
	return r2.Scale(fruitM, metres), 2*strides > len(samples)
}
