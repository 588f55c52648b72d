package geometry

import (
	"iter"
	"math"
)

// Grid finds the points near a place without looking at the others.
type Grid struct {
	side      float64
	cells     map[uint64][]member
	low, high [2]int32 // the cells in use, which bound a wide search
}

type member struct {
	at    Point
	index int
}

// NewGrid returns an empty grid. It is fastest when side is near the radius of the searches.
func NewGrid(side float64) *Grid {
	return &Grid{side: side, cells: map[uint64][]member{}, low: [2]int32{math.MaxInt32, math.MaxInt32}, high: [2]int32{math.MinInt32, math.MinInt32}}
}

// Add files the caller's index at a point.
func (g *Grid) Add(at Point, index int) {
	x, y := g.cell(at.X), g.cell(at.Y)
	g.low, g.high = [2]int32{min(g.low[0], x), min(g.low[1], y)}, [2]int32{max(g.high[0], x), max(g.high[1], y)}
	g.cells[key(x, y)] = append(g.cells[key(x, y)], member{at, index})
}

// Near yields the indices of the points within reach of a place along both axes, always in the same order.
func (g *Grid) Near(at Point, reach float64) iter.Seq[int] {
	return func(yield func(int) bool) {
		lastX, lastY := min(g.cell(at.X+reach), g.high[0]), min(g.cell(at.Y+reach), g.high[1])
		for y := max(g.cell(at.Y-reach), g.low[1]); y <= lastY; y++ {
			for x := max(g.cell(at.X-reach), g.low[0]); x <= lastX; x++ {
				for _, m := range g.cells[key(x, y)] {
					if math.Abs(m.at.X-at.X) <= reach && math.Abs(m.at.Y-at.Y) <= reach && !yield(m.index) {
						return
					}
				}
			}
		}
	}
}

// cell puts everything absurdly far away in the outermost cells, so that no search takes long.
func (g *Grid) cell(coordinate float64) int32 {
	const outermost = 1 << 10
	return int32(min(max(math.Floor(coordinate/g.side), -outermost), outermost))
}

func key(x, y int32) uint64 { return uint64(uint32(x))<<32 | uint64(uint32(y)) }
