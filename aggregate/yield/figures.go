package yield

import (
	"cmp"
	"math"

	"bushel/aggregate/estimate"
	"bushel/schemas"
)

// figures are those of a row, or a sum of rows or of blocks. The zero value is an empty sum.
type figures struct {
	fruit, tonnes                                                estimate.Quantity
	visible, windfalls, borrowed, bins, pickedBins, pickedTonnes float64
	flownM, lengthM, areaHa, missingHa                           float64
	// grams is the mass of all the fruit, and lengthGrams the mean mass weighted by length, for when there is none.
	grams, lengthGrams float64
	// trees, treeFruit and targetFruit are over the rows whose trees are known.
	trees, treeFruit, targetTrees, targetFruit float64
	date, pickingDate                          schemas.Day
	massFrom                                   schemas.MassSource
	// Of the parts that have a crop: whether there is any, and whether any is uncalibrated or not weighed.
	cropped, uncalibrated, unweighed bool
}

// add takes in everything but the quantities, which add only from block to block.
func (f *figures) add(o figures) {
	for sum, part := range map[*float64]float64{
		&f.visible: o.visible, &f.windfalls: o.windfalls, &f.borrowed: o.borrowed, &f.bins: o.bins, &f.pickedBins: o.pickedBins, &f.pickedTonnes: o.pickedTonnes,
		&f.flownM: o.flownM, &f.lengthM: o.lengthM, &f.areaHa: o.areaHa, &f.missingHa: o.missingHa, &f.grams: o.grams, &f.lengthGrams: o.lengthGrams,
		&f.trees: o.trees, &f.treeFruit: o.treeFruit, &f.targetTrees: o.targetTrees, &f.targetFruit: o.targetFruit,
	} {
		*sum += part
	}
	f.date, f.pickingDate = max(f.date, o.date), max(f.pickingDate, o.pickingDate)
	if o.cropped && f.cropped && o.massFrom != f.massFrom {
		f.massFrom = schemas.MassMixed
	} else if o.cropped || f.massFrom == "" {
		f.massFrom = o.massFrom
	}
	f.cropped, f.uncalibrated, f.unweighed = f.cropped || o.cropped, f.uncalibrated || o.uncalibrated, f.unweighed || o.unweighed
}

// rowFigures gives those of each of a block's rows.
func (l *Ledger) rowFigures(b *blockOutlook, block int) (all []figures) {
	rows, _ := l.rowsOf(block)
	blockM, m := 0.0, b.latest()
	for _, row := range rows {
		blockM += row.LengthM()
	}
	for r, row := range rows {
		f := figures{
			lengthM: row.LengthM(), areaHa: l.ground.AreasHa[block] * row.LengthM() / blockM, lengthGrams: row.LengthM() * b.mass.MassG,
			massFrom: b.mass.from, pickingDate: b.harvest.PickingDate, cropped: len(b.rows) > 0,
		}
		for i := 0; m != nil && i < 2; i++ {
			s := m.rows[r][i]
			f.visible, f.windfalls, f.flownM = f.visible+float64(s.visible), f.windfalls+float64(s.windfalls), f.flownM+s.flownM
			for _, c := range s.flown {
				f.date = max(f.date, m.survey.days[c.flight].date())
			}
		}
		if f.cropped {
			f.fruit, f.uncalibrated, f.unweighed = b.rows[r], !b.calibrated, !b.mass.Weighed
			f.tonnes = f.fruit.Times(b.mass.MassG/1e6*(1-b.harvest.Drop)*(1-row.Pollinisers), b.mass.OwnSigma, b.mass.SharedSigma)
			if f.grams, f.bins = f.fruit.Mean*b.mass.MassG, 1000*f.tonnes.Mean/b.harvest.BinKG; m == nil {
				f.borrowed = f.fruit.Mean
			}
			if row.TreeSpacingM > 0 {
				f.trees, f.treeFruit = f.lengthM/row.TreeSpacingM*row.Standing(), f.fruit.Mean
			}
			if b.harvest.TargetPerTree > 0 {
				f.targetTrees, f.targetFruit = f.trees, f.trees*b.harvest.TargetPerTree
			}
		} else if !l.ground.Blocks[block].NonBearing {
			f.missingHa = f.areaHa
		}
		all = append(all, f)
	}
	return all
}

// blockFigures adds up a block's rows.
func (l *Ledger) blockFigures(b *blockOutlook, block int) (f figures) {
	tonnes := 0.0
	for _, row := range l.rowFigures(b, block) {
		f.add(row)
		tonnes += row.tonnes.Mean
	}
	if f.fruit = b.fruit; f.fruit.Mean > 0 {
		f.tonnes = f.fruit.Times(tonnes/f.fruit.Mean, b.mass.OwnSigma, b.mass.SharedSigma)
	}
	return f
}

// yield rounds the figures for people.
func (f figures) yield() schemas.Yield {
	ratio := func(a, b float64, decimals int) float64 {
		if b < 1e-9 {
			return 0
		}
		return round(a/b, decimals)
	}
	whole := func(value float64) int { return int(math.Round(value)) }
	fruitLow, fruitHigh := f.fruit.Interval()
	tonnesLow, tonnesHigh := f.tonnes.Interval()
	return schemas.Yield{
		Date: f.date, Visible: int(f.visible), Windfalls: int(f.windfalls), Coverage: min(ratio(f.flownM, 2*f.lengthM, 4), 1),
		Calibrated: f.cropped && !f.uncalibrated, Factor: round(f.fruit.Factor(), 3),
		Fruit: whole(f.fruit.Mean), FruitLow: whole(fruitLow), FruitHigh: whole(fruitHigh), Borrowed: whole(f.borrowed), MissingHa: round(f.missingHa, 4),
		FruitPerTree: ratio(f.treeFruit, f.trees, 1), TargetPerTree: ratio(f.targetFruit, f.targetTrees, 1),
		Tonnes: round(f.tonnes.Mean, 4), TonnesLow: round(tonnesLow, 4), TonnesHigh: round(tonnesHigh, 4),
		TonnesPerHa: ratio(f.tonnes.Mean, f.areaHa-f.missingHa, 2), Bins: round(f.bins, 2),
		MassG: cmp.Or(ratio(f.grams, f.fruit.Mean, 1), ratio(f.lengthGrams, f.lengthM, 1)), MassFrom: cmp.Or(f.massFrom, schemas.MassAssumed),
		Weighed: f.cropped && !f.unweighed, AreaHa: round(f.areaHa, 4), LengthM: round(f.lengthM, 1),
		PickingDate: f.pickingDate, PickedBins: round(f.pickedBins, 2), PickedTonnes: round(f.pickedTonnes, 4),
	}
}
