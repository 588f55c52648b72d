package sizing

import (
	"math"

	"bushel/schemas"
)

const (
	// sharedPart is how much of the variance of growth and of the relation all blocks have in common.
	sharedPart = 0.5
	// surprise is the number of standard deviations past which calipers show that the cameras are unusually biased.
	surprise = 2
)

// Of gives a block's sizes and mass. It leaves out values that cannot be an apple's.
func Of(e Evidence) Result { return defaults().of(e) }

func (m model) of(e Evidence) (r Result) {
	visits, current := m.visits(e)
	if len(visits) == 0 {
		return r
	}
	if current >= 0 {
		r.Measured = m.measure(visits[:current+1])
	}
	from := current
	if from < 0 {
		from = len(visits) - 1
	}
	switch day := visits[from].day; {
	case known(e.Picking) && known(day) && e.Picking > day:
		m.project(&r, visits, from, e.Picking)
	case current >= 0:
		m.weigh(&r, visits, current)
	}
	return r
}

// measure gives the last visit's sizes. Earlier ones tell only of the cameras' bias.
func (m model) measure(visits []*visit) Distribution {
	f := m.prior()
	for _, v := range visits {
		f.forgetSize(v.logMM(m))
		f.observeSizes(v)
	}
	return blend(visits[len(visits)-1].shapes, f.mean[size])
}

// weigh gives the mass on the current visit's day. Other visits tell only of the cameras' bias and of the relation.
func (m model) weigh(r *Result, visits []*visit, current int) {
	f := m.prior()
	r.Weighed = m.fitRelation(&f, visits, visits[:current+1])
	for _, v := range visits[:current+1] {
		f.forgetSize(v.logMM(m))
		f.observeSizes(v)
		m.observeWeight(&f, v)
	}
	r.Picked = r.Measured
	m.setMass(r, &f)
	if pooled := visits[current].pooledG; pooled.taken() {
		r.MassG, r.Weighed, r.OwnSigma, r.SharedSigma = pooled.value, true, math.Sqrt(pooled.variance), 0
	}
	m.spreadMass(r, &f)
}

// project follows the block's growth through its visits, and on to picking. The distribution has the shape that
// the visit from and later ones show or, failing those, the last before.
func (m model) project(r *Result, visits []*visit, from int, picking schemas.Day) {
	f := m.prior()
	r.Weighed = m.fitRelation(&f, visits, visits)
	var shapes []shape
	left := math.Inf(1)
	for i, v := range visits {
		if !known(v.day) {
			continue
		}
		now := m.toGrow(float64(picking.Since(v.day)))
		if math.IsInf(left, 1) {
			f.forgetSize(v.logMM(m))
		} else {
			f.grow(left - now)
		}
		left = now
		f.observeSizes(v)
		m.observeWeight(&f, v)
		r.Weighed = r.Weighed || v.weight.taken()
		if i <= from && len(v.shapes) > 0 {
			shapes = nil
		}
		shapes = append(shapes, v.shapes...)
	}
	f.ripen(left)
	r.Picked = blend(shapes, f.mean[size])
	m.setMass(r, &f)
	m.spreadMass(r, &f)
}

func (m model) prior() (f filter) {
	f.mean[vigour] = m.vigour
	f.loosen(vigour, vigour, square(vigourSigma), sharedPart)
	f.loosen(bias, bias, square(sharedBiasSigma), 1)
	f.loosen(bias, bias, square(blockBiasSigma), 0)
	f.loosen(density, density, square(relationSigma), sharedPart)
	f.loosen(exponent, exponent, square(exponentSigma), sharedPart)
	return f
}

// forgetSize starts the size afresh, from a guess that counts for nothing.
func (f *filter) forgetSize(logMM float64) {
	f.correct(vector{size: 1}, vector{size: 1}, reading{logMM, unknown})
}

func (f *filter) observeSizes(v *visit) {
	if v.camera.taken() && v.caliper.taken() {
		expected := f.variance(vector{bias: 1}) + v.camera.variance + v.caliper.variance
		gap := v.camera.value - v.caliper.value - f.mean[bias]
		f.loosen(bias, bias, max(square(gap)-square(surprise)*expected, 0), 0)
	}
	f.observe(vector{size: 1, bias: 1}, v.camera)
	f.observe(vector{size: 1}, v.caliper)
}

// grow moves on by a multiple of the last six weeks' growth. Vigour drifts meanwhile, so late visits count for most.
func (f *filter) grow(by float64) {
	f.transform(vector{size: 1}, vector{vigour: 1}, by)
	drift := square(vigourDriftSigma) * by
	f.loosen(size, size, drift*by*by/3+square(weatherSigma)*by, sharedPart)
	f.loosen(size, vigour, drift*by/2, sharedPart)
	f.loosen(vigour, vigour, drift, sharedPart)
}

// ripen grows until picking. The less sure that growth is, the more it leans towards the usual size. Fruit never shrinks.
func (f *filter) ripen(by float64) {
	before := f.mean[size]
	growth := filter{own: f.own, shared: f.shared}
	growth.correct(vector{size: 1}, vector{size: 1}, reading{})
	growth.grow(by)
	doubt := growth.variance(vector{size: 1})
	f.grow(by)
	f.correct(vector{size: 1}, vector{size: doubt / (doubt + square(usualSigma))}, reading{math.Log(usualMM), square(usualSigma)})
	f.mean[size] = max(f.mean[size], before)
}
