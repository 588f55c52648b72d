package sampling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"bushel/schemas"
)

// VariationOf measures how a block's units differ, among those of which most of a side was filmed.
func VariationOf(rows []schemas.RowYield) schemas.Variation {
	var densities []float64
	for _, row := range rows {
		n, cells := unitsIn(row.LengthM), len(row.Left.PerMetre)
		for i := range n {
			from, to := i*cells/n, (i+1)*cells/n
			var sum, flown float64
			for _, side := range [][]float64{row.Left.PerMetre[from:to], row.Right.PerMetre[from:to]} {
				for _, perMetre := range side {
					if perMetre != schemas.NotFlown {
						sum, flown = sum+perMetre, flown+1
					}
				}
			}
			if flown > 0 && flown >= FilmedShare*float64(to-from) {
				densities = append(densities, sum/flown)
			}
		}
	}
	v := schemas.Variation{Stretches: len(densities)}
	if len(densities) > 1 && slices.Max(densities) > 0 {
		mean, sigma := stat.MeanStdDev(densities, nil)
		v.CV = math.Round(1000*sigma/mean) / 1000
	}
	return v
}

// byBlock finds strata by the names in a survey.
func (f *frame) byBlock() func(name string) *stratum {
	strata := map[int]*stratum{}
	for _, s := range f.strata {
		strata[s.block] = s
	}
	return func(name string) *stratum {
		if b, err := f.FindBlock(name); err == nil {
			return strata[b]
		}
		return nil
	}
}

// weigh takes the blocks' crops and variances from a survey. Each variance is drawn towards the assumed one, so that a
// few stretches that agree by chance do not shrink the sample.
func (f *frame) weigh(survey *schemas.Forecast) {
	// A block that bore little may bear well this time.
	const leastShare = 0.2
	find, perM := f.byBlock(), map[*stratum]float64{}
	var fruit, standingM float64
	for _, block := range survey.Blocks {
		s := find(block.Name)
		if s == nil || block.Coverage <= 0 {
			continue
		}
		f.earlier, perM[s] = survey.Survey.Name, float64(block.Fruit)/s.standingM
		fruit, standingM = fruit+float64(block.Fruit), standingM+s.standingM
		if v := block.Variation; v.CV > 0 && v.Stretches > 1 {
			freedom := float64(v.Stretches - 1)
			s.unitVariance = blend(s.unitVariance, freedom*math.Pow(min(v.CV, 10), 2), freedom)
		}
	}
	squares, freedom := panelSquares(survey.Panels)
	for _, s := range f.strata {
		s.panelVariance = blend(s.panelVariance, squares, freedom)
		if own, flown := perM[s]; flown && fruit > 0 {
			s.fruit, s.fruitVariance = s.standingM*max(own*standingM/fruit, leastShare), 0
		}
	}
}

func blend(assumed, squares, freedom float64) float64 {
	return (assumedFreedom*assumed + squares) / (assumedFreedom + freedom)
}

// panelSquares sums the squared relative residuals of panels from their blocks' factors.
func panelSquares(panels []schemas.PanelUse) (squares, freedom float64) {
	type sums struct{ n, fruit, visible float64 }
	used := slices.DeleteFunc(slices.Clone(panels), func(p schemas.PanelUse) bool { return p.Unused != "" })
	blocks := map[string]sums{}
	for _, p := range used {
		b := blocks[p.Block]
		blocks[p.Block] = sums{b.n + 1, b.fruit + float64(p.Fruit), b.visible + float64(p.Visible)}
	}
	for _, p := range used {
		if b := blocks[p.Block]; b.fruit > 0 && b.visible > 0 {
			squares += math.Pow(b.n*(float64(p.Fruit)/b.fruit-float64(p.Visible)/b.visible), 2)
			freedom += 1 - 1/b.n
		}
	}
	return squares, freedom
}

// credit counts a survey's own passes and panels as part of the sample, and reports whether it has any.
func (f *frame) credit(survey *schemas.Forecast) bool {
	passes := map[int][]schemas.Pass{}
	for _, flight := range survey.Flights {
		for _, p := range flight.Passes {
			if row, err := f.FindRow(p.Block, p.Row); err == nil {
				passes[row] = append(passes[row], p)
			}
		}
	}
	for _, s := range f.strata {
		s.free = slices.DeleteFunc(s.free, func(unit span) bool {
			filmed := slices.ContainsFunc(passes[unit.row], func(p schemas.Pass) bool {
				return unit.overlapM(p.FromM, p.ToM) >= FilmedShare*(unit.toM-unit.fromM)
			})
			if filmed {
				s.filmed = append(s.filmed, unit)
			}
			return filmed
		})
		s.units = len(s.filmed)
	}
	find := f.byBlock()
	for _, p := range survey.Panels {
		if row, err := f.FindRow(p.Block, p.Row); err == nil && p.Unused == "" && p.Survey == survey.Survey.Name && find(p.Block) != nil {
			s := find(p.Block)
			s.counted, s.panels = append(s.counted, span{row, p.FromM, p.ToM}), s.panels+1
		}
	}
	f.extends = len(passes) > 0
	return f.extends
}
