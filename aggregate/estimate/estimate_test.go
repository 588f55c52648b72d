package estimate

import (
	"math"
	"math/rand/v2"
	"testing"
)

// world says how orchards are made up. None of its laws are the estimate's own: crops are lognormal, neighbouring trees
// and rows bear alike, one side shows more than the other, and a panel is found only to within a tree or so.
type world struct {
	name           string
	blocks, panels int
	// flown is the share of rows that is flown, and panelled the share of blocks with panels.
	flown, panelled float64
}

// truth is an orchard's fruit, its first block's, and its first row's.
type truth [3]float64

func (w world) orchard(random *rand.Rand) (blocks []Block, fruit truth) {
	const pieceTrees, panelTrees = 25, 5
	around := func(sigma float64) float64 { return math.Exp(sigma * random.NormFloat64()) }
	rowSpread, treeSpread, hiddenSpread := 0.05+0.2*random.Float64(), 0.15+0.3*random.Float64(), 0.05+0.2*random.Float64()
	for b := range w.blocks {
		var block Block
		var trees, seen [][]float64 // of the rows that were flown
		perTree, hidden, rows, length, vigour := 80*around(0.25), 1.6*around(0.12), 12+random.IntN(20), pieceTrees*(2+random.IntN(4)), 0.0
		for r := range rows {
			vigour = 0.3*vigour + rowSpread*random.NormFloat64()
			row, onTrees, shown, local := Row{SidesM: 2 * float64(length)}, make([]float64, length), make([]float64, length), 0.0
			for i := range onTrees {
				local = 0.6*local + 0.8*treeSpread*random.NormFloat64()
				onTrees[i] = perTree * math.Exp(vigour+local)
				shown[i] = onTrees[i] / hidden * around(hiddenSpread)
				for level, in := range [3]bool{true, b == 0, b == 0 && r == 0} {
					if in {
						fruit[level] += onTrees[i]
					}
				}
			}
			if random.Float64() < w.flown || r == rows-1 {
				for _, share := range []float64{0.53, 0.47} {
					for from := 0; from < length; from += pieceTrees {
						row.Flown = append(row.Flown, Piece{pieceTrees, share * around(0.04) * total(shown[from:from+pieceTrees])})
					}
				}
				trees, seen = append(trees, onTrees), append(seen, shown)
			}
			block.Rows = append(block.Rows, row)
		}
		for n := 0; n < w.panels && float64(w.blocks-1-b) < w.panelled*float64(w.blocks); n++ {
			r, from := random.IntN(len(trees)), 1+random.IntN(length-panelTrees-1)
			block.Panels = append(block.Panels, Panel{panelTrees, around(0.03) * total(trees[r][from:][:panelTrees]), total(seen[r][from+random.IntN(3)-1:][:panelTrees])})
		}
		blocks = append(blocks, block)
	}
	return blocks, fruit
}

func total(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum
}

func (r Result) orchard() (all Quantity) {
	for _, block := range r.Blocks {
		all.Add(block)
	}
	return all
}

func TestTheIntervalHoldsTheTruth95TimesIn100(t *testing.T) {
	const orchards = 1000
	for _, w := range []world{
		{"one block, all flown", 1, 4, 1, 1},
		{"one block, three quarters flown", 1, 4, 0.75, 1},
		{"one block, a quarter flown, many panels", 1, 20, 0.25, 1},
		{"four blocks, half flown", 4, 3, 0.5, 1},
		{"six blocks, three without panels", 6, 4, 0.75, 0.5},
	} {
		random, held := rand.New(rand.NewPCG(5, 0)), truth{}
		for range orchards {
			blocks, fruit := w.orchard(random)
			result := Of("", blocks)
			for level, estimate := range []Quantity{result.orchard(), result.Blocks[0], result.Rows[0][0]} {
				if low, high := estimate.Interval(); low <= fruit[level] && fruit[level] <= high {
					held[level] += 100.0 / orchards
				}
			}
		}
		t.Logf("%s: orchard %.1f %%, block %.1f %%, row %.1f %%", w.name, held[0], held[1], held[2])
		if min(held[0], held[1], held[2]) < 92 || max(held[0], held[1]) > 98 {
			t.Errorf("%s is outside 92 to 98 %%", w.name)
		}
	}
}

func TestFactorsAndBorrowing(t *testing.T) {
	flown := func(visible float64) Row {
		return Row{SidesM: 20, Flown: []Piece{{10, visible / 2}, {10, visible / 2}}}
	}
	blocks := []Block{
		{[]Row{flown(100), flown(100), {SidesM: 20}}, []Panel{{5, 50, 40}, {5, 100, 60}}},
		{[]Row{flown(100)}, []Panel{{5, 250, 100}}},
		{Rows: []Row{{SidesM: 40}}},
	}
	result := Of("", blocks)
	for b, want := range []float64{300 * 1.5, 100 * 2.5, 200 * 2} {
		got := result.Blocks[b]
		if low, high := got.Interval(); math.Abs(got.Mean-want) > 1e-9 || !(low < want && want < high) {
			t.Errorf("block %d is %+v, want %g", b, got, want)
		}
	}
	blocks[0].Panels, blocks[1].Panels = nil, nil
	result = Of("", blocks)
	if _, high := result.orchard().Interval(); result.Calibrated || result.orchard().Mean != 600 || high < 1.5*600 {
		t.Errorf("without panels: %+v", result.orchard())
	}
	if nothing := Of("", blocks[2:]).orchard(); nothing.Mean != 0 || nothing.Factor() != 1 {
		t.Errorf("without flights: %+v", nothing)
	}
}
