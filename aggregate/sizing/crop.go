package sizing

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"bushel/schemas"
)

const (
	// Metric grades are classes of 5 mm between these, with one below and one above.
	firstGradeMM, lastGradeMM = 55, 90
	grades                    = (lastGradeMM-firstGradeMM)/classMM + 2
	boxG                      = 40 * 1000 * schemas.PoundKG
)

// countSizes are the US sizes, in fruit to a box. The last is no size: it only bounds the one before.
func countSizes() [16]float64 {
	return [...]float64{48, 56, 64, 72, 80, 88, 100, 113, 125, 138, 150, 163, 175, 198, 216, 234}
}

// Crop adds up the sizes of blocks. The zero value is empty.
type Crop struct {
	measured, picked Distribution
	// Until Packout divides them, the grades' shares and bounds are multiplied by their blocks' fruit.
	grades    [grades]schemas.Grade
	counts    [16]schemas.Grade
	undersize schemas.Grade
	// sizedTonnes is the part of tonnes that has sizes.
	tonnes, sizedTonnes float64
}

// Add adds a block. The tonnes of one without sizes are graded like the rest, so that the grades add up to the crop.
func (c *Crop) Add(r Result, fruit, tonnes, minSizeMM float64) {
	// A block with sizes and no crop still has shares.
	fruit, tonnes = orLeast(fruit, 1e-9), orLeast(tonnes, 0)
	c.measured.mix(r.Measured, 1, fruit)
	c.tonnes += tonnes
	if len(r.Picked) == 0 || len(r.MassesG) != len(r.Picked) {
		return
	}
	c.picked.mix(r.Picked, 1, fruit)
	c.sizedTonnes += tonnes
	masses := make(Distribution, len(r.Picked))
	for i, share := range r.Picked {
		masses[i] = share * r.MassesG[i]
	}
	masses = masses.normalised()
	add := func(g *schemas.Grade, fromMM, toMM float64) {
		g.FromMM, g.ToMM = g.FromMM+fruit*fromMM, g.ToMM+fruit*toMM
		g.Share, g.Tonnes = g.Share+fruit*r.Picked.between(fromMM, toMM), g.Tonnes+tonnes*masses.between(fromMM, toMM)
	}
	from := 0.0
	for i := range grades - 1 {
		to := float64(firstGradeMM + i*classMM)
		add(&c.grades[i], from, to)
		from = to
	}
	add(&c.grades[grades-1], from, greatestMM)
	// A fruit takes the count size that is nearest to the number of such fruit that fill a box.
	sizes, to := countSizes(), float64(greatestMM)
	for i := range len(sizes) - 1 {
		from := min(diameterOf(r.MassesG, 2*boxG/(sizes[i]+sizes[i+1])), to)
		add(&c.counts[i], from, to)
		to = from
	}
	add(&c.counts[len(sizes)-1], 0, to)
	add(&c.undersize, 0, min(orLeast(minSizeMM, 0), greatestMM))
}

func orLeast(v, least float64) float64 {
	if within(v, least, mostFruit) {
		return v
	}
	return least
}

// diameterOf inverts the masses of each millimetre, as a power law through the two nearest.
func diameterOf(massesG []float64, g float64) float64 {
	i, _ := slices.BinarySearch(massesG, g)
	i = min(max(i, 1), len(massesG)-1)
	if i == 0 || !(massesG[i] > massesG[i-1] && massesG[i-1] > 0) {
		return 0
	}
	mm := float64(i) + 0.5
	return mm * math.Pow(g/massesG[i], math.Log(mm/(mm-1))/math.Log(massesG[i]/massesG[i-1]))
}

// Measured gives the sizes of the blocks that have any, each counting by its fruit.
func (c *Crop) Measured() Distribution { return c.measured.normalised() }

// Packout gives the crop by size, or nil if no block had sizes. Grades begin with the smallest fruit, and count sizes
// with the largest. The grade and the count size of the largest fruit end where the fruit does.
func (c *Crop) Packout() *schemas.Packout {
	fruit := c.picked.total()
	if fruit == 0 {
		return nil
	}
	finish := func(g schemas.Grade) schemas.Grade {
		g.FromMM, g.ToMM, g.Share = math.Round(10*g.FromMM/fruit)/10, math.Round(10*g.ToMM/fruit)/10, min(g.Share/fruit, 1)
		if c.sizedTonnes > 0 {
			g.Tonnes = g.Tonnes / c.sizedTonnes * c.tonnes
		} else {
			g.Tonnes = g.Share * c.tonnes
		}
		return g
	}
	p := &schemas.Packout{DiameterMM: c.picked.Mean(), Undersize: finish(c.undersize)}
	p.Undersize.Name = fmt.Sprintf("under %g mm", p.Undersize.ToMM)
	for _, g := range c.grades {
		g = finish(g)
		g.Name = fmt.Sprintf("%g to %g mm", g.FromMM, g.ToMM)
		p.Grades = append(p.Grades, g)
	}
	for i, count := range countSizes() {
		g := finish(c.counts[i])
		g.Name = strconv.Itoa(int(count))
		p.Counts = append(p.Counts, g)
	}
	p.Grades[0].Name, p.Grades[grades-1].Name = fmt.Sprintf("under %d mm", firstGradeMM), fmt.Sprintf("%d mm and over", lastGradeMM)
	p.Counts[len(p.Counts)-1].Name = "smaller"
	for _, largest := range []*schemas.Grade{&p.Grades[grades-1], &p.Counts[0]} {
		largest.ToMM = max(largest.FromMM+classMM, float64(len(c.picked)))
	}
	return p
}
