package sizing

import (
	"cmp"
	"math"
	"slices"

	"bushel/schemas"
)

const (
	// cameraShapeFruit is the most calipered fruit that the cameras' shape of a distribution is worth.
	cameraShapeFruit = 150
	// priorFruit is the number of fruit that an assumed spread is worth beside a sample's own.
	priorFruit = 5
	// Masses of a fruit outside these are left out.
	leastG, greatestG = 0.01, 5000
	// mostFruit keeps sums finite.
	mostFruit = 1e12
)

// reading is a measurement and the variance of its error. Without a variance there is none.
type reading struct{ value, variance float64 }

func (r reading) taken() bool { return r.variance > 0 }

// visit is what a survey, or a day's calipers without one, measured, brought to one day.
type visit struct {
	day schemas.Day
	// The logarithms of the mean diameter, and of the mean mass.
	camera, caliper, weight reading
	// From fruit that was both calipered and weighed: the logarithm of its mass over the default relation's, and its
	// exponent less the default.
	density, slope reading
	// pooledG is the mean of all that was weighed, as it was weighed.
	pooledG reading
	shapes  []shape
}

// visits gives those that measured anything, oldest first, and the index of the one that the figures are of, or -1.
func (m model) visits(e Evidence) (visits []*visit, current int) {
	var last *visit
	var lastDay schemas.Day
	for _, s := range e.Surveys {
		if last, lastDay = m.visit(s, e.Southern), s.Day; last != nil {
			visits = append(visits, last)
		}
	}
	days := map[schemas.Day][]Sample{}
	for _, s := range e.Samples {
		if known(s.Day) {
			days[s.Day] = append(days[s.Day], s)
		}
	}
	standIn := last == nil
	for day, samples := range days {
		if v := m.visit(Survey{Day: day, Samples: samples}, e.Southern); v != nil {
			visits = append(visits, v)
			if standIn && day >= lastDay {
				last, lastDay = v, day
			}
		}
	}
	slices.SortStableFunc(visits, func(a, b *visit) int { return cmp.Compare(a.day, b.day) })
	return visits, slices.Index(visits, last)
}

// visit gives nil if the survey measured nothing.
func (m model) visit(s Survey, southern bool) *visit {
	v := &visit{day: s.Day}
	if len(s.Passes) == 0 {
		v.day = lastRecord(s)
	}
	shift := func(mm float64, day schemas.Day) float64 { return m.shift(mm, cmp.Or(day, s.Day), v.day, southern) }
	v.readPasses(s.Passes, shift)
	v.readCalipers(s.Samples, shift)
	v.readBalance(m, s, shift)
	if len(v.shapes) == 0 && !v.weight.taken() {
		return nil
	}
	return v
}

func lastRecord(s Survey) (day schemas.Day) {
	for _, sample := range s.Samples {
		day = max(day, cmp.Or(sample.Day, s.Day))
	}
	for _, weight := range s.Weights {
		day = max(day, cmp.Or(weight.Day, s.Day))
	}
	return day
}

// shifter gives the growth in the logarithm of a diameter from a day to the visit's.
type shifter func(mm float64, day schemas.Day) float64

func (v *visit) readCalipers(samples []Sample, shift shifter) {
	var d Distribution
	var all moments
	var shifted float64
	for _, s := range samples {
		diameters := slices.DeleteFunc(slices.Clone(s.DiametersMM), func(mm float64) bool { return !within(mm, leastMM, greatestMM) })
		var own moments
		for _, mm := range diameters {
			own.add(mm, 1)
		}
		if own.n == 0 {
			continue
		}
		grown := shift(own.mean(), s.Day)
		shifted += grown * own.n
		for _, mm := range diameters {
			mm *= math.Exp(grown)
			all.add(mm, 1)
			d.add(math.Floor(mm), math.Floor(mm)+1, 1)
		}
	}
	if all.n > 0 {
		v.caliper = reading{math.Log(all.mean()), all.relativeVariance()/all.n + square(choiceSigma) + square(shiftSigma*shifted/all.n)}
		v.shapes = append(v.shapes, shape{d, all.n})
	}
}

func (v *visit) readBalance(m model, s Survey, shift shifter) {
	var fruit, massG, grownG float64
	for _, w := range s.Weights {
		if n := float64(w.Fruit); within(n, 1, mostFruit) && within(w.MassG/n, leastG, greatestG) {
			fruit, massG = fruit+n, massG+w.MassG
			grownG += w.MassG * math.Exp(m.exponent*shift(m.diameter(w.MassG/n), w.Day))
		}
	}
	pairs := m.pairs(s.Samples)
	v.density, v.slope = pairs.density(), pairs.slope()
	if fruit == 0 {
		return
	}
	spread := square(fruitSigma)
	if len(v.shapes) > 0 {
		var sizes moments
		last := v.shapes[len(v.shapes)-1]
		scale := last.fruit / last.total()
		for i, share := range last.Distribution {
			sizes.add(float64(i)+0.5, share*scale)
		}
		spread = sizes.relativeVariance()
	}
	sampling := func(n float64) float64 {
		return (square(m.exponent)*spread+square(residualSigma))/n + square(m.exponent*choiceSigma)
	}
	grown := math.Log(grownG / massG)
	v.weight = reading{math.Log(grownG / fruit), sampling(fruit) + square(shiftSigma*grown)}
	v.pooledG = reading{(massG + pairs.massG) / (fruit + pairs.n), sampling(fruit+pairs.n) + square(grown)}
}

// logMM gives the logarithm of the mean diameter, roughly.
func (v *visit) logMM(m model) float64 {
	switch {
	case v.caliper.taken():
		return v.caliper.value
	case v.camera.taken():
		return v.camera.value
	}
	return math.Log(m.diameter(math.Exp(v.weight.value)))
}

// moments sums weighted values.
type moments struct{ n, sum, squares float64 }

func (m *moments) add(v, weight float64) {
	m.n, m.sum, m.squares = m.n+weight, m.sum+weight*v, m.squares+weight*v*v
}

func (m moments) mean() float64 { return m.sum / m.n }

func (m moments) variance() float64 { return max(m.squares/m.n-square(m.mean()), 0) }

// relativeVariance is of diameters over their mean. It leans on fruitSigma where they are few.
func (m moments) relativeVariance() float64 {
	return (m.n*m.variance()/square(m.mean()) + priorFruit*square(fruitSigma)) / (m.n - 1 + priorFruit)
}
