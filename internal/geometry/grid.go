package geometry

import (
	"iter"
	"math"
)

// gridSide is the number of cells after which the grid repeats. Points that far apart share a cell, and a search
// passes over those that are not near.
const gridSide = 32

// Grid finds the points near a place without looking at most of the others.
type Grid struct {
	side    float64
	newest  [gridSide][gridSide]int32 // each cell's last member, counted from 1
	members []member
}

type member struct {
	at     Point
	index  int
	before int32 // in the same cell
}

// NewGrid returns an empty grid. It is fastest when side is near the radius of the searches.
func NewGrid(side float64) *Grid { return &Grid{side: side} }

// Add files the caller's index at a point.
func (g *Grid) Add(at Point, index int) {
	cell := &g.newest[g.cell(at.Y)&(gridSide-1)][g.cell(at.X)&(gridSide-1)]
	g.members = append(g.members, member{at, index, *cell})
	*cell = int32(len(g.members))
}

// Near yields the indices of the points within reach of a place along both axes, always in the same order.
func (g *Grid) Near(at Point, reach float64) iter.Seq[int] { return g.Within(at, Point{reach, reach}) }

// Within is Near with a reach of its own along each axis.
func (g *Grid) Within(at, reach Point) iter.Seq[int] {
	return func(yield func(int) bool) {
		left, top := g.cell(at.X-reach.X), g.cell(at.Y-reach.Y)
		right, bottom := min(g.cell(at.X+reach.X), left+gridSide-1), min(g.cell(at.Y+reach.Y), top+gridSide-1)
		for y := top; y <= bottom; y++ {
			for x := left; x <= right; x++ {
				for n := g.newest[y&(gridSide-1)][x&(gridSide-1)]; n > 0; n = g.members[n-1].before {
					if m := &g.members[n-1]; math.Abs(m.at.X-at.X) <= reach.X && math.Abs(m.at.Y-at.Y) <= reach.Y && !yield(m.index) {
						return
					}
				}
			}
		}
	}
}

func (g *Grid) cell(coordinate float64) int {
	return int(min(max(math.Floor(coordinate/g.side), math.MinInt32), math.MaxInt32))
}
