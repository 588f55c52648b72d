package place

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/orchard"
)

// option is a row that a pass may show.
type option struct {
	row int
	// A place on the pass's axis is offsetM + scale * place along the row.
	offsetM, scale float64
	// sign is the candidate's, on this row.
	sign float64
	// residualM is how far beyond the row the pass seems to look, and spacingM the distance to the next row.
	residualM, spacingM float64
	// overlapM is the length of the row that the pass runs along.
	overlapM float64
}

func (p *Pass) findOptions(c candidate, o odometry, g *orchard.Ground) {
	axis := g.Rows[c.axis].Course
	seen := func(alongM float64) (point, direction r2.Vec) {
		point, direction = axis.At(alongM)
		return r2.Add(point, r2.Scale(o.rightM-c.sign*(o.distanceM+canopyM), orchard.RightOf(direction))), direction
	}
	middle, direction := seen((max(p.lowM, 0) + min(p.highM, axis.LengthM())) / 2)
	low, _ := seen(p.lowM)
	high, _ := seen(p.highM)
	p.heading = r2.Scale(-c.sign, orchard.RightOf(direction))
	var all []option
	for row := range g.Near(middle) {
		course := g.Rows[row].Course
		_, rightM, theirs := course.Locate(middle)
		lowM, _, _ := course.Locate(low)
		highM, _, _ := course.Locate(high)
		parallel, overlapM := r2.Dot(direction, theirs), min(max(lowM, highM), course.LengthM())-max(min(lowM, highM), 0)
		if math.Abs(parallel) > 0.95 && overlapM > 0 && !slices.ContainsFunc(all, func(opt option) bool { return opt.row == row }) {
			scale, sign := (highM-lowM)/(p.highM-p.lowM), math.Copysign(1, c.sign*parallel)
			all = append(all, option{row: row, offsetM: lowM - scale*p.lowM, scale: scale, sign: sign, residualM: -sign * rightM, overlapM: overlapM})
		}
	}
	slices.SortFunc(all, func(a, b option) int { return cmp.Compare(a.row, b.row) })
	mostM := 0.0
	for _, opt := range all {
		mostM = max(mostM, opt.overlapM)
	}
	for _, opt := range all {
		opt.spacingM = orchard.ReachM
		beaten := false // by a row in line with it
		for _, other := range all {
			if apartM := math.Abs(other.residualM - opt.residualM); apartM > 1 {
				opt.spacingM = min(opt.spacingM, apartM)
			} else {
				beaten = beaten || other.overlapM > opt.overlapM
			}
		}
		if math.Abs(opt.residualM) <= maxResidualM && !beaten && opt.overlapM >= minOverlapShare*mostM {
			p.options = append(p.options, opt)
		}
	}
}

// likelyDistanceM corrects a distance that rests on an assumed lens. Telemetry that has neither lens nor heading is of a
// phone or an action camera, whose lens may be far wider, and whose vehicle keeps near the middle of the alley.
func (c candidate) likelyDistanceM(distanceM float64, g *orchard.Ground) float64 {
	const trust = 0.35 // in the assumed lens
	if s := c.samples[0]; s.lensTold || !math.IsNaN(s.yaw) {
		return distanceM
	}
	if spacingM := c.spacingM(g); distanceM < spacingM {
		return trust*distanceM + (1-trust)*(spacingM/2-canopyM)
	}
	return distanceM
}
