package place

import (
	"cmp"
	"math"
	"slices"

	"bushel/schemas"
)

// The steps in which a fruit's offsets, in picture widths, and its depth are kept. A step down is 2.5 cm from 2.5 m.
const rightUnit, downUnit, depthUnit = 1.0 / 8192, 1.0 / 128, 1.0 / 100

// leastSize is 8 pixels of 8K, and sizeStep is a logarithm that takes it to a tenth of the picture.
const leastSize, sizeStep = 0.001, 0.036

// fruit is a visit to one fruit.
type fruit struct {
	sighting
	sizes
}

type sizes struct {
	// diameter is in steps of diameterUnit; 0 unless the fruit was well seen.
	diameter uint8
	// meanSize is a mean fruit's at its place, in steps of sizeStep from leastSize. It is 0 if unknown, and negative unless parallax gave it.
	meanSize int8
}

func (s sizes) triangulated() bool { return s.meanSize > 0 }

func (s sizes) meanWidths() float64 {
	return leastSize * math.Exp(sizeStep*math.Abs(float64(s.meanSize)))
}

// sighting is all of that but the sizes, in 12 bytes: an orchard may hold tens of millions.
type sighting struct {
	id     uint32
	timeMS int32
	right  int16
	down   int8
	// depth is a share of the nearest row's; 0 if unknown.
	depth uint8
}

func fruitOf(one *schemas.Fruit) fruit {
	steps := func(value float32, unit, least, most float64) float64 {
		if math.IsNaN(float64(value)) {
			return 0
		}
		return min(max(math.Round(float64(value)/unit), least), most)
	}
	var meanSize int8
	if one.MeanSize > 0 {
		if meanSize = int8(steps(float32(math.Log(float64(one.MeanSize)/leastSize)), sizeStep, 1, math.MaxInt8)); !one.Triangulated {
			meanSize = -meanSize
		}
	}
	return fruit{sighting{
		one.Id, int32(one.TimeMs), int16(widths(one.Right) / rightUnit),
		int8(steps(one.Down, downUnit, math.MinInt8, math.MaxInt8)), uint8(steps(one.Depth, depthUnit, 0, math.MaxUint8)),
	}, sizes{uint8(steps(one.Diameter, diameterUnit, 0, math.MaxUint8)), meanSize}}
}

// rightWidths is how far right of the camera the fruit is, in the picture's widths at the nearest row.
func (one sighting) rightWidths() float64 {
	return float64(one.right) * rightUnit * cmp.Or(float64(one.depth)*depthUnit, 1)
}

// fruitSet is a flight's fruit of one kind: on the trees, or on the ground.
type fruitSet struct {
	first []sighting // by id
	// sizes follow first. Within it, each would be padded to four bytes.
	sizes []sizes
	// again is the later visits to fruit that the tracker knew, or took for one it knew.
	again []fruit
	// behind is the fruit of the rows behind, which the flight does not count. Its visits are numbered after these.
	behind *fruitSet
}

func (c *fruitSet) find(id uint32) (i int, found bool) {
	if i = len(c.first); i == 0 || id > c.first[i-1].id {
		return i, false
	}
	return slices.BinarySearchFunc(c.first, id, func(other sighting, id uint32) int { return cmp.Compare(other.id, id) })
}

// put keeps a fruit's latest record if it belongs here, and otherwise takes back any earlier one.
func (c *fruitSet) put(one fruit, belongs bool) {
	switch i, found := c.find(one.id); {
	case found && belongs:
		c.first[i], c.sizes[i] = one.sighting, one.sizes
	case found:
		c.first, c.sizes = slices.Delete(c.first, i, i+1), slices.Delete(c.sizes, i, i+1)
	case belongs:
		c.first, c.sizes = slices.Insert(c.first, i, one.sighting), slices.Insert(c.sizes, i, one.sizes)
	}
}

// trim drops append's spare capacity.
func (c *fruitSet) trim() { c.first, c.sizes = slices.Clone(c.first), slices.Clone(c.sizes) }

// handOver moves the later visits to a fruit into the fruitSet that it has turned out to belong to.
func (c *fruitSet) handOver(id uint32, to *fruitSet) {
	if _, found := c.find(id); found {
		c.again = slices.DeleteFunc(c.again, func(one fruit) bool {
			if one.id == id {
				to.again = append(to.again, one)
			}
			return one.id == id
		})
	}
}

// visit returns a fruit by its place among the first visits, then the later ones, and then those behind.
func (c *fruitSet) visit(index uint32) fruit {
	if int(index) < len(c.first) {
		return fruit{c.first[index], c.sizes[index]}
	}
	if index >= c.visits() {
		return c.behind.visit(index - c.visits())
	}
	return c.again[int(index)-len(c.first)]
}

func (c *fruitSet) visits() uint32 { return uint32(len(c.first) + len(c.again)) }

// timeline is a fruitSet's visits in order of time.
type timeline struct {
	*fruitSet
	byTime []uint32
}

func (c *fruitSet) timeline() timeline {
	byTime := make([]uint32, c.visits())
	for i := range byTime {
		byTime[i] = uint32(i)
	}
	slices.SortFunc(byTime, func(a, b uint32) int { return cmp.Compare(c.visit(a).timeMS, c.visit(b).timeMS) })
	return timeline{c, byTime}
}

// firsts counts the first visits among some.
func (c *fruitSet) firsts(indices []uint32) (n int) {
	for _, index := range indices {
		if int(index) < len(c.first) {
			n++
		}
	}
	return n
}
