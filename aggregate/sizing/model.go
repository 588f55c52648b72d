package sizing

import (
	"math"
	"time"

	"bushel/schemas"
)

// Standard deviations of what the model takes to be wrong with its inputs and defaults. All but the exponent's are of
// logarithms, so 0.01 is 1 %. A greater one widens the interval, and lets other evidence count for more.
const (
	// The cameras' bias in diameter: in all blocks, in one block all season, and in one survey of it.
	sharedBiasSigma, blockBiasSigma, surveyBiasSigma = 0.025, 0.01, 0.01
	// passSigma is the least by which the true mean diameters of passes are taken to differ.
	passSigma = 0.015
	// fruitSigma is the spread of a block's diameters where too few were measured to show it.
	fruitSigma = 0.09
	// choiceSigma is the error in diameter of fruit that people chose, however many they took.
	choiceSigma = 0.007
	// The default relation's error in mass for another cultivar, and that of its exponent.
	relationSigma, exponentSigma = 0.04, 0.1
	// A fruit's mass about the relation, and the relation's own change from one day's sample to another's.
	residualSigma, densitySigma = 0.085, 0.01
	// The default curve's error in the growth of the last six weeks, and that growth's drift while as much is grown.
	vigourSigma, vigourDriftSigma = 0.035, 0.015
	// weatherSigma is what weather and thinning add to the diameter meanwhile.
	weatherSigma = 0.012
	// shiftSigma is the relative error of the few days' growth between a sample and its survey.
	shiftSigma = 0.4
	// A block's mean diameter at picking, before anything is known of it. It holds a projection over months in bounds.
	usualMM, usualSigma = 75, 0.1
)

// model is the defaults that were fitted to data; docs/sizes.md credits them.
type model struct {
	// A fruit of referenceMM has massG, and mass goes with diameter to the power of exponent.
	massG, exponent float64
	// The logarithm of diameter follows a Gompertz curve. It rises by vigour in the last six weeks before picking,
	// at a rate that falls by a factor of e in slowingDays.
	vigour, slowingDays float64
}

const (
	referenceMM = 70
	vigourDays  = 42
)

func defaults() model { return model{massG: 161, exponent: 2.83, vigour: 0.106, slowingDays: 60} }

func (m model) mass(mm float64) float64 { return m.massG * math.Pow(mm/referenceMM, m.exponent) }

func (m model) diameter(g float64) float64 { return referenceMM * math.Pow(g/m.massG, 1/m.exponent) }

// toGrow gives the growth that is left so many days before picking, as a multiple of the last six weeks'.
func (m model) toGrow(days float64) float64 {
	return math.Expm1(min(max(days, 0), 365)/m.slowingDays) / math.Expm1(vigourDays/m.slowingDays)
}

// shift gives the growth in the logarithm of diameter between two nearby days. It needs no picking date, so that
// setting one changes nothing that was measured: fruit grows as the curve does at its size, or at its time of year
// if that is slower.
func (m model) shift(mm float64, from, to schemas.Day, southern bool) float64 {
	if from == to || !known(from) || !known(to) {
		return 0
	}
	// Days until a late picking, from two months after one to ten months before the next.
	late := time.Date(2001, time.October, 10, 0, 0, 0, 0, time.UTC).YearDay()
	if southern {
		late -= 365 / 2
	}
	days := (late-from.Time().YearDay()+365+60)%365 - 60
	left := min(max(math.Log(usualMM/mm), 0), m.vigour*m.toGrow(float64(days)))
	asymptote := left + m.vigour/math.Expm1(vigourDays/m.slowingDays)
	return -asymptote * math.Expm1(-min(max(float64(to.Since(from)), -vigourDays), vigourDays)/m.slowingDays)
}

func known(day schemas.Day) bool { return !day.Time().IsZero() }
