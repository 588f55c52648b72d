package caliper

import (
	"bushel/internal/geometry"
	"bushel/schemas"
)

// strideOf fits the camera's movement to fruit that two frames show, or returns nil if there is none. Each fruit shifts by
// its size times the stride across, and away from the picture's centre by its size times the stride ahead. Weights by
// size make the unit the mean diameter, and favour the nearest row.
func strideOf(pairs [][2]view) *schemas.Stride {
	// leastSpread, in square widths, keeps a few fruit at one height from telling of a stride ahead.
	const leastSpread = 0.003
	if len(pairs) == 0 {
		return nil
	}
	var sizes float64
	var shift, middle geometry.Point
	var down line
	for _, p := range pairs {
		size := (p[0].size() + p[1].size()) / 2
		at, moved := p[0].At.Plus(p[1].At).Times(0.5), p[1].At.Minus(p[0].At)
		sizes, shift, middle = sizes+size, shift.Plus(moved), middle.Plus(at.Times(size))
		// Only heights tell the stride ahead. Shifts across differ with each fruit's diameter, and boxes lag behind growth.
		down.add(at.Y, moved.Y/size, size)
	}
	ahead := (down.XY - down.X*down.Y/sizes) / (down.XX - down.X*down.X/sizes + leastSpread*sizes/float64(len(pairs)))
	across := middle.Times(ahead).Minus(shift).Times(1 / sizes)
	return &schemas.Stride{Right: float32(across.X), Down: float32(across.Y), Ahead: float32(ahead)}
}
