package sizing

import "math"

// pairs sums fruit that was both calipered and weighed. x is the logarithm of a diameter, and y that of its mass over
// the default relation's.
type pairs struct {
	n, massG, defaultG float64
	x, y               moments
	xy                 float64
}

func (m model) pairs(samples []Sample) (p pairs) {
	for _, s := range samples {
		if len(s.MassesG) != len(s.DiametersMM) {
			continue
		}
		for i, mm := range s.DiametersMM {
			if g := s.MassesG[i]; within(mm, leastMM, greatestMM) && within(g, leastG, greatestG) {
				expected := m.mass(mm)
				x, y := math.Log(mm), math.Log(g/expected)
				p.n, p.massG, p.defaultG, p.xy = p.n+1, p.massG+g, p.defaultG+expected, p.xy+x*y
				p.x.add(x, 1)
				p.y.add(y, 1)
			}
		}
	}
	return p
}

// density is a ratio of sums, since a mean of logarithms would understate the mass.
func (p pairs) density() reading {
	if p.n == 0 {
		return reading{}
	}
	return reading{math.Log(p.massG / p.defaultG), square(residualSigma)/p.n + square(densitySigma)}
}

// slope is by least squares.
func (p pairs) slope() reading {
	if p.n < 3 || p.x.variance() < 1e-6 {
		return reading{}
	}
	slope := (p.xy/p.n - p.x.mean()*p.y.mean()) / p.x.variance()
	residuals := p.n * max(p.y.variance()-square(slope)*p.x.variance(), 0)
	variance := (residuals + priorFruit*square(residualSigma)) / (p.n - 2 + priorFruit)
	return reading{min(max(slope, -1), 1), variance / (p.n * p.x.variance())}
}
