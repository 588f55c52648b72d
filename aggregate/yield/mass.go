package yield

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"bushel/aggregate/sizing"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// borrowedSigma is the relative standard deviation of the fruit's mass between like blocks. It is an assumption.
const borrowedSigma = 0.15

// mass is what a block's fruit weighs.
type mass struct {
	sizing.Result
	from schemas.MassSource
	// samples are those behind it.
	samples []schemas.SampleUse
}

// massOf takes a block's mass from a weighed sample, or else from the grower's setting, from its sizes, or by default.
func (l *Ledger) massOf(o *outlook, block int) (m mass) {
	b, name := &o.blocks[block], l.ground.Blocks[block].Name
	evidence := sizing.Evidence{Picking: b.harvest.PickingDate, Southern: l.ground.Southern()}
	add := func(s *survey, on day, passes []sizing.Pass, weights []joined[orchard.Weight], calipers []joined[orchard.SizeSample]) {
		one := sizing.Survey{Day: on.date(), Passes: passes}
		m.samples = nil
		// A sample of the whole orchard stands for blocks without their own. Another block's would not, since cultivars differ.
		for _, j := range orElse(weights, of(o.loose.weights, s, "")) {
			one.Weights = append(one.Weights, sizing.Weight{Day: j.day.date(), Fruit: j.record.Fruit, MassG: 1000 * j.record.MassKG})
			m.samples = append(m.samples, weightUse(j))
		}
		for _, j := range orElse(calipers, of(o.loose.calipers, s, "")) {
			one.Samples, m.samples = append(one.Samples, caliperSample(j)), append(m.samples, caliperUse(j))
		}
		evidence.Surveys = append(evidence.Surveys, one)
	}
	for _, v := range b.history {
		add(v.survey, v.last, v.sizes, v.weights, v.calipers)
	}
	borrowed := false
	if len(b.lenders) > 0 {
		lender := latestOf(b.lenders)
		add(lender.survey, lender.last, nil, of(o.loose.weights, lender.survey, name), of(o.loose.calipers, lender.survey, name))
		if borrowed = len(m.samples) == 0; borrowed {
			evidence.Surveys[0].Passes = lender.sizes
		}
	}
	for _, j := range o.loose.calipers {
		inTime := l.ground.Season(j.day.date()) == o.season && (o.next == 0 || j.day < o.next)
		if j.use.Block == name && inTime && evidence.Picking != "" && !slices.ContainsFunc(m.samples, func(use schemas.SampleUse) bool { return use.ID == j.use.ID }) {
			j.use.Unused = ""
			evidence.Samples, m.samples = append(evidence.Samples, caliperSample(j)), append(m.samples, caliperUse(j))
		}
	}
	m.Result = sizing.Of(evidence)
	var last sizing.Survey
	if n := len(evidence.Surveys); n > 0 {
		last = evidence.Surveys[n-1]
	}
	weighed := len(last.Weights) > 0 || slices.ContainsFunc(last.Samples, func(s sizing.Sample) bool { return len(s.MassesG) > 0 })
	// Without a picking date to grow it to, an earlier survey's mass says nothing of this one's.
	sized := m.MassG > 0 && (len(last.Passes)+len(last.Samples) > 0 || evidence.Picking != "")
	switch {
	case weighed && sized:
		m.from = schemas.MassWeighed
	case weighed:
		m.from, m.OwnSigma, m.SharedSigma = schemas.MassWeighed, 0, 0
	case b.harvest.MassSet:
		m.from, m.MassG, m.Weighed, m.OwnSigma, m.SharedSigma = schemas.MassSet, b.harvest.MassG, false, 0, 0
	case sized:
		m.from = schemas.MassDiameter
	default:
		m.from, m.Result = schemas.MassAssumed, sizing.Result{MassG: b.harvest.MassG}
	}
	if !sized {
		m.Measured, m.Picked = nil, nil
	}
	if borrowed {
		if m.Measured = nil; m.from == schemas.MassDiameter {
			m.OwnSigma = math.Hypot(m.OwnSigma, borrowedSigma)
		}
	}
	return m
}

// of returns those of some records that joined a survey and name a block.
func of[T any](records []joined[T], s *survey, block string) []joined[T] {
	return slices.DeleteFunc(slices.Clone(records), func(j joined[T]) bool { return j.survey != s || j.use.Block != block })
}

func orElse[T any](own, others []T) []T {
	if len(own) > 0 {
		return own
	}
	return others
}

func caliperSample(j joined[orchard.SizeSample]) sizing.Sample {
	return sizing.Sample{Day: j.day.date(), DiametersMM: j.record.DiametersMM, MassesG: j.record.MassesG}
}

func weightUse(j joined[orchard.Weight]) schemas.SampleUse {
	return schemas.SampleUse{RecordUse: j.use, Fruit: j.record.Fruit, MassG: round(j.record.MassG(), 1)}
}

func caliperUse(j joined[orchard.SizeSample]) schemas.SampleUse {
	n := len(j.record.DiametersMM)
	mean := func(values []float64) float64 { return round(floats.Sum(values)/float64(max(n, 1)), 1) }
	return schemas.SampleUse{RecordUse: j.use, Fruit: n, DiameterMM: mean(j.record.DiametersMM), MassG: mean(j.record.MassesG)}
}
