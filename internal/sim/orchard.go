// Package sim flies a virtual drone through a seeded, three-dimensional orchard whose every fruit is known.
// It gives the true boxes, the telemetry and the orchard's map without pixels; package film adds those.
// It tests the machinery. Its figures are no evidence of accuracy on real trees.
package sim

import (
	"math/rand/v2"
	"sync"
)

// The planting, in metres.
const (
	RowSpacingM  = 4.5
	TreeSpacingM = 1.0
)

const usualFruitPerTree = 40

// Side is a side of a row, looking from the row's start.
type Side string

// The two sides.
const (
	Left  Side = "left"
	Right Side = "right"
)

// sign is the direction of Y in which the side faces.
func (s Side) sign() float64 {
	if s == Left {
		return -1
	}
	return 1
}

// RowSide is one side of one row. Rows count from 1, to the right.
type RowSide struct {
	Row  int  `json:"row"`
	Side Side `json:"side"`
}

// Layout says what to plant. The same layout always grows the same orchard.
type Layout struct {
	Seed uint64
	// Trees is the number in each row.
	Rows, Trees int
	// FruitPerTree is the mean over both sides; 0 takes 40.
	FruitPerTree int
	// GapEvery leaves out one tree in so many, so that the row behind shows plainly; 0 leaves out none.
	GapEvery int
}

// Orchard is one block of straight rows. It is safe for concurrent use.
type Orchard struct {
	Layout
	// Fruit holds every fruit, seen or not, at its ID - 1.
	Fruit []Fruit

	trees []tree
}

// Fruit is a sphere on a tree.
type Fruit struct {
	ID uint32
	RowSide
	At      Vec
	RadiusM float64
	// Ripeness runs from 0 for yellow-green to 1 for red, and Light from 0 in deep shade to 1.
	Ripeness, Light float64
}

// NewOrchard plants an orchard.
func NewOrchard(layout Layout) *Orchard {
	if layout.FruitPerTree == 0 {
		layout.FruitPerTree = usualFruitPerTree
	}
	o := &Orchard{Layout: layout}
	for row := 1; row <= layout.Rows; row++ {
		for place := range layout.Trees {
			if layout.GapEvery > 0 && (place+row)%layout.GapEvery == 0 {
				continue
			}
			// Each tree has its own stream, so that its leaves can wait until a camera comes near.
			random := rand.New(rand.NewPCG(layout.Seed, uint64(row)<<32|uint64(place)))
			t := newTree(Vec{(float64(place) + 0.5) * TreeSpacingM, rowY(row), 0}, random)
			t.fruit = t.bear(layout.FruitPerTree, random)
			for i := range t.fruit {
				t.fruit[i].ID, t.fruit[i].Row = uint32(len(o.Fruit)+1), row
				o.Fruit = append(o.Fruit, t.fruit[i])
			}
			t.foliage = sync.OnceValue(func() foliage { return t.grow(random) })
			o.trees = append(o.trees, t)
		}
	}
	return o
}

// LengthM is the length of each row.
func (o *Orchard) LengthM() float64 { return float64(o.Trees) * TreeSpacingM }

// Sides lists both sides of every row, from left to right.
func (o *Orchard) Sides() []RowSide {
	var sides []RowSide
	for row := 1; row <= o.Rows; row++ {
		sides = append(sides, RowSide{row, Left}, RowSide{row, Right})
	}
	return sides
}

func rowY(row int) float64 { return float64(row-1) * RowSpacingM }
