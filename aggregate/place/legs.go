package place

import (
	"iter"
	"math"

	"bushel/internal/orchard"
)

// legs cuts a sweep where it turns to fly back over the same trees at another height or tilt. It returns the first
// sample of each leg. A climb that the camera flies on from, as up a hill, is no cut.
func (w sweep) legs(o odometry) []int {
	starts := []int{0}
	if w.samples[0].pictureHeight == 0 {
		return starts
	}
	// crossed holds the sample by which the camera last came into each cell, and other the run of cells at another height.
	crossed, other := map[int32]int{}, 0
	for i := 1; i < len(w.samples); i++ {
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

// leg returns one of the legs that start at some samples, and where in the sweep it ends.
func (w sweep) leg(starts []int, n int) (leg sweep, end int) {
	leg, end = w, len(w.samples)
	if n+1 < len(starts) {
		end, leg.cutAtEnd = starts[n+1], true
	}
	leg.samples, leg.cutAtStart, leg.turned = w.samples[starts[n]:end], w.cutAtStart || n > 0, n > 0
	return leg, end
}

// measured yields a sweep's legs, each with its own odometry, since a tilt changes the picture's width on the row.
func (w sweep) measured(axis orchard.Course) iter.Seq2[sweep, odometry] {
	return func(yield func(sweep, odometry) bool) {
		o := w.measure(axis)
		starts := w.legs(o)
		for n := range starts {
			leg, _ := w.leg(starts, n)
			if len(starts) > 1 {
				o = leg.measure(axis)
			}
			if !yield(leg, o) {
				return
			}
		}
	}
}
