package track

import (
	"slices"

	"bushel/track/odometry"
)

// windfallHeight, in fruit diameters, takes in a heap of fruit on a tuft of grass. No branch hangs so low for long.
const windfallHeight = 2.3

// height is a fruit's above the ground, in fruit diameters, and the weight of its measurements. Deviation is 0 if no ground was known.
type height struct{ Above, Deviation, Weight float32 }

// windfall says that the fruit could well lie on the ground. Far more does than hangs just above it.
func (h height) windfall() bool { return h.Deviation > 0 && h.Above-h.Deviation/2 < windfallHeight }

// plus returns the mean of two heights, by their precision. They share their errors, so it is no surer than the surer.
func (h height) plus(other height) height {
	if other.Weight == 0 {
		return h
	}
	weight := h.Weight + other.Weight
	return height{(h.Above*h.Weight + other.Above*other.Weight) / weight, least(h.Deviation, other.Deviation), weight}
}

// ungrounded is a fruit that left the view while no ground was known.
type ungrounded struct {
	ID       uint32
	Landmark odometry.Landmark
}

// awaitGround keeps a leaving fruit's landmark, if it still lacks a height.
func (s *scene) awaitGround(t *track) {
	if t.Record.Counted && t.Record.Height.Deviation == 0 {
		t.Landmark.Observations = nil
		s.Ungrounded = append(s.Ungrounded, ungrounded{t.Record.ID, t.Landmark})
	}
}

// ground gives that fruit its height once the ground is found.
func (t *tracker) ground(out *report) {
	t.Ungrounded = slices.DeleteFunc(t.Ungrounded, func(u ungrounded) bool { return !t.Odometry.Holds(&u.Landmark) })
	if !t.Odometry.Grounded() {
		return
	}
	for _, u := range t.Ungrounded {
		t.revise(u.ID, out, func(f *fruit) { f.Height = f.Height.plus(heightOf(t.Odometry.Place(&u.Landmark))) })
	}
	t.Ungrounded = nil
}

func heightOf(p odometry.Place) height {
	if p.HeightDeviation == 0 {
		return height{}
	}
	return height{float32(p.Height), float32(p.HeightDeviation), float32(1 / square(p.HeightDeviation))}
}
