package sampling_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"bushel/aggregate/estimate"
	"bushel/aggregate/sampling"
	"bushel/eval/yieldtest"
	"bushel/internal/files/table"
	"bushel/internal/orchard"
	"bushel/internal/testkit"
	"bushel/schemas"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// groundOf lays out like blocks, each of so many rows of so many trees.
func groundOf(blocks, rows, trees int, treeM float64) *orchard.Ground {
	var fields []*yieldtest.Field
	for b := range blocks {
		fields = append(fields, &yieldtest.Field{Name: fmt.Sprint("B", b), Rows: rows, LengthM: float64(trees) * treeM, SpacingM: 4, OffsetM: float64(b * (4*rows + 20))})
	}
	o := yieldtest.Plan(fields...).Orchard
	for _, block := range o.Blocks {
		for r := range block.Rows {
			block.Rows[r].TreeSpacingM = treeM
		}
	}
	return orchard.NewGround(o)
}

// crop is the fruit of each tree of each row, and what each side of it shows.
type crop struct {
	*orchard.Ground
	*rand.Rand
	trees [][]float64
	shown [][2][]float64
}

func (c *crop) around(sigma float64) float64 { return math.Exp(sigma * c.NormFloat64()) }

// hide has leaves hide a share that differs by block, row, tree and side, and is greater on a heavy tree.
func (c *crop) hide() *crop {
	factors, mean := make([]float64, len(c.Blocks)), stat.Mean(slices.Concat(c.trees...), nil)
	for b := range factors {
		factors[b] = 1.8 * c.around(0.15)
	}
	c.shown = make([][2][]float64, len(c.trees))
	for r, trees := range c.trees {
		factor := factors[c.Rows[r].Block] * c.around(0.06)
		for _, fruit := range trees {
			seen := fruit / factor * c.around(0.15) / math.Pow(0.5+fruit/mean/2, 0.2)
			for side, share := range []float64{0.54, 0.46} {
				c.shown[r][side] = append(c.shown[r][side], seen*share*(0.8+0.4*c.Float64()))
			}
		}
	}
	return c
}

// law says how a crop varies: the standard deviations of the logarithm among rows and among patches, and a patch's size.
type law struct {
	name                  string
	rows, patches, patchM float64
}

// grow makes a crop by other laws than the planner's. Patches cross the rows, the crop slopes along them, every fourth
// row is a light polliniser, frost has struck a hollow, and trees are skewed, with some dead.
func (l law) grow(g *orchard.Ground, random *rand.Rand) *crop {
	c := &crop{Ground: g, Rand: random}
	for _, block := range g.Blocks {
		const waves = 6
		var wave [waves][3]float64
		for i := range wave {
			sin, cos := math.Sincos(2 * math.Pi * c.Float64())
			perM := math.Pi / l.patchM * c.around(0.4)
			wave[i] = [3]float64{perM * sin, perM * cos, 2 * math.Pi * c.Float64()}
		}
		lengthM, widthM := g.Rows[len(c.trees)].LengthM(), 4*float64(len(block.Rows))
		mean, slope, frostX, frostY := 100*c.around(0.3), 0.5*(c.Float64()-0.5), lengthM*c.Float64(), widthM*c.Float64()
		for r, row := range block.Rows {
			vigour, y, trees := mean*c.around(l.rows)*[]float64{0.8, 1, 1, 1}[r%4], 4*float64(r), []float64{}
			for x := row.TreeSpacingM / 2; x < lengthM; x += row.TreeSpacingM {
				patch := slope * x / lengthM
				for _, w := range wave {
					patch += l.patches * math.Sqrt(2.0/waves) * math.Sin(w[0]*x+w[1]*y+w[2])
				}
				fruit := vigour * math.Exp(patch) * (0.6 + 0.4*c.ExpFloat64())
				if math.Hypot((x-frostX)/lengthM, (y-frostY)/widthM) < 0.12 || c.Float64() < 0.03 {
					fruit *= 0.2
				}
				trees = append(trees, fruit)
			}
			c.trees = append(c.trees, trees)
		}
	}
	return c.hide()
}

