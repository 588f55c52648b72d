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
	// sign is the sweep's, on this row.
	sign float64
	// residualM is how far beyond the row the pass seems to look, and spacingM the distance to the next row.
	residualM, spacingM float64
	// overlapM is the length of the row that the pass runs along.
	overlapM float64
}

func (p *Pass) findOptions(w sweep, o odometry, g *orchard.Ground) {
	axis := g.Rows[w.axis].Course
	seen := func(alongM float64) (point, direction r2.Vec) {
		point, direction = axis.At(alongM)
		return r2.Add(point, r2.Scale(o.rightM-w.sign*(o.distanceM+canopyM), orchard.RightOf(direction))), direction
	}
	middle, direction := seen((max(p.lowM, 0) + min(p.highM, axis.LengthM())) / 2)
	low, _ := seen(p.lowM)
	high, _ := seen(p.highM)
	p.look = r2.Scale(-w.sign, orchard.RightOf(direction))
	var all []option
	for row := range g.Near(middle) {
		course := g.Rows[row].Course
		_, rightM, theirs := course.Locate(middle)
		lowM, _, _ := course.Locate(low)
		highM, _, _ := course.Locate(high)
		parallel, overlapM := r2.Dot(direction, theirs), min(max(lowM, highM), course.LengthM())-max(min(lowM, highM), 0)
		if math.Abs(parallel) > 0.95 && overlapM > 0 && !slices.ContainsFunc(all, func(c option) bool { return c.row == row }) {
			scale, sign := (highM-lowM)/(p.highM-p.lowM), math.Copysign(1, w.sign*parallel)
			all = append(all, option{row: row, offsetM: lowM - scale*p.lowM, scale: scale, sign: sign, residualM: -sign * rightM, overlapM: overlapM})
		}
	}
	slices.SortFunc(all, func(a, b option) int { return cmp.Compare(a.row, b.row) })
	mostM := 0.0
	for _, c := range all {
		mostM = max(mostM, c.overlapM)
	}
	for _, c := range all {
		c.spacingM = orchard.ReachM
		beaten := false // by a row in line with it
		for _, other := range all {
			if apartM := math.Abs(other.residualM - c.residualM); apartM > 1 {
				c.spacingM = min(c.spacingM, apartM)
			} else {
				beaten = beaten || other.overlapM > c.overlapM
			}
		}
		if math.Abs(c.residualM) <= maxResidualM && !beaten && c.overlapM >= minOverlapShare*mostM {
			p.options = append(p.options, c)
		}
	}
}
