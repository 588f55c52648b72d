package yield

import (
	"math"

	"bushel/aggregate/estimate"
	"bushel/schemas"
)

// crop holds the figures that add from rows to blocks to the orchard.
type crop struct {
	visible, windfalls, flownM, lengthM, areaHa float64
	// grams is the mass of all the fruit, and lengthGrams the mean mass weighted by length, for when there is none.
	grams, lengthGrams float64
	// trees and treeFruit are over the rows whose tree spacing is known.
	trees, treeFruit float64
}

func (c *crop) add(other crop) {
	*c = crop{
		c.visible + other.visible, c.windfalls + other.windfalls, c.flownM + other.flownM, c.lengthM + other.lengthM, c.areaHa + other.areaHa,
		c.grams + other.grams, c.lengthGrams + other.lengthGrams, c.trees + other.trees, c.treeFruit + other.treeFruit,
	}
}

// weigh turns the estimates into yields.
func (a *accounts) weigh(evidence []estimate.Block, result estimate.Result, harvest schemas.Harvest) {
	var all crop
	masses, allWeighed := a.massesG(), true
	for b, block := range evidence {
		massG, weighed := masses[b], masses[b] > 0
		if !weighed {
			massG, allWeighed = harvest.MassG, false
		}
		var sum crop
		sidesM := 0.0
		for _, row := range block.Rows {
			sidesM += row.SidesM
		}
		for r, row := range block.Rows {
			fruit := result.Rows[b][r]
			c := crop{lengthM: row.SidesM / 2, areaHa: a.ground.AreasHa[b] * row.SidesM / sidesM, grams: fruit.Mean * massG, lengthGrams: row.SidesM / 2 * massG}
			for _, piece := range row.Flown {
				c.visible, c.flownM = c.visible+piece.Visible, c.flownM+piece.LengthM
			}
			for _, s := range a.sides[len(a.rows)] {
				c.windfalls += float64(s.windfalls)
			}
			if spacingM := a.ground.Blocks[b].Rows[r].TreeSpacingM; spacingM > 0 {
				c.trees, c.treeFruit = c.lengthM/spacingM, fruit.Mean
			}
			a.rows = append(a.rows, c.yield(fruit, result.Calibrated, weighed, harvest))
			sum.add(c)
		}
		a.blocks = append(a.blocks, sum.yield(result.Blocks[b], result.Calibrated, weighed, harvest))
		all.add(sum)
	}
	a.orchard = all.yield(result.Orchard, result.Calibrated, allWeighed, harvest)
}

// massesG returns each block's weighed mean mass: from its own samples, or else from those of the whole orchard, or 0.
// Another block's would not do, since cultivars differ.
func (a *accounts) massesG() []float64 {
	whole := len(a.ground.Blocks)
	grams, fruit := make([]float64, whole+1), make([]float64, whole+1)
	for _, sample := range a.of.samples {
		b, err := a.ground.FindBlock(sample.Block)
		if sample.Block == "" {
			b = whole
		} else if err != nil {
			continue
		}
		grams[b], fruit[b] = grams[b]+1000*sample.MassKG, fruit[b]+float64(sample.Fruit)
	}
	masses := make([]float64, whole)
	for b := range masses {
		if masses[b] = grams[whole] / max(fruit[whole], 1); fruit[b] > 0 {
			masses[b] = grams[b] / fruit[b]
		}
	}
	return masses
}

func (c crop) yield(fruit estimate.Fruit, calibrated, weighed bool, harvest schemas.Harvest) schemas.Yield {
	massG := c.lengthGrams / c.lengthM
	if fruit.Mean > 0 {
		massG = c.grams / fruit.Mean
	}
	each := massG / 1e6 * (1 - harvest.Drop) // tonnes
	y := schemas.Yield{
		Visible: int(c.visible), Windfalls: int(c.windfalls),
		Coverage: round(min(c.flownM/(2*c.lengthM), 1), 4), Calibrated: calibrated, Factor: round(fruit.Factor, 3),
		Fruit: int(math.Round(fruit.Mean)), FruitLow: int(math.Round(fruit.Low)), FruitHigh: int(math.Round(fruit.High)),
		Tonnes: round(fruit.Mean*each, 4), TonnesLow: round(fruit.Low*each, 4), TonnesHigh: round(fruit.High*each, 4),
		TonnesPerHa: round(fruit.Mean*each/c.areaHa, 2), Bins: round(1000*fruit.Mean*each/harvest.BinKG, 2),
		MassG: round(massG, 1), Weighed: weighed, AreaHa: round(c.areaHa, 4), LengthM: round(c.lengthM, 1),
	}
	if c.trees > 0 {
		y.FruitPerTree = round(c.treeFruit/c.trees, 1)
	}
	return y
}
