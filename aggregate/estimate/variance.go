package estimate

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// The causes of error. Each one's standard deviation is measured with its own degrees of freedom.
const (
	byRows    = iota // rows and stretches that were not flown differ from those that were
	byBlocks         // and so do blocks
	byPanels         // panels differ from the rest of their block
	byFactors        // blocks without panels differ from those with
	causes
)

// variance is a relative variance, and how many degrees of freedom stand behind it.
type variance struct{ value, freedom float64 }

// measured divides a sum of squares by its freedom or, with too little of that, falls back on an assumed standard deviation.
func measured(squares, freedom, assumedSigma float64) variance {
	if freedom < minFreedom {
		return variance{assumedSigma * assumedSigma, math.Inf(1)}
	}
	return variance{squares / freedom, freedom}
}

// sum is the estimate for some rows, and its error by cause.
type sum struct {
	visible, mean float64
	// own holds variances, of errors that are independent from row to row.
	own [causes]float64
	// inBlock and inOrchard hold standard deviations, of errors that the rows of a block or of the orchard share.
	inBlock, inOrchard [causes]float64
	// pooled is the part of the mean that rests on other blocks' panels.
	pooled float64
}

func (s *sum) add(other sum) {
	s.visible, s.mean, s.pooled = s.visible+other.visible, s.mean+other.mean, s.pooled+other.pooled
	for cause := range causes {
		s.own[cause] += other.own[cause]
		s.inBlock[cause] += other.inBlock[cause]
		s.inOrchard[cause] += other.inOrchard[cause]
	}
}

// closed returns a block's sum in the form that adds to other blocks'.
func (s sum) closed() sum {
	for cause := range causes {
		s.own[cause], s.inBlock[cause] = s.own[cause]+square(s.inBlock[cause]), 0
	}
	return s
}

// fruit gives the interval by Student's t, with Satterthwaite's degrees of freedom. Errors here are errors of
// proportion, so it is symmetric in the logarithm and never falls below zero.
func (s sum) fruit(freedom [causes]float64, factor float64) Fruit {
	var total, perFreedom float64
	for cause, own := range s.closed().own {
		v := own + square(s.inOrchard[cause])
		total, perFreedom = total+v, perFreedom+v*v/freedom[cause]
	}
	if s.mean == 0 || total == 0 {
		return Fruit{s.mean, s.mean, s.mean, factor}
	}
	const ample, widest = 1000, 3
	t := distuv.StudentsT{Sigma: 1, Nu: min(total*total/perFreedom, ample)}.Quantile(0.975)
	ratio := math.Exp(min(t*math.Sqrt(total)/s.mean, widest))
	return Fruit{s.mean, s.mean / ratio, s.mean * ratio, s.mean / s.visible}
}

func square(x float64) float64 { return x * x }
