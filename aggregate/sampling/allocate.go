package sampling

import "bushel/aggregate/estimate"

// byUnits is the variance of a block's fruit with so many units filmed. Without any, it is known as other blocks are.
func (s *stratum) byUnits(units int) float64 {
	if units == 0 {
		return s.square() * (s.unitVariance + estimate.AssumedBlock)
	}
	return s.square() * s.unitVariance * (1/float64(units) - 1/float64(s.allUnits()))
}

// byPanels is the same for panels, of which some that are yet to be counted will be lost.
func (s *stratum) byPanels(panels int) float64 {
	const uncalibrated = 0.5 // of a panel
	return s.square() * s.panelVariance / max(float64(panels)-lostPanels*float64(panels-len(s.counted)), uncalibrated)
}

// square is the expected square of its fruit.
func (s *stratum) square() float64 { return s.fruit * s.fruit * (1 + s.fruitVariance) }

// expected is the half-width of the interval of some blocks' sum, as a share.
func expected(strata ...*stratum) float64 {
	var fruit, unknown, units, unitFreedom, panels, panelFreedom float64
	for _, s := range strata {
		fruit, unknown = fruit+s.fruit, unknown+s.fruit*s.fruit*s.fruitVariance
		units, unitFreedom = units+s.byUnits(s.units), unitFreedom+float64(max(s.units-1, 0))
		panels, panelFreedom = panels+s.byPanels(s.panels), panelFreedom+float64(max(s.panels-1, 0))
	}
	square := fruit*fruit + unknown
	return estimate.Expected(units/square, unitFreedom, panels/square, panelFreedom)
}

// grow adds the unit or the panel that takes most from the variance for its cost, which tends to Neyman's allocation.
// It reports whether there was one to add.
func grow(strata ...*stratum) bool {
	var best *int
	most := 0.0
	for _, s := range strata {
		if gain := s.byUnits(s.units) - s.byUnits(s.units+1); gain > most && s.units < s.allUnits() {
			best, most = &s.units, gain
		}
		if gain := (s.byPanels(s.panels) - s.byPanels(s.panels+1)) / panelCost; gain > most && s.panels < s.mostPanels {
			best, most = &s.panels, gain
		}
	}
	if best != nil {
		*best++
	}
	return best != nil
}

func reach(percent float64, strata ...*stratum) {
	for more := true; more && 100*expected(strata...) > percent; {
		more = grow(strata...)
	}
}

func (f *frame) allocate(wish Wish) {
	for _, s := range f.strata {
		s.units, s.panels = max(s.units, min(leastUnits, s.allUnits())), max(s.panels, min(leastPanels, s.mostPanels))
		if wish.BlockWithin > 0 {
			reach(wish.BlockWithin, s)
		}
	}
	reach(wish.Within, f.strata...)
}
