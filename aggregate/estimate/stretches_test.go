package estimate

import (
	"math"
	"math/rand/v2"
	"testing"
)

// Both sides of a stretch are the same trees, so they agree however patchy the row is. The panels here have no error
// that could hide that of the stretches.
func TestAShortStretchDoesNotPassForItsRow(t *testing.T) {
	const orchards, rows, patches, patchM = 1000, 40, 10, 25.0
	for _, c := range []struct {
		filmedRows, stretches int
		rowSigma, patchSigma  float64
	}{{10, 1, 0.05, 0.3}, {20, 1, 0.05, 0.3}, {36, 1, 0.05, 0.3}, {40, 1, 0.05, 0.3}, {40, 2, 0.05, 0.3}, {40, 4, 0.05, 0.3}, {20, 1, 0.2, 0.2}} {
		random := rand.New(rand.NewPCG(7, 0))
		var blockHeld, rowHeld float64
		for range orchards {
			block, truths := Block{Panels: []Panel{{5, 100, 100}, {5, 100, 100}, {5, 100, 100}}}, make([]float64, rows)
			for r := range rows {
				row, vigour := Row{SidesM: 2 * patches * patchM, Unseen: 1}, c.rowSigma*random.NormFloat64()
				for patch := range patches {
					fruit := 2000 * math.Exp(vigour+c.patchSigma*random.NormFloat64())
					if truths[r] += fruit; r < c.filmedRows && patch < c.stretches {
						left := fruit * (0.45 + 0.1*random.Float64())
						row.Flown, row.Unseen = append(row.Flown, Piece{patchM, left}, Piece{patchM, fruit - left}), row.Unseen-1.0/patches
					}
				}
				block.Rows = append(block.Rows, row)
			}
			result := Of("", []Block{block})
			if low, high := result.Blocks[0].Interval(); low <= total(truths) && total(truths) <= high {
				blockHeld += 100.0 / orchards
			}
			if low, high := result.Rows[0][0].Interval(); low <= truths[0] && truths[0] <= high {
				rowHeld += 100.0 / orchards
			}
		}
		if t.Logf("%+v: block %.1f %%, row %.1f %%", c, blockHeld, rowHeld); min(blockHeld, rowHeld) < 91 || blockHeld > 99 {
			t.Errorf("%+v is outside 91 to 99 %%", c)
		}
	}
}
