package place

import (
	"math"
	"slices"

	"bushel/schemas"
)

// The steps in which a pose's movement down and its picture's height are kept, in picture widths.
const poseDownUnit, pictureUnit = 1.0 / 8192, 1.0 / 1024

// Run collects one run's tallies, compactly: an orchard may hold millions of fruit.
type Run struct {
	hanging, fallen fruitSet
	poses           []pose
	arrivals        []arrival
	gaps            []*schemas.Gap
	next            uint32
}

type pose struct {
	timeMS           int32
	right, fruitSize float32
	down             int16
	// pictureHeight is 0 in tallies from before it was recorded.
	pictureHeight   uint16
	measured, still bool
	// stride is right, down and ahead, and turn is to the right.
	stride [3]fixed
	turn   fixed
	// horizon is above the picture's centre, and pixels is 0 if unknown.
	horizon fixed
	pixels  uint16
}

// fixed is a number in steps of some unit, or unknown.
type fixed int16

const unknown fixed = math.MinInt16

// The steps of a stride, in fruit diameters, and of a turn, in radians.
const strideUnit, turnUnit = 1.0 / 128, 1.0 / 4096

func fixedOf(steps float64) fixed {
	if !(math.Abs(steps) <= math.MaxInt16) {
		return unknown
	}
	return fixed(math.Round(steps))
}

// in returns the number, or NaN.
func (f fixed) in(unit float64) float64 {
	if f == unknown {
		return math.NaN()
	}
	return float64(f) * unit
}

func (f fixed) plus(g fixed) fixed { return fixedOf(f.in(1) + g.in(1)) }

func poseOf(p *schemas.Pose) pose {
	stride, turn, horizon := [3]fixed{unknown, unknown, unknown}, unknown, unknown
	if s := p.Stride; s != nil {
		for i, length := range [3]float32{s.Right, s.Down, s.Ahead} {
			stride[i] = fixedOf(float64(length) / strideUnit)
		}
	}
	if p.Turn != nil {
		turn = fixedOf(float64(*p.Turn) / turnUnit)
	}
	if p.Horizon != nil {
		horizon = fixedOf(float64(*p.Horizon) / pictureUnit)
	}
	return pose{
		int32(p.TimeMs), widths(p.Right), widths(p.FruitSize), int16(math.Round(float64(widths(p.Down)) / poseDownUnit)),
		uint16(max(widths(p.PictureHeight), 0) / pictureUnit), p.Measured, p.Still, stride, turn, horizon, uint16(min(p.Pixels, math.MaxUint16)),
	}
}

func (p pose) heightWidths() float64 { return float64(p.pictureHeight) * pictureUnit }

// arrival ties a live segment's start to the clock.
type arrival struct{ startMS, offsetMS int64 }

// Add takes a run's tallies in order. It ignores one that it has had.
func (r *Run) Add(t *schemas.Tally) {
	if t.Segment < r.next {
		return
	}
	r.next, r.gaps = t.Segment+1, t.Gaps
	for _, changed := range t.Changed {
		counted := changed.Counted && !changed.Windfall
		if counted {
			r.fallen.handOver(changed.Id, &r.hanging)
		} else if changed.Windfall {
			r.hanging.handOver(changed.Id, &r.fallen)
		}
		r.hanging.put(fruitOf(changed), counted)
		r.fallen.put(fruitOf(changed), changed.Windfall)
		r.behind().put(fruitOf(changed), changed.Behind && !counted && !changed.Windfall)
	}
	for _, revisited := range t.Revisited {
		if _, fallen := r.fallen.find(revisited.Id); fallen || revisited.Windfall {
			r.fallen.again = append(r.fallen.again, fruitOf(revisited))
		} else if revisited.Counted {
			r.hanging.again = append(r.hanging.again, fruitOf(revisited))
		} else if revisited.Behind {
			r.behind().again = append(r.behind().again, fruitOf(revisited))
		}
	}
	for _, p := range t.Path {
		next := poseOf(p)
		switch n := len(r.poses); {
		case n > 0 && next.timeMS <= r.poses[n-1].timeMS:
		case n > 1 && !next.still && r.poses[n-1].timeMS-r.poses[n-2].timeMS < poseStepMS && next.timeMS-r.poses[n-1].timeMS < poseStepMS:
			next.right, next.measured = next.right+r.poses[n-1].right, next.measured && r.poses[n-1].measured
			next.down, next.turn = next.down+r.poses[n-1].down, next.turn.plus(r.poses[n-1].turn)
			for i, before := range r.poses[n-1].stride {
				next.stride[i] = next.stride[i].plus(before)
			}
			r.poses[n-1] = next
		default:
			r.poses = append(r.poses, next)
		}
	}
	if t.ArrivedUnixMs != 0 {
		r.arrivals = append(r.arrivals, arrival{t.StartMs, t.ArrivedUnixMs - t.StartMs})
	}
	if t.Last {
		r.hanging.trim()
		r.fallen.trim()
		r.behind().trim()
		r.poses = slices.Clone(r.poses)
	}
}

func (r *Run) behind() *fruitSet {
	if r.hanging.behind == nil {
		r.hanging.behind = &fruitSet{}
	}
	return r.hanging.behind
}

// Next is the segment whose tally is due.
func (r *Run) Next() uint32 { return r.next }

// Count is the flight's unique fruit.
func (r *Run) Count() int { return len(r.hanging.first) }

// DurationMS is the length of the video so far.
func (r *Run) DurationMS() int64 {
	if len(r.poses) == 0 {
		return 0
	}
	return int64(r.poses[len(r.poses)-1].timeMS)
}

// widths bounds a length in picture widths.
func widths(value float32) float32 {
	if math.IsNaN(float64(value)) {
		return 0
	}
	return min(max(value, -2), 2)
}
