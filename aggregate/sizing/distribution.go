package sizing

import (
	"math"
	"slices"

	"bushel/schemas"
)

const (
	// Diameters outside these are no apple's, and are left out.
	leastMM, greatestMM = 3, 200
	classMM             = 5
	// trace is a share too small to have a class of its own.
	trace = 1e-4
)

// Mean gives the mean diameter in millimetres, or 0 if it is unknown.
func (d Distribution) Mean() float64 { return d.meanOf(func(mm float64) float64 { return mm }) }

// Classes gives the shares in classes of 5 mm, from the smallest that has fruit to the largest. They add up to 1.
func (d Distribution) Classes() []schemas.SizeClass {
	var classes []schemas.SizeClass
	total := d.total()
	for from := 0.0; total > 0 && from < float64(len(d)); from += classMM {
		classes = append(classes, schemas.SizeClass{FromMM: from, ToMM: from + classMM, Share: d.between(from, from+classMM) / total})
	}
	for len(classes) > 1 && classes[0].Share < trace {
		classes[1].Share += classes[0].Share
		classes = classes[1:]
	}
	for last := len(classes) - 1; last > 0 && classes[last].Share < trace; last-- {
		classes[last-1].Share += classes[last].Share
		classes = classes[:last]
	}
	return classes
}

func (d Distribution) total() float64 { return d.between(0, float64(len(d))) }

// between sums the shares from one diameter to another, taking each millimetre's fruit as evenly spread over it.
func (d Distribution) between(fromMM, toMM float64) (sum float64) {
	for i := int(fromMM); i < len(d) && float64(i) < toMM; i++ {
		sum += d[i] * (min(toMM, float64(i+1)) - max(fromMM, float64(i)))
	}
	return sum
}

func (d Distribution) meanOf(f func(mm float64) float64) float64 {
	var sum, total float64
	for i, share := range d {
		if share > 0 {
			sum, total = sum+share*f(float64(i)+0.5), total+share
		}
	}
	if total == 0 {
		return 0
	}
	return sum / total
}

// add adds a share of fruit that is spread evenly between two diameters.
func (d *Distribution) add(fromMM, toMM, share float64) {
	fromMM, toMM = min(fromMM, greatestMM-1), min(toMM, greatestMM)
	if n := int(math.Ceil(toMM)); n > len(*d) {
		*d = append(*d, make(Distribution, n-len(*d))...)
	}
	density := share / (toMM - fromMM)
	for i := int(fromMM); fromMM < toMM; i++ {
		edge := float64(i + 1)
		if edge > toMM {
			edge = toMM
		}
		(*d)[i] += density * (edge - fromMM)
		fromMM = edge
	}
}

// mix adds another's fruit, with its diameters multiplied by scale and its shares by weight.
func (d *Distribution) mix(other Distribution, scale, weight float64) {
	for i, share := range other {
		if share > 0 {
			d.add(float64(i)*scale, float64(i+1)*scale, share*weight)
		}
	}
}

// normalised gives a copy whose shares add up to 1, or nil if it has no fruit.
func (d Distribution) normalised() Distribution {
	total := d.total()
	if total == 0 {
		return nil
	}
	d = slices.Clone(d)
	for i := range d {
		// Scaling by nearly 1 spills rounding errors into the next millimetre.
		if d[i] /= total; d[i] < 1e-12 {
			d[i] = 0
		}
	}
	return d
}

// shape is a distribution whose mean is yet to be settled, and the number of calipered fruit that it is worth.
type shape struct {
	Distribution
	fruit float64
}

// blend mixes shapes, each scaled to the mean that has the given logarithm. Without any it gives nil.
func blend(shapes []shape, logMM float64) Distribution {
	var d Distribution
	for _, s := range shapes {
		d.mix(s.Distribution, diameterMM(logMM)/s.Mean(), s.fruit/s.total())
	}
	return d.normalised()
}

// diameterMM undoes a logarithm, within what an apple can be.
func diameterMM(logMM float64) float64 { return min(max(math.Exp(logMM), leastMM), greatestMM) }

// within is false of NaN too.
func within(v, least, greatest float64) bool { return v >= least && v <= greatest }

func square(v float64) float64 { return v * v }
