package estimate

import "math"

// crop is a model of visible fruit per metre of side: the orchard's mean, from which blocks, rows and metres each stray.
// What was not flown takes its row's mean as far as that is known, then its block's, then the orchard's.
type crop struct {
	metre, row, block variance
	// perM is the orchard's mean and sigma its relative error.
	perM, sigma float64
	blocks      []blockCrop
}

type blockCrop struct {
	Piece
	rowSquares float64 // the sum of its rows' squared flown lengths
	// weight is that of the block's own mean against the orchard's, and perM the result.
	weight, perM float64
}

func (r Row) flown() (all Piece) {
	for _, piece := range r.Flown {
		all = Piece{all.LengthM + piece.LengthM, all.Visible + piece.Visible}
	}
	return all
}

func (p Piece) density() float64 {
	if p.LengthM == 0 {
		return 0
	}
	return p.Visible / p.LengthM
}

func newCrop(blocks []Block) *crop {
	c := &crop{blocks: make([]blockCrop, len(blocks))}
	var all Piece
	for b, block := range blocks {
		for _, row := range block.Rows {
			flown, sums := row.flown(), &c.blocks[b]
			sums.LengthM, sums.Visible, sums.rowSquares = sums.LengthM+flown.LengthM, sums.Visible+flown.Visible, sums.rowSquares+square(flown.LengthM)
		}
		all = Piece{all.LengthM + c.blocks[b].LengthM, all.Visible + c.blocks[b].Visible}
	}
	c.perM = all.density()
	c.measureRows(blocks)
	var squares, flownBlocks float64
	for _, block := range c.blocks {
		if block.LengthM > 0 && c.perM > 0 {
			squares, flownBlocks = squares+square(block.density()/c.perM-1), flownBlocks+1
		}
	}
	c.block = measured(squares, flownBlocks-1, assumedBlock)
	for b := range c.blocks {
		block := &c.blocks[b]
		if block.LengthM > 0 {
			block.weight = weight(c.block.value, c.meanVariance(b))
			c.sigma += square(block.LengthM/all.LengthM) * (c.block.value + c.meanVariance(b))
		}
		block.perM = block.weight*block.density() + (1-block.weight)*c.perM
	}
	c.sigma = math.Sqrt(c.sigma)
	return c
}

// measureRows is an analysis of variance within and between rows, pooled over the blocks.
func (c *crop) measureRows(blocks []Block) {
	var within, withinFreedom, between, betweenFreedom, weightM, flownM, besideUnseenM float64
	for b, block := range blocks {
		mean := c.blocks[b].density()
		if mean == 0 {
			continue
		}
		for _, row := range block.Rows {
			if flown := row.flown(); flown.LengthM > 0 {
				for _, piece := range row.Flown {
					within += piece.LengthM * square((piece.density()-flown.density())/mean)
				}
				withinFreedom, betweenFreedom = withinFreedom+float64(len(row.Flown)-1), betweenFreedom+1
				flownM, besideUnseenM = flownM+flown.LengthM, besideUnseenM+flown.LengthM*row.Unseen
				between += flown.LengthM * square(flown.density()/mean-1)
			}
		}
		betweenFreedom, weightM = betweenFreedom-1, weightM+c.blocks[b].LengthM-c.blocks[b].rowSquares/c.blocks[b].LengthM
	}
	c.metre = measured(within, withinFreedom, assumedMetre)
	c.row = measured(max(between-betweenFreedom*c.metre.value, 0)/weightM*betweenFreedom, betweenFreedom, assumedRow)
	// Where neither side was flown, both err alike, which doubles the variance of a metre of side.
	c.metre.value *= 1 + besideUnseenM/max(flownM, 1)
}

// meanVariance is the relative variance of a flown block's own mean.
func (c *crop) meanVariance(b int) float64 {
	return c.row.value*c.blocks[b].rowSquares/square(c.blocks[b].LengthM) + c.metre.value/c.blocks[b].LengthM
}

// weight is the best for a measurement against the mean of its kind.
func weight(kindVariance, measurementVariance float64) float64 {
	if measurementVariance == 0 {
		return 1
	}
	return kindVariance / (kindVariance + measurementVariance)
}

// fill estimates the fruit that would be visible if the whole row were flown.
func (c *crop) fill(b int, row Row) (s sum) {
	block, flown, own := c.blocks[b], row.flown(), 0.0
	if flown.LengthM > 0 {
		own = weight(c.row.value, c.metre.value/flown.LengthM)
	}
	unflownM := max(row.SidesM-flown.LengthM, 0)
	s.visible = flown.Visible + unflownM*(own*flown.density()+(1-own)*block.perM)
	s.own[byRows] = square(block.perM) * (square(unflownM)*c.row.value*(1-own) + unflownM*c.metre.value)
	// What is measured between rows of which little was seen is as likely between patches, and then the part that was
	// flown says nothing of the rest. Its two sides cannot tell, since they are the same trees.
	s.own[byRows] += square(block.perM*unflownM) * own * c.row.value * row.Unseen
	borrowed, cause := unflownM*(1-own)*block.perM, byBlocks
	if block.LengthM > 0 {
		cause = byRows
	}
	s.inBlock[cause] = borrowed * math.Sqrt((1-block.weight)*c.block.value)
	s.inOrchard[cause] = borrowed * (1 - block.weight) * c.sigma
	return s
}
