// Package sim flies a virtual drone through a seeded, three-dimensional orchard whose every fruit is known.
// It gives the true boxes, the telemetry and the orchard's map without pixels; package film adds those.
// It tests the machinery. Its figures are no evidence of accuracy on real trees.
package sim

import (
	"cmp"
	"math/rand/v2"
	"sync"
)

// The planting, in metres.
const (
	RowSpacingM  = 4.5
	TreeSpacingM = 1.0
)

const (
	usualFruitPerTree              = 40
	usualDiameterMM, usualSpreadMM = 74.0, 10.0
)

// Side is a side of a row, looking from the row's start.
type Side string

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
	// WindfallsPerTree is the mean number of fruit on the ground beneath a tree.
	WindfallsPerTree int
	// The ground rises by these angles towards the rows' far ends, and towards the rows on the right.
	SlopeAlongDegrees, SlopeAcrossDegrees float64
	// TreeHeightM is the top of the tallest trees; 0 takes 2.45.
	TreeHeightM float64
	// LowestFruitM is the least height of a hanging fruit's centre; 0 takes 0.65, and lets clusters dangle below that.
	LowestFruitM float64
	// CanopyDepthM runs through a row, from the outermost fruit of one side to that of the other; 0 takes 1.1.
	CanopyDepthM float64
	// The fruit's diameters lie evenly within SpreadMM of DiameterMM. 0 takes 74 mm, and a spread in proportion to its 10 mm.
	DiameterMM, SpreadMM float64
}

// radiiM returns the least and the greatest radius of a fruit.
func (l Layout) radiiM() [2]float64 {
	meanMM := cmp.Or(l.DiameterMM, usualDiameterMM)
	spreadMM := cmp.Or(l.SpreadMM, usualSpreadMM*meanMM/usualDiameterMM)
	return [2]float64{(meanMM - spreadMM) / 2000, (meanMM + spreadMM) / 2000}
}

// Orchard is one block of straight rows. It is safe for concurrent use.
type Orchard struct {
	Layout
	// Fruit holds every fruit, seen or not, at its ID - 1. The windfalls come last.
	Fruit   []Fruit
	Terrain Terrain

	canopy canopy
	trees  []tree
}

// Fruit is a sphere on a tree, or on the ground beneath it.
type Fruit struct {
	ID uint32
	RowSide
	At      Vec
	RadiusM float64
	// Ripeness runs from 0 for yellow-green to 1 for red, and Light from 0 in deep shade to 1.
	Ripeness, Light float64
	Windfall        bool
}

func NewOrchard(layout Layout) *Orchard {
	if layout.FruitPerTree == 0 {
		layout.FruitPerTree = usualFruitPerTree
	}
	o := &Orchard{Layout: layout, Terrain: layout.terrain(), canopy: layout.canopy()}
	for row := 1; row <= layout.Rows; row++ {
		for place := range layout.Trees {
			if layout.GapEvery > 0 && (place+row)%layout.GapEvery == 0 {
				continue
			}
			// Each tree has its own stream, so that its leaves can wait until a camera comes near.
			random := rand.New(rand.NewPCG(layout.Seed, uint64(row)<<32|uint64(place)))
			t := o.newTree(row, place, random)
			t.fruit = o.number(t.bear(layout.FruitPerTree, random), row)
			t.foliage = sync.OnceValue(func() foliage { return t.grow(random) })
			o.trees = append(o.trees, t)
		}
	}
	// With a stream and numbers of their own, windfalls change nothing on the trees.
	random := rand.New(rand.NewPCG(layout.Seed, 0))
	for i := range o.trees {
		t := &o.trees[i]
		t.windfalls = o.number(t.drop(layout.WindfallsPerTree, random), t.row)
	}
	return o
}

// number gives a tree's fruit their row and identities, and lists them.
func (o *Orchard) number(fruit []Fruit, row int) []Fruit {
	for i := range fruit {
		fruit[i].ID, fruit[i].Row = uint32(len(o.Fruit)+1), row
		o.Fruit = append(o.Fruit, fruit[i])
	}
	return fruit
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
