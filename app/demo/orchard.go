package demo

import (
	"fmt"
	"math"
	"strconv"

	"github.com/paulmach/orb"

	"bushel/eval/sim"
	"bushel/internal/orchard"
)

// panelM is the length of a hand-counted panel.
const panelM = 5.0

// UsualLayout is as large as two cores film and count in about a minute.
func UsualLayout() sim.Layout { return sim.Layout{Seed: 1, Rows: 4, Trees: 30} }

func plant(layout sim.Layout) (*sim.Orchard, error) {
	if layout.Rows < 1 || layout.Rows > 20 || layout.Trees < 4 || layout.Trees > 100 {
		return nil, fmt.Errorf("the demo takes 1 to 20 rows of 4 to 100 trees, not %d of %d", layout.Rows, layout.Trees)
	}
	return sim.NewOrchard(layout), nil
}

// blockOf names the block of a row: the first half of the rows are one, and the rest another.
func blockOf(trees *sim.Orchard, row int) (name, cultivar string) {
	if row <= (trees.Rows+1)/2 {
		return "Brook", "Gala"
	}
	return "Hilltop", "Fuji"
}

// mapOf draws the orchard as its grower would.
func mapOf(trees *sim.Orchard) *orchard.Orchard {
	at := func(alongM, rows float64) orb.Point {
		latitude, longitude := sim.Locate(sim.Vec{X: alongM, Y: (rows - 1) * sim.RowSpacingM})
		return orb.Point{longitude, latitude}
	}
	o, endM := &orchard.Orchard{Name: "Simulated orchard"}, trees.LengthM()
	for row := 1; row <= trees.Rows; row++ {
		if name, cultivar := blockOf(trees, row); row == 1 || name != o.Blocks[len(o.Blocks)-1].Name {
			o.Blocks = append(o.Blocks, orchard.Block{ID: name, Name: name, Cultivar: cultivar})
		}
		block, y := &o.Blocks[len(o.Blocks)-1], float64(row)
		left, right := y-float64(len(block.Rows))-0.5, y+0.5
		block.Outline = orb.MultiPolygon{{{at(0, left), at(0, right), at(endM, right), at(endM, left), at(0, left)}}}
		block.Rows = append(block.Rows, orchard.Row{Name: strconv.Itoa(row), Line: orb.LineString{at(0, y), at(endM, y)}, TreeSpacingM: sim.TreeSpacingM})
	}
	return o
}

// handCounts counts every fruit, hidden or not, on a panel of each row.
func handCounts(trees *sim.Orchard) (panels []orchard.Panel) {
	lengthM := min(panelM, trees.LengthM())
	for row := 1; row <= trees.Rows; row++ {
		fromM := math.Round((trees.LengthM() - lengthM) * []float64{0.15, 0.8, 0.45}[(trees.Rows-row)%3])
		panel := orchard.Panel{Row: strconv.Itoa(row), FromM: fromM, ToM: fromM + lengthM}
		panel.Block, _ = blockOf(trees, row)
		for _, fruit := range trees.Fruit {
			if fruit.Row == row && panel.FromM <= fruit.At.X && fruit.At.X < panel.ToM {
				panel.Fruit++
			}
		}
		panels = append(panels, panel)
	}
	return panels
}