// between adds up trees from one place to another, with parts of those at the ends.
func between(trees []float64, treeM, fromM, toM float64) (sum float64) {
	for i := max(int(fromM/treeM), 0); i < len(trees) && float64(i)*treeM < toM; i++ {
		sum += trees[i] * (min(float64(i+1), toM/treeM) - max(float64(i), fromM/treeM))
	}
	return sum
}

// follow films and counts what a design says. GPS moves each stretch along its row by 1.1 m, unless it is anchored at an
// end, and one panel in ten is lost. It gives the estimates and the truth of the whole, and then of each block.
func (c *crop) follow(t *testing.T, d *schemas.Design) (estimates []estimate.Quantity, truths []float64) {
	const pieceM = 25
	rows, shiftsM := make([]estimate.Row, len(c.Rows)), make([]float64, len(c.Rows))
	for r, row := range c.Rows {
		rows[r].SidesM, rows[r].Unseen, shiftsM[r] = 2*row.LengthM(), 1, 1.1*c.NormFloat64()
	}
	seen := func(r, side int, fromM, toM float64) float64 {
		return between(c.shown[r][side], c.Rows[r].TreeSpacingM, fromM+shiftsM[r], toM+shiftsM[r])
	}
	for _, s := range d.Stretches {
		r, err := c.FindStretch(s)
		must(t, err)
		lengthM := c.Rows[r].LengthM()
		if rows[r].Unseen -= (s.ToM - s.FromM) / lengthM; s.FromM == 0 || s.ToM > lengthM-0.1 {
			shiftsM[r] = 0.25 * c.NormFloat64()
		}
		stepM := lengthM / math.Ceil(lengthM/pieceM)
		for fromM := 0.0; fromM < lengthM; fromM += stepM {
			for side, from, to := 0, max(fromM, s.FromM), min(fromM+stepM, s.ToM); side < 2 && to > from+0.1; side++ {
				rows[r].Flown = append(rows[r].Flown, estimate.Piece{LengthM: to - from, Visible: seen(r, side, from, to)})
			}
		}
	}
	blocks, truths := make([]estimate.Block, len(c.Blocks)), make([]float64, 1+len(c.Blocks))
	for r, row := range c.Rows {
		fruit := between(c.trees[r], 1, 0, math.Inf(1))
		blocks[row.Block].Rows, truths[0], truths[1+row.Block] = append(blocks[row.Block].Rows, rows[r]), truths[0]+fruit, truths[1+row.Block]+fruit
	}
	for _, p := range d.Panels {
		r, err := c.FindStretch(p)
		must(t, err)
		if block := &blocks[c.Rows[r].Block]; c.Float64() > 0.1 {
			fruit := between(c.trees[r], 1, float64(p.FromTree-1), float64(p.ToTree)) * c.around(0.04)
			block.Panels = append(block.Panels, estimate.Panel{LengthM: p.ToM - p.FromM, Fruit: fruit, Visible: seen(r, 0, p.FromM, p.ToM) + seen(r, 1, p.FromM, p.ToM)})
		}
	}
	estimates = append([]estimate.Quantity{{}}, estimate.Of("", blocks).Blocks...)
	for _, block := range estimates[1:] {
		estimates[0].Add(block)
	}
	return estimates, truths
}

// trial follows a plan with each of many seeds, and judges the whole or, if the wish is about blocks, the first of those.
func trial(t *testing.T, name string, wish sampling.Wish, surveys int, next func(random *rand.Rand) *crop) {
	var within, held, bias float64
	var stated []float64
	var d *schemas.Design
	var promised float64
	for seed := range uint64(surveys) {
		c, level := next(rand.New(rand.NewPCG(seed, 9))), 0
		var err error
		wish.Seed = seed
		d, err = sampling.New(c.Ground, wish, nil)
		must(t, err)
		if promised = d.Expected; wish.BlockWithin > 0 {
			level, promised = 1, d.Blocks[0].Expected
		}
		estimates, truths := c.follow(t, d)
		got, truth := estimates[level], truths[level]
		low, high := got.Interval()
		if bias, stated = bias+100*(got.Mean/truth-1)/float64(surveys), append(stated, 100*(high/got.Mean-1)); 100*math.Abs(got.Mean/truth-1) <= promised {
			within += 100 / float64(surveys)
		}
		if low <= truth && truth <= high {
			held += 100 / float64(surveys)
		}
	}
	slices.Sort(stated)
	t.Logf("%-28s %3d stretches, %2d panels for %4.1f %%: reached %5.1f %%, interval held %5.1f %%, its median %4.1f %% and 9th decile %4.1f %%, bias %+.1f %%",
		name, len(d.Stretches), len(d.Panels), promised, within, held, stated[surveys/2], stated[surveys*9/10], bias)
	if within < 90 || held < 90 || math.Abs(bias) > promised/5 || stated[surveys/2] > 1.25*promised {
		t.Errorf("%s misses its precision", name)
	}
}

