// Package estimate turns what the cameras saw into the fruit on the trees, with a 95 % interval.
//
// It fills in what was not flown (unflown.go), multiplies by the factor from hand counts (factor.go), and follows the
// error of both from rows to blocks (variance.go) and on to sums of blocks (quantity.go).
package estimate

import "math"

// Relative standard deviations that stand in where the data are too few to show them.
// They are assumptions, and err on the wide side.
const (
	// assumedMetre, assumedRow and assumedBlock are those of the crop of one metre of a side, of a row and of a block.
	assumedMetre, assumedRow, assumedBlock = 0.8, 0.25, 0.35
	// assumedPanel is that of one panel's factor within its block, and assumedFactor that of a block's within the orchard.
	assumedPanel, assumedFactor = 0.15, 0.15
	// assumedHidden is that of the factor when nothing was counted by hand.
	assumedHidden = 0.25
	// minFreedom is the fewest degrees of freedom for a measured one. With one, the interval is 13 of them wide.
	minFreedom = 2
)

// Block is the evidence about one block.
type Block struct {
	Rows   []Row
	Panels []Panel
}

// Row is the evidence about one row.
type Row struct {
	// SidesM is twice the length of its trees, without gaps.
	SidesM float64
	// Flown are the parts of its sides that were flown, cut to some tens of metres.
	Flown []Piece
	// Unseen is the share of its length that was flown on neither side.
	Unseen float64
}

// Piece is a length of one side, and its visible fruit.
type Piece struct{ LengthM, Visible float64 }

// Panel is a hand count beside the visible fruit of the same trees. Either may be 0.
type Panel struct{ LengthM, Fruit, Visible float64 }

// Result has the shape of the evidence.
type Result struct {
	Calibrated bool
	Blocks     []Quantity
	Rows       [][]Quantity
}

// Of estimates the fruit of blocks that were counted in one way, at one time. Errors are shared only by the quantities of
// one pool, and each block must have the same place in all their calls.
func Of(pool string, blocks []Block) Result {
	crop, factors := newCrop(blocks), newFactors(blocks)
	freedom := [causes]float64{crop.row.freedom, crop.block.freedom, factors.panel.freedom, factors.block.freedom, math.Inf(1)}
	result := Result{Calibrated: factors.calibrated}
	for b, block := range blocks {
		var all sum
		rows := make([]Quantity, len(block.Rows))
		for r, row := range block.Rows {
			one := factors.apply(b, row, crop.fill(b, row))
			rows[r] = one.quantity(pool, freedom, factors.of(b))
			all.add(one)
		}
		// Blocks that take the pooled factor err as the factors that it is made of do.
		all.inBlock[byPanels], all.inOrchard[byPanels] = 0, 0
		total := all.quantity(pool, freedom, factors.of(b))
		for other, sigma := range factors.sigmas(b) {
			total.addTerm(term{source{byPanels, pool, other}, 0, total.Mean * sigma, freedom[byPanels]})
		}
		result.Rows, result.Blocks = append(result.Rows, rows), append(result.Blocks, total)
	}
	return result
}
