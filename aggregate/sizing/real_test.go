package sizing

import (
	"encoding/csv"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"bushel/internal/testkit"
	"bushel/schemas"
)

func table(t *testing.T, name string, comma rune) [][]string {
	t.Helper()
	file, err := os.Open(testkit.Shared(t, "data/sizes/"+name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	r := csv.NewReader(file)
	r.Comma = comma
	rows, err := r.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// number gives 0 for a value that is missing.
func number(text string) float64 {
	v, _ := strconv.ParseFloat(text, 64)
	return v
}

func storyTrees(t *testing.T) map[int]Sample {
	trees := map[int]Sample{}
	for _, row := range table(t, "story-diameter-mass.csv", ';')[1:] {
		if tree, mm, g := int(number(row[0])), number(row[3]), number(row[5]); mm > 0 && g > 0 {
			trees[tree] = Sample{day(0), append(trees[tree].DiametersMM, mm), append(trees[tree].MassesG, g)}
		}
	}
	if len(trees) != 12 {
		t.Fatalf("%d trees", len(trees))
	}
	return trees
}

// fitMass fits the relation to all trees but one.
func fitMass(trees map[int]Sample, without int) model {
	var mm, x, y []float64
	var massG, fittedG float64
	for tree, s := range trees {
		for i := range s.DiametersMM {
			if tree != without {
				mm, x, y = append(mm, s.DiametersMM[i]), append(x, math.Log(s.DiametersMM[i])), append(y, math.Log(s.MassesG[i]))
				massG += s.MassesG[i]
			}
		}
	}
	m := defaults()
	_, m.exponent = stat.LinearRegression(x, y, nil, false)
	for _, d := range mm {
		fittedG += m.mass(d)
	}
	m.massG *= massG / fittedG
	return m
}

// heavyTree is a tenth heavier than tree 5, whose diameters are all but the same, so no relation can suit both.
const heavyTree = 3

func TestStoryTreesLeftOutOfTheFit(t *testing.T) {
	trees := storyTrees(t)
	for _, tree := range slices.Sorted(maps.Keys(trees)) {
		s := trees[tree]
		e := Evidence{Samples: []Sample{{Day: s.Day, DiametersMM: s.DiametersMM}}}
		truth := stat.Mean(s.MassesG, nil)
		miss := fitMass(trees, tree).of(e).MassG/truth - 1
		t.Logf("tree %2d: %+.1f %%", tree, 100*miss)
		if tree != heavyTree {
			near(t, "the error of tree "+strconv.Itoa(tree), miss, 0, 0.04)
			continue
		}
		near(t, "the heavy tree's error", miss, -0.10, 0.01)
		e.Samples = []Sample{{s.Day, s.DiametersMM[:20], s.MassesG[:20]}, {Day: s.Day, DiametersMM: s.DiametersMM[20:]}}
		miss = fitMass(trees, tree).of(e).MassG/truth - 1
		t.Logf("tree %2d with its first 20 fruit weighed: %+.1f %%", tree, 100*miss)
		near(t, "the heavy tree's error with 20 fruit weighed", miss, 0, 0.04)
	}
}

// series is tagged fruit: for each number of days before the last measurement, the diameters by tag.
type series map[int]map[string]float64

func (s series) add(days int, tag string, mm float64) {
	if s[days] == nil {
		s[days] = map[string]float64{}
	}
	if mm > 0 {
		s[days][tag] = mm
	}
}

func fuji(t *testing.T) series {
	rows, s := table(t, "fuji-growth.csv", ','), series{}
	date := func(column int) schemas.Day {
		d, err := time.Parse("02/01/2006", rows[0][column])
		if err != nil {
			t.Fatal(err)
		}
		return schemas.DayOf(d)
	}
	for _, row := range rows[1:] {
		for i := 2; i < len(row) && row[0] != "TB"; i++ { // TB is a tennis ball
			s.add(date(len(row)-1).Since(date(i)), row[0], number(row[i]))
		}
	}
	return s
}

func byers(t *testing.T) series {
	s := series{}
	for _, row := range table(t, "byers-growth.tsv", '\t')[1:] {
		s.add(14*(6-int(number(row[4]))), row[3], number(row[5])*schemas.InchMM)
	}
	return s
}

// fitGrowth fits the curve by least squares to each fruit's growth until the last measurement.
func fitGrowth(s series) (best model) {
	least := math.Inf(1)
	for m := (model{massG: defaults().massG, exponent: defaults().exponent, slowingDays: 20}); m.slowingDays <= 200; m.slowingDays++ {
		var x, y []float64
		for days, fruit := range s {
			for tag, mm := range fruit {
				if final := s[0][tag]; final > 0 {
					x, y = append(x, m.toGrow(float64(days))), append(y, math.Log(final/mm))
				}
			}
		}
		_, m.vigour = stat.LinearRegression(x, y, nil, true)
		if unexplained := 1 - stat.RSquared(x, y, nil, 0, m.vigour); unexplained < least {
			least, best = unexplained, m
		}
	}
	return best
}

// miss gives the error of the final mean diameter, from the measurements of six weeks to so many days before it.
func (s series) miss(m model, earliest int) float64 {
	e := Evidence{Picking: day(0)}
	for days, fruit := range s {
		if days >= 42 && days <= earliest {
			e.Samples = append(e.Samples, Sample{Day: day(-days), DiametersMM: slices.Collect(maps.Values(fruit))})
		}
	}
	return m.of(e).Picked.Mean() - stat.Mean(slices.Collect(maps.Values(s[0])), nil)
}

func TestFinalDiameterFromSixWeeksBefore(t *testing.T) {
	f, b := fuji(t), byers(t)
	for _, c := range []struct {
		name  string
		fruit series
		curve model
	}{
		{"Fuji by Byers's curve", f, fitGrowth(b)},
		{"Byers by Fuji's curve", b, fitGrowth(f)},
		{"Fuji by the default", f, defaults()},
		{"Byers by the default", b, defaults()},
	} {
		miss := c.fruit.miss(c.curve, 365)
		t.Logf("%s (%.3f, %g days): %+.1f mm; from the latest day alone, %+.1f mm", c.name, c.curve.vigour, c.curve.slowingDays, miss, c.fruit.miss(c.curve, 43))
		near(t, c.name, miss, 0, 3)
	}
}

func TestDefaultsAreTheFits(t *testing.T) {
	mass, growth, m := fitMass(storyTrees(t), 0), fitGrowth(fuji(t)), defaults()
	near(t, "mass", m.massG, mass.massG, 0.5)
	near(t, "exponent", m.exponent, mass.exponent, 0.005)
	near(t, "vigour", m.vigour, growth.vigour, 0.001)
	near(t, "slowing", m.slowingDays, growth.slowingDays, 0.5)
}
