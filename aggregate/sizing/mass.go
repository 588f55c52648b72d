package sizing

import (
	"math"
	"slices"
)

// fitRelation takes in the fruit that was both calipered and weighed. It reports whether that fruit, or a weight beside
// sizes in one of the visits that will be observed, replaces the default relation.
func (m model) fitRelation(f *filter, all, observed []*visit) (replaced bool) {
	replaced = slices.ContainsFunc(all, func(v *visit) bool { return v.density.taken() }) ||
		slices.ContainsFunc(observed, func(v *visit) bool { return v.weight.taken() && len(v.shapes) > 0 })
	if replaced {
		f.loosen(density, density, unknown, 0)
	}
	for _, v := range all {
		f.observe(vector{density: 1, exponent: v.logMM(m) - math.Log(referenceMM)}, v.density)
		f.observe(vector{exponent: 1}, v.slope)
	}
	return replaced
}

// logMass gives the logarithm of the mean mass as h times the state, plus an offset. It is linear about logMM.
func (m model) logMass(d Distribution, logMM float64) (h vector, offset float64) {
	// Large fruit adds more than small fruit takes away.
	spread := 1 + m.exponent*(m.exponent-1)/2*square(fruitSigma)
	if d != nil {
		spread = d.meanOf(m.mass) / m.mass(d.Mean())
	}
	return vector{size: m.exponent, density: 1, exponent: logMM - math.Log(referenceMM)}, math.Log(m.mass(1) * spread)
}

func (m model) observeWeight(f *filter, v *visit) {
	if v.weight.taken() {
		logMM := v.logMM(m)
		h, offset := m.logMass(blend(v.shapes, logMM), logMM)
		f.observe(h, reading{v.weight.value - offset, v.weight.variance})
	}
}

func (m model) setMass(r *Result, f *filter) {
	h, offset := m.logMass(r.Picked, math.Log(diameterMM(f.mean[size])))
	r.MassG = min(max(math.Exp(h.dot(f.mean)+offset), leastG), greatestG)
	r.OwnSigma, r.SharedSigma = math.Sqrt(f.own.form(h)+square(densitySigma)), math.Sqrt(f.shared.form(h))
}

// spreadMass gives each millimetre its mass, such that their mean is the block's.
func (m model) spreadMass(r *Result, f *filter) {
	if r.Picked == nil {
		return
	}
	m.exponent += min(max(f.mean[exponent], -1), 1)
	m.massG *= r.MassG / r.Picked.meanOf(m.mass)
	r.MassesG = make([]float64, len(r.Picked))
	for i := range r.MassesG {
		r.MassesG[i] = m.mass(float64(i) + 0.5)
	}
}
