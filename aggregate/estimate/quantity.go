package estimate

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Quantity is the fruit or the tonnes of a row or of some blocks, with its errors in a form that adds. The zero value is none.
type Quantity struct {
	Mean float64

	// visible is the fruit that is, or would be, visible. factor stands in for Mean over that while there is none.
	visible, factor float64
	// own holds variances, and shared the standard deviations of errors that all blocks have in common.
	own, shared [causes]float64
	// byFactorOf holds the standard deviation that comes of each block's factor, by the block's place.
	byFactorOf map[int]float64
	// perFreedom is one over each cause's degrees of freedom.
	perFreedom [causes]float64
}

// Factor is the fruit for each that is, or would be, visible.
func (q Quantity) Factor() float64 {
	if q.Mean == 0 {
		return cmp.Or(q.factor, 1)
	}
	return q.Mean / q.visible
}

// Add takes in another block's quantity. Call it on a sum that began as the zero value.
func (q *Quantity) Add(other Quantity) {
	q.Mean, q.visible, q.factor = q.Mean+other.Mean, q.visible+other.visible, other.factor
	for cause := range causes {
		q.own[cause], q.shared[cause] = q.own[cause]+other.own[cause], q.shared[cause]+other.shared[cause]
		// Measured variances have the freedom of the survey that knows them least well.
		q.perFreedom[cause] = max(q.perFreedom[cause], other.perFreedom[cause])
	}
	for block, sigma := range other.byFactorOf {
		if q.byFactorOf == nil {
			q.byFactorOf = map[int]float64{}
		}
		q.byFactorOf[block] += sigma
	}
}

// Times multiplies by a mass, whose relative standard deviations are the block's own and one that all blocks share.
func (q Quantity) Times(mass, ownSigma, sharedSigma float64) Quantity {
	q.Mean, q.byFactorOf = q.Mean*mass, maps.Clone(q.byFactorOf)
	for cause := range causes {
		q.own[cause], q.shared[cause] = q.own[cause]*mass*mass, q.shared[cause]*mass
	}
	for block := range q.byFactorOf {
		q.byFactorOf[block] *= mass
	}
	q.own[byMass], q.shared[byMass] = square(q.Mean*ownSigma), q.Mean*sharedSigma
	return q
}

// Interval gives the 95 % interval by Student's t, with Satterthwaite's degrees of freedom. Errors here are errors of
// proportion, so it is symmetric in the logarithm and never falls below zero.
func (q Quantity) Interval() (low, high float64) {
	for _, block := range slices.Sorted(maps.Keys(q.byFactorOf)) {
		q.own[byPanels] += square(q.byFactorOf[block])
	}
	var total, perFreedom float64
	for cause, own := range q.own {
		v := own + square(q.shared[cause])
		total, perFreedom = total+v, perFreedom+v*v*q.perFreedom[cause]
	}
	if q.Mean == 0 || total == 0 {
		return q.Mean, q.Mean
	}
	const ample, widest = 1000, 3
	t := distuv.StudentsT{Sigma: 1, Nu: min(total*total/perFreedom, ample)}.Quantile(0.975)
	ratio := math.Exp(min(t*math.Sqrt(total)/q.Mean, widest))
	return q.Mean / ratio, q.Mean * ratio
}
