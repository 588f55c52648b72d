package place

import (
	"iter"
	"math"

	"bushel/internal/orchard"
)

// legs cuts a candidate where it turns to fly back over the same trees at another height or tilt. It returns the first
// sample of each leg. A climb that the camera flies on from, as up a hill, is no cut.
func (c candidate) legs(o odometry) []int {
	starts := []int{0}
	if c.samples[0].pictureHeight == 0 {
		return starts
	}
	// crossed holds the sample by which the camera last came into each cell, and other the run of cells at another height.
	crossed, other := map[int32]int{}, 0
	for i := 1; i < len(c.samples); i++ {
		from, to := cellOf(o.centreM[i-1]), cellOf(o.centreM[i])
		step := int32(math.Copysign(1, float64(to-from)))
		for cell := from; cell != to && math.Abs(o.centreM[i]-o.centreM[i-1]) < farM; {
			cell += step
			before, known := crossed[cell]
			if crossed[cell], other = i, other+1; !known || math.Abs(o.aimM[i]-o.aimM[before]) <= edgeMarginM {
				other = 0
			} else if float64(other)*cellM >= minPassM {
				i, crossed, other = o.midTurn(before, i), map[int32]int{}, 0
				starts = append(starts, i)
				break
			}
		}
	}
	return starts
}

// midTurn returns the sample halfway through the climb at the turn between two visits to a place. A fruit that stays in
// view meanwhile is reported once, when it is nearest the picture's centre, and so falls to the leg at its own height.
func (o odometry) midTurn(before, now int) int {
	turn := before
	for i := before; i < now; i++ {
		if math.Abs(o.centreM[i]-o.centreM[now]) > math.Abs(o.centreM[turn]-o.centreM[now]) {
			turn = i
		}
	}
	first, last := turn, turn+1
	for first > before && math.Abs(o.centreM[first]-o.centreM[turn]) < cellM {
		first--
	}
	for last < now && math.Abs(o.centreM[last]-o.centreM[turn]) < cellM {
		last++
	}
	middle := first + 1
	for middle < last && math.Abs(o.aimM[middle]-o.aimM[first]) < math.Abs(o.aimM[middle]-o.aimM[last]) {
		middle++
	}
	return middle
}

// leg returns one of the legs that start at some samples, and where in the candidate it ends.
func (c candidate) leg(starts []int, n int) (leg candidate, end int) {
	leg, end = c, len(c.samples)
	if n+1 < len(starts) {
		end, leg.cutAtEnd = starts[n+1], true
	}
	leg.samples, leg.cutAtStart, leg.turned = c.samples[starts[n]:end], c.cutAtStart || n > 0, n > 0
	return leg, end
}

// measured yields a candidate's legs, each with its own odometry, since a tilt changes the picture's width on the row.
func (c candidate) measured(axis orchard.Course) iter.Seq2[candidate, odometry] {
	return func(yield func(candidate, odometry) bool) {
		o := c.measure(axis)
		starts := c.legs(o)
		for n := range starts {
			leg, _ := c.leg(starts, n)
			if len(starts) > 1 {
				o = leg.measure(axis)
			}
			if !yield(leg, o) {
				return
			}
		}
	}
}
