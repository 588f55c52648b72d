package place

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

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

// slidingHeading returns the heading around a sample, or zero unless the drone flies along the row and the view slides.
func slidingHeading(samples []sample, i int, row orchard.Course) r2.Vec {
	reach := func(step int) int {
		j := i
		for j+step >= 0 && j+step < len(samples) && samples[j+step].located && r2.Norm(r2.Sub(samples[j].at, samples[i].at)) < baselineM/2 &&
			math.Abs(float64(samples[j].timeMS-samples[i].timeMS)) < baselineMS {
			j += step
		}
		return j
	}
	first, last, measured := reach(-1), reach(1), 0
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
