package estimate

import (
	"math"
)

// The causes of error. Each one's standard deviation is measured with its own degrees of freedom.
const (
	byRows    = iota // rows and stretches that were not flown differ from those that were
	byBlocks         // and so do blocks
	byPanels         // panels differ from the rest of their block
	byFactors        // blocks without panels differ from those with
	byMass           // sizes are measured, and growth is foreseen, with error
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
}

func (s *sum) add(other sum) {
	s.visible, s.mean = s.visible+other.visible, s.mean+other.mean
	for cause := range causes {
		s.own[cause] += other.own[cause]
		s.inBlock[cause] += other.inBlock[cause]
		s.inOrchard[cause] += other.inOrchard[cause]
	}
}

func (s sum) quantity(pool string, freedom [causes]float64, factor float64) Quantity {
	q := Quantity{Mean: s.mean, visible: s.visible, factor: factor}
	for cause := range causes {
		from := source{cause, pool, noBlock}
		if cause == byFactors && math.IsInf(freedom[cause], 1) {
			from.pool = "" // what is assumed of hidden fruit is as wrong in one survey as in the next
		}
		q.addTerm(term{from, s.own[cause] + square(s.inBlock[cause]), s.inOrchard[cause], freedom[cause]})
	}
	return q
}

func square(x float64) float64 { return x * x }
