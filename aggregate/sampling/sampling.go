// Package sampling chooses the stretches to film and the panels to count, for a wanted precision.
//
// Each block is a stratum, whose rows are cut into units of about equal length (frame.go). An earlier survey gives the
// strata their sizes and variances (earlier.go). Units and panels go where they narrow the interval most for their cost
// (allocate.go), and are drawn from a random lattice over the block (draw.go).
package sampling

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"bushel/internal/orchard"
	"bushel/schemas"
)

const (
	// unitM is the length of a stretch. Longer ones add little, as neighbouring trees bear alike; shorter ones spend the
	// battery on turns.
	unitM = 30.0
	// longestM bounds units that are filmed in one go, so that a battery holds many.
	longestM = 130.0
	// panelM is the length of a panel, and marginM keeps it in the picture when GPS is out along the row.
	panelM, marginM = 6.0, 3.0
	// shiftM is GPS's mean error along the row. lostPanels is the share whose passes it puts on the next row.
	shiftM, lostPanels = 1.0, 0.1
	// panelCost is the work of counting a panel, in stretches.
	panelCost = 6.0
	// Every block gets leastUnits and leastPanels, since it has a mean and a factor of its own.
	leastUnits, leastPanels = 3, 2
	// An assumed variance weighs as much as assumedFreedom measurements.
	assumedFreedom = 6.0
	// A stretch is filmed once FilmedShare of it is. GPS moves its ends.
	FilmedShare = 0.8
)

// Wish is what a design is asked for.
type Wish struct {
	// Within and BlockWithin are as in schemas.Design.
	Within      float64 `json:"within"`
	BlockWithin float64 `json:"block_within"`
	Seed        uint64  `json:"seed"`
}

// ErrNothingToExtend is the error of adding to a survey where there is none.
var ErrNothingToExtend = errors.New("there is no earlier survey of these blocks to add to")

// check refuses a precision that cannot be meant.
func (w Wish) check() error {
	const least, most = 1, 50
	for i, percent := range []float64{w.Within, w.BlockWithin} {
		if !(percent >= least && percent <= most) && (i == 0 || percent != 0) {
			return fmt.Errorf("the precision is a percentage from %d to %d, such as 10, not %g", least, most, percent)
		}
	}
	return nil
}

// New designs a survey, weighted by an earlier one, which may be nil and needs no rows.
func New(g *orchard.Ground, wish Wish, earlier *schemas.Forecast) (*schemas.Design, error) {
	return stratify(g, earlier).design(wish)
}

// Extend designs what a survey still needs.
func Extend(g *orchard.Ground, wish Wish, survey *schemas.Forecast) (*schemas.Design, error) {
	f := stratify(g, survey)
	if survey == nil || !f.credit(survey) {
		return nil, ErrNothingToExtend
	}
	return f.design(wish)
}

func (f *frame) design(wish Wish) (*schemas.Design, error) {
	for _, block := range f.Blocks {
		if len(block.Rows) == 0 && !block.NonBearing {
			return nil, fmt.Errorf("block %.40q has no rows to plan on: %s", block.Name, orchard.HowToGetRows)
		}
	}
	if err := wish.check(); err != nil {
		return nil, err
	} else if len(f.strata) == 0 {
		return nil, errors.New("the orchard has no bearing block to survey")
	}
	f.allocate(wish)
	d := &schemas.Design{
		Within: wish.Within, BlockWithin: wish.BlockWithin, Seed: wish.Seed, Earlier: f.earlier, Extends: f.extends,
		Stretches: []schemas.Stretch{}, Panels: []schemas.Stretch{},
	}
	for _, s := range f.strata {
		stretches, panels := f.draw(s, rand.New(rand.NewPCG(wish.Seed, uint64(s.block))))
		d.Stretches, d.Panels = append(d.Stretches, stretches...), append(d.Panels, panels...)
		d.Blocks = append(d.Blocks, schemas.BlockDesign{Name: f.Blocks[s.block].Name, Stretches: len(stretches), Panels: len(panels)})
	}
	for i, s := range f.strata {
		d.Blocks[i].Expected = percent(expected(s))
	}
	d.Expected = percent(expected(f.strata...))
	return d, nil
}

func percent(share float64) float64 { return math.Round(1000*share) / 10 }
