package estimate

import "math"

// factors turn visible fruit into fruit. A block's factor is the sum of its hand counts over the sum of the visible fruit
// in the same panels. A block takes the factor of all the panels if it has none, or if either of its sums is 0.
type factors struct {
	calibrated bool
	pooled     float64
	// blocks and all are sums over panels, and counts their number in each block.
	blocks []Panel
	all    Panel
	counts []float64
	// panel is the variance of one panel's factor, and block that of a block's.
	panel, block variance
	// meanLengthM is a panel's. shareSquares and pooledVariance say how well the pooled factor is known.
	meanLengthM, shareSquares, pooledVariance float64
}

func (p Panel) plus(q Panel) Panel {
	return Panel{p.LengthM + q.LengthM, p.Fruit + q.Fruit, p.Visible + q.Visible}
}

func newFactors(blocks []Block) *factors {
	f := &factors{pooled: 1, blocks: make([]Panel, len(blocks)), counts: make([]float64, len(blocks))}
	var squares, allPanels, panels, panelled float64
	for b, block := range blocks {
		var total Panel
		for _, panel := range block.Panels {
			total = total.plus(panel)
		}
		n := float64(len(block.Panels))
		if f.all, allPanels = f.all.plus(total), allPanels+n; total.Fruit == 0 || total.Visible == 0 {
			continue
		}
		f.blocks[b], f.counts[b], panels, panelled = total, n, panels+n, panelled+1
		for _, panel := range block.Panels {
			squares += square((panel.Fruit - f.of(b)*panel.Visible) / (total.Fruit / n))
		}
	}
	f.panel, f.block = measured(squares, panels-panelled, assumedPanel), measured(0, 0, assumedHidden)
	if f.calibrated = panels > 0; !f.calibrated {
		return f
	}
	f.pooled, f.meanLengthM, squares = f.all.Fruit/f.all.Visible, f.all.LengthM/allPanels, 0
	for b := range blocks {
		squares += square(f.of(b)/f.pooled - 1)
		f.shareSquares, f.pooledVariance = f.shareSquares+square(f.share(b)), f.pooledVariance+square(f.share(b)*f.sigmaOf(b))
	}
	f.block = measured(squares, panelled-1, assumedFactor)
	return f
}

func (f *factors) of(b int) float64 {
	if f.counts[b] == 0 {
		return f.pooled
	}
	return f.blocks[b].Fruit / f.blocks[b].Visible
}

// share is a block's weight in the pooled factor.
func (f *factors) share(b int) float64 {
	if f.counts[b] == 0 {
		return 0
	}
	return f.blocks[b].Visible / f.all.Visible
}

// sigmaOf is the relative error of a block's own factor.
func (f *factors) sigmaOf(b int) float64 { return math.Sqrt(f.panel.value / max(f.counts[b], 1)) }

// sigmas gives the relative error of a block's factor that comes of each block's panels.
func (f *factors) sigmas(b int) map[int]float64 {
	if f.counts[b] > 0 {
		return map[int]float64{b: f.sigmaOf(b)}
	}
	sigmas := map[int]float64{}
	for other := range f.counts {
		if f.counts[other] > 0 {
			sigmas[other] = f.share(other) * f.sigmaOf(other)
		}
	}
	return sigmas
}

// apply turns a row's visible fruit into fruit.
func (f *factors) apply(b int, row Row, s sum) sum {
	factor := f.of(b)
	s.mean = factor * s.visible
	for cause := range causes {
		s.own[cause], s.inBlock[cause], s.inOrchard[cause] = s.own[cause]*factor*factor, s.inBlock[cause]*factor, s.inOrchard[cause]*factor
	}
	switch {
	case !f.calibrated:
		s.inOrchard[byFactors] = s.mean * math.Sqrt(f.block.value)
		return s
	case f.counts[b] > 0:
		s.inBlock[byPanels] = s.mean * f.sigmaOf(b)
	default:
		s.inBlock[byFactors] = s.mean * math.Sqrt(f.block.value)
		s.inOrchard[byFactors] = s.mean * math.Sqrt(f.block.value*f.shareSquares)
		s.inOrchard[byPanels] = s.mean * math.Sqrt(f.pooledVariance)
	}
	// The row's own factor strays from its block's, as a mean over so many panels would.
	s.own[byPanels] = square(s.mean) * f.panel.value * min(f.meanLengthM/(row.SidesM/2), 1)
	return s
}
