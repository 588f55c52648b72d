package estimate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Quantity is the fruit or the tonnes of a row or of some blocks, with its errors in a form that adds. The zero value is none.
type Quantity struct {
	Mean float64

	// visible is the fruit that is, or would be, visible. factor stands in for Mean over that while there is none.
	visible, factor float64
	terms           []term // in order of source
}

// source is a cause, the pool that measured its variance if any did, and the block whose factor it is.
type source struct {
	cause int
	pool  string
	block int
}

const noBlock = -1

func (a source) compare(b source) int {
	return cmp.Or(cmp.Compare(a.cause, b.cause), cmp.Compare(a.pool, b.pool), cmp.Compare(a.block, b.block))
}

// term is the error from one source: the variance of the part that is the quantity's own, and the standard deviation of
// the part that it shares with others.
type term struct {
	source
	own, shared, freedom float64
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
	for _, t := range other.terms {
		q.addTerm(t)
	}
}

func (q *Quantity) addTerm(t term) {
	if i, found := slices.BinarySearchFunc(q.terms, t, func(a, b term) int { return a.compare(b.source) }); found {
		sum := &q.terms[i]
		sum.own, sum.shared, sum.freedom = sum.own+t.own, sum.shared+t.shared, min(sum.freedom, t.freedom)
	} else if t.own > 0 || t.shared > 0 {
		q.terms = slices.Insert(q.terms, i, t)
	}
}

// Times multiplies by a mass or a ratio, whose relative standard deviations are the block's own and one that all blocks share.
func (q Quantity) Times(mass, ownSigma, sharedSigma float64) Quantity {
	q.Mean, q.terms = q.Mean*mass, slices.Clone(q.terms)
	for i := range q.terms {
		q.terms[i].own, q.terms[i].shared = q.terms[i].own*mass*mass, q.terms[i].shared*mass
	}
	q.addTerm(term{source{byMass, "", noBlock}, square(q.Mean * ownSigma), q.Mean * sharedSigma, math.Inf(1)})
	return q
}

// Interval gives the 95 % interval by Student's t, with Satterthwaite's degrees of freedom. Errors here are errors of
// proportion, so it is symmetric in the logarithm and never falls below zero.
func (q Quantity) Interval() (low, high float64) {
	var total, perFreedom, v float64
	for i, t := range q.terms {
		// The terms of one cause and pool rest on one measured variance.
		if v += t.own + square(t.shared); i == len(q.terms)-1 || q.terms[i+1].cause != t.cause || q.terms[i+1].pool != t.pool {
			total, perFreedom, v = total+v, perFreedom+v*v/t.freedom, 0
		}
	}
	if q.Mean == 0 || total == 0 {
		return q.Mean, q.Mean
	}
	const ample, widest = 1000, 3
	t := distuv.StudentsT{Sigma: 1, Nu: min(total*total/perFreedom, ample)}.Quantile(0.975)
	ratio := math.Exp(min(t*math.Sqrt(total)/q.Mean, widest))
	return q.Mean / ratio, q.Mean * ratio
}
