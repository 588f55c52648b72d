package place

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/orchard"
)

// candidate is a run of samples in which the camera faces one way from one lane.
type candidate struct {
	samples []sample
	// axis is the row that the candidate is measured against. It need not be the row in view.
	axis int
	// sign is 1 if the picture's right is forward along the axis, so that the camera looks to the left; otherwise -1.
	sign float64
	// cutAtStart and cutAtEnd say that a neighbouring candidate has the fruit at that edge of the view.
	cutAtStart, cutAtEnd bool
	// turned says that it is a later leg of a longer candidate.
	turned bool
}

// lane is where a candidate has lately been.
type lane struct{ alongM, rightM, heightM float64 }

// candidatesOf cuts samples into candidates, and leaves out those that face no row.
func candidatesOf(samples []sample, g *orchard.Ground) (candidates []candidate) {
	for start, cut := 0, false; start < len(samples); {
		c := candidate{axis: samples[start].row, cutAtStart: cut}
		if c.sign = facing(samples[start], c.axis, g); c.sign == 0 {
			start, cut = start+1, false
			continue
		}
		axis := g.Rows[c.axis].Course
		alongM, rightM, _ := axis.Locate(samples[start].at)
		end, recent := start+1, lane{alongM, rightM, samples[start].heightM}
		for cut = false; end < len(samples) && !cut; end++ {
			s, before := samples[end], samples[end-1]
			if s.afterGap || facing(s, c.axis, g) != c.sign || !s.still && r2.Norm(r2.Sub(s.at, before.at)) > jumpM {
				break
			}
			if cut = !recent.follow(s, before, axis) || s.row != before.row && !alongside(axis, g.Rows[s.row].Course); cut {
				break
			}
		}
		c.samples, c.cutAtEnd = samples[start:end], cut
		candidates, start = append(candidates, c.withoutTurns(axis)), end
	}
	return candidates
}

// withoutTurns trims the ends at which the camera is swinging towards or away from the row. Fruit looks different from
// there, so that the tracker may count it a second time.
func (c candidate) withoutTurns(axis orchard.Course) candidate {
	angles := make([]float64, len(c.samples))
	for i, s := range c.samples {
		_, _, direction := axis.Locate(s.at)
		angles[i] = math.Asin(r2.Dot(s.heading, direction))
	}
	usual := slices.Sorted(slices.Values(angles))[len(angles)/2]
	turning := func(i, end int) bool {
		return math.Abs(angles[i]-usual) > turnAngle && math.Abs(float64(c.samples[end].timeMS-c.samples[i].timeMS)) < turnMS
	}
	first, last := 0, len(angles)-1
	for turning(first, 0) {
		first++
	}
	for turning(last, len(angles)-1) {
		last--
	}
	c.samples = c.samples[first : last+1]
	return c
}

// facing returns a sample's sign on an axis, or 0 if the camera does not look at the rows.
func facing(s sample, axis int, g *orchard.Ground) float64 {
	if s.row < 0 || s.level() < minLevel {
		return 0
	}
	_, _, direction := g.Rows[axis].Locate(s.at)
	if forward := r2.Dot(orchard.RightOf(s.heading), direction); math.Abs(forward) >= minFacing {
		return math.Copysign(1, forward)
	}
	return 0
}

// follow moves the lane towards a sample, and reports whether the sample is in it.
func (l *lane) follow(s, before sample, axis orchard.Course) bool {
	alongM, rightM, _ := axis.Locate(s.at)
	if math.Abs(rightM-l.rightM) > laneM || math.Abs(s.heightM-l.heightM) > climbM {
		return false
	}
	weight := min(math.Abs(alongM-l.alongM)/memoryM+float64(s.timeMS-before.timeMS)/memoryMS, 1)
	*l = lane{alongM, l.rightM + weight*(rightM-l.rightM), l.heightM + weight*(s.heightM-l.heightM)}
	return true
}

// alongside tells a row's neighbour from the row that follows it end to end.
func alongside(a, b orchard.Course) bool {
	abreast := func(a, b orchard.Course) bool {
		middle, _ := a.At(a.LengthM() / 2)
		alongM, _, _ := b.Locate(middle)
		return 0 <= alongM && alongM <= b.LengthM()
	}
	return abreast(a, b) || abreast(b, a)
}

// spacingM returns the distance between the rows around a candidate's axis.
func (c candidate) spacingM(g *orchard.Ground) float64 {
	axis := g.Rows[c.axis].Course
	alongM, _, _ := axis.Locate(c.samples[len(c.samples)/2].at)
	point, direction := axis.At(min(max(alongM, 0), axis.LengthM()))
	spacingM := math.Inf(1)
	for row := range g.Near(point) {
		if _, rightM, theirs := g.Rows[row].Locate(point); math.Abs(rightM) > 1 && math.Abs(r2.Dot(direction, theirs)) > 0.95 && alongside(axis, g.Rows[row].Course) {
			spacingM = min(spacingM, math.Abs(rightM))
		}
	}
	if math.IsInf(spacingM, 1) {
		return loneSpacingM
	}
	return spacingM
}

func (c candidate) steeper(other candidate) bool {
	return math.Acos(c.samples[len(c.samples)/2].level())-math.Acos(other.samples[len(other.samples)/2].level()) > overheadTilt
}

// overhead reports whether a candidate flies well above another, as on the way home. Heights are from the place of take-off,
// so on a hill they prove this only close by, or if the camera also looks down more, or the other is much richer.
func (c candidate) overhead(other candidate, richer bool) bool {
	middle := c.samples[len(c.samples)/2]
	steeper := c.steeper(other)
	for i := 0; i < len(other.samples); i += 5 {
		if riseM := middle.heightM - other.samples[i].heightM - overheadM; riseM > 0 {
			if apartM := r2.Norm(r2.Sub(other.samples[i].at, middle.at)); steeper || riseM > maxSlope*apartM && (richer || apartM < closeM) {
				return true
			}
		}
	}
	return false
}
