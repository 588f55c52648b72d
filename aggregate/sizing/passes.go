package sizing

import "math"

// scaledPass is a pass with the mean of its diameters on the visit's day.
type scaledPass struct {
	counts              []float32
	sized, fruit        float64
	seenMM, logMM       float64
	scaleVariance, luck float64 // luck is the variance that comes of sizing only some fruit
}

// readPasses pools passes as a random-effects model does. Their means differ because the trees do, which belongs in the
// distribution, and because their scales are wrong, which does not.
func (v *visit) readPasses(all []Pass, shift shifter) {
	passes := make([]scaledPass, 0, len(all))
	for _, p := range all {
		counts := p.Counts[:min(len(p.Counts), greatestMM)]
		var sizes moments
		for i, n := range counts {
			if counted(i, n) {
				sizes.add(float64(i)+0.5, float64(n))
			}
		}
		if sizes.n == 0 || !within(p.ScaleSigma, 0, 1) {
			continue
		}
		if !within(p.Fruit, 1e-6, mostFruit) {
			p.Fruit = sizes.n
		}
		mm := sizes.mean()
		passes = append(passes, scaledPass{
			counts: counts, sized: sizes.n, fruit: p.Fruit, seenMM: mm, logMM: math.Log(mm) + shift(mm, p.Day),
			scaleVariance: square(p.ScaleSigma), luck: sizes.relativeVariance() / sizes.n,
		})
	}
	if len(passes) == 0 {
		return
	}
	likely, sure := heterogeneity(passes)
	weight := func(p scaledPass) float64 { return p.fruit / (likely + p.scaleVariance + p.luck) }
	var logs, means moments
	var variance, sized float64
	for _, p := range passes {
		w := weight(p)
		logs.add(p.logMM, w)
		means.add(math.Exp(p.logMM), w)
		variance, sized = variance+w*p.fruit, sized+p.sized
	}
	var d, counts Distribution
	for _, p := range passes {
		// The root keeps the variance that is not the scale's.
		kept := math.Sqrt((sure + p.luck) / (sure + p.luck + p.scaleVariance))
		counts = counts[:0]
		for i, n := range p.counts {
			if counts = append(counts, 0); counted(i, n) {
				counts[i] = float64(n)
			}
		}
		d.mix(counts, diameterMM(logs.mean()+kept*(p.logMM-logs.mean()))/p.seenMM, weight(p)/p.sized)
	}
	v.camera = reading{math.Log(means.mean()), variance/square(logs.n) + square(surveyBiasSigma)}
	v.shapes = append(v.shapes, shape{d, min(sized, cameraShapeFruit)})
}

func counted(mm int, n float32) bool { return mm >= leastMM && within(float64(n), 1e-6, mostFruit) }

// heterogeneity gives the variance of the passes' true means, after DerSimonian and Laird: the likely one, and one that
// the errors of scale cannot have made by chance.
func heterogeneity(passes []scaledPass) (likely, sure float64) {
	least := square(passSigma)
	if len(passes) < 2 {
		return least, least
	}
	var logs moments
	var squares float64
	for _, p := range passes {
		w := 1 / (least + p.scaleVariance + p.luck)
		logs.add(p.logMM, w)
		squares += w * w
	}
	freedom := float64(len(passes) - 1)
	excess, unit := logs.n*logs.variance()-freedom, logs.n-squares/logs.n
	return least + max(excess, 0)/unit, least + max(excess-2*math.Sqrt(2*freedom), 0)/unit
}
