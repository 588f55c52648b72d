package verdict

import "bushel/track/odometry"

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

// AddHeight takes a place's height, if it has one.
func (f *Fruit) AddHeight(p odometry.Place) {
	if d := p.HeightDeviation; d != 0 {
		f.Height = f.Height.plus(height{float32(p.Height), float32(d), float32(1 / (d * d))})
	}
}