func TestFollowingAPlanReachesItsPrecisionInPatchyOrchards(t *testing.T) {
	const crops, surveys = 20, 400
	large, narrow, many := groundOf(4, 79, 210, 1.5), groundOf(1, 40, 300, 1.5), groundOf(16, 20, 100, 1)
	for _, c := range []struct {
		*orchard.Ground
		law
		wish sampling.Wish
	}{
		{large, law{"40 ha, even", 0.08, 0.1, 80}, sampling.Wish{Within: 10}},
		{large, law{"40 ha, rows differ", 0.28, 0.1, 80}, sampling.Wish{Within: 10}},
		{large, law{"40 ha, large patches", 0.1, 0.35, 100}, sampling.Wish{Within: 10}},
		{large, law{"40 ha, small patches", 0.15, 0.3, 25}, sampling.Wish{Within: 10}},
		{large, law{"40 ha, to 5 %", 0.15, 0.25, 50}, sampling.Wish{Within: 5}},
		{large, law{"40 ha, a block to 15 %", 0.15, 0.25, 50}, sampling.Wish{Within: 20, BlockWithin: 15}},
		{narrow, law{"long rows, small patches", 0.05, 0.35, 25}, sampling.Wish{Within: 12}},
		{many, law{"16 small blocks", 0.15, 0.25, 50}, sampling.Wish{Within: 10}},
	} {
		var grown []*crop
		for seed := range uint64(crops) {
			grown = append(grown, c.grow(c.Ground, rand.New(rand.NewPCG(seed, 1))))
		}
		trial(t, c.name, c.wish, surveys, func(random *rand.Rand) *crop {
			one := *grown[random.IntN(crops)]
			one.Rand = random
			return &one
		})
	}
}

// The files give no spacing that bushel can use, so the trees are set 6 m apart. Each is flown both ways of the grid.
func TestFollowingAPlanReachesItsPrecisionInRealOrchards(t *testing.T) {
	for _, name := range []string{"batchelor", "strickland"} {
		file, err := os.Open(testkit.Shared(t, "data/sizes/"+name+"-tree-yields.tsv"))
		must(t, err)
		defer file.Close()
		yields, size := map[[2]int]float64{}, [2]int{}
		for line, err := range table.Rows(file) {
			must(t, err)
			if row, err := strconv.Atoi(line.Text(0)); err == nil {
				column, _ := strconv.Atoi(line.Text(1))
				yields[[2]int{row, column}], _ = strconv.ParseFloat(strings.Replace(line.Text(2), "NA", "0", 1), 64)
				size = [2]int{max(size[0], row), max(size[1], column)}
			}
		}
		for across := range 2 {
			g, trees := groundOf(1, size[across], size[1-across], 6), make([][]float64, size[across])
			for r := range trees {
				trees[r] = make([]float64, size[1-across])
			}
			for at, yield := range yields {
				trees[at[across]-1][at[1-across]-1] = yield
			}
			for _, within := range []float64{10, 20} {
				trial(t, fmt.Sprintf("%s, %d rows of %d", name, len(trees), len(trees[0])), sampling.Wish{Within: within}, 400, func(random *rand.Rand) *crop {
					return (&crop{Ground: g, Rand: random, trees: trees}).hide()
				})
			}
		}
	}
}
