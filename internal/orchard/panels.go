package orchard

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

const (
	// panelSlackM is how far a panel may reach past its row's end, as the tape and the map seldom agree.
	panelSlackM = 2.0
	// roundingM is how far the ends of one stretch may differ when it is written again, in whole metres or in feet.
	roundingM = 0.5
)

// ErrNoTrees is the error of a hand count by tree number on a row whose trees are unknown.
var ErrNoTrees = errors.New("the row's trees are unknown; give it or its block tree_spacing_m or trees in the orchard's file")

func (p Panel) String() string {
	if p.FromTree > 0 {
		return fmt.Sprintf("the hand count of block %.40q, row %.40q, trees %d to %d", p.Block, p.Row, p.FromTree, p.ToTree)
	}
	return fmt.Sprintf("the hand count of block %.40q, row %.40q, %g to %g m", p.Block, p.Row, p.FromM, p.ToM)
}

// SameStretch reports whether two panels are of the same trees, allowing for rounding.
func (p Panel) SameStretch(q Panel) bool {
	slackM := min(roundingM, (p.ToM-p.FromM)/4, (q.ToM-q.FromM)/4)
	return p.Block == q.Block && p.Row == q.Row && math.Abs(p.FromM-q.FromM) <= slackM && math.Abs(p.ToM-q.ToM) <= slackM
}

func (p *Panel) settle(g *Ground) error {
	row, err := g.FindRow(p.Block, p.Row)
	if err == nil && (p.FromTree != 0 || p.ToTree != 0) {
		err = p.settleTrees(g.Rows[row])
	}
	if err != nil {
		return fmt.Errorf("%v: %w", p, err)
	}
	if _, err := g.FindPanel(*p); err != nil {
		return err
	}
	p.Block, p.Row = g.Blocks[g.Rows[row].Block].Name, g.Rows[row].Name
	return checkDay(p.Date)
}

// settleTrees is measureTrees for a panel that may have metres too. Those hold, if they agree to within a tree.
func (p *Panel) settleTrees(row GroundRow) error {
	given := *p
	err := p.measureTrees(row)
	switch {
	case given.ToM == 0:
		return err
	case errors.Is(err, ErrNoTrees):
		p.FromTree, p.ToTree, err = 0, 0, nil
	case err == nil && max(math.Abs(p.FromM-given.FromM), math.Abs(p.ToM-given.ToM)) >= row.TreeSpacingM:
		return fmt.Errorf("those trees stand from %g to %g m, but the stretch given is %g to %g m; correct one, or leave it empty", p.FromM, p.ToM, given.FromM, given.ToM)
	}
	p.FromM, p.ToM = given.FromM, given.ToM
	return err
}

// measureTrees gives a panel the metres of its trees.
func (p *Panel) measureTrees(row GroundRow) error {
	if row.TreeSpacingM == 0 {
		return ErrNoTrees
	}
	last := cmp.Or(p.ToTree, p.FromTree)
	first, last := min(p.FromTree, last), max(p.FromTree, last)
	// A row that is drawn from its first trunk to its last has one tree more than its length holds.
	trees := max(int(math.Round(row.LengthM()/row.TreeSpacingM)), 1)
	if first < 1 || first > trees || last > trees+1 {
		return fmt.Errorf("that row has trees 1 to %d", trees)
	}
	p.FromTree, p.ToTree = first, last
	p.FromM, p.ToM = millimetres(float64(first-1)*row.TreeSpacingM), millimetres(min(float64(last)*row.TreeSpacingM, row.LengthM()))
	return nil
}

func millimetres(metres float64) float64 { return math.Round(1000*metres) / 1000 }

// FindPanel returns the number of a panel's row, or why the panel is not in the orchard.
func (g *Ground) FindPanel(p Panel) (int, error) {
	row, err := g.FindRow(p.Block, p.Row)
	if err != nil {
		return 0, fmt.Errorf("%v: %w", p, err)
	}
	if !g.Rows[row].holds(p.FromM, p.ToM) {
		return 0, fmt.Errorf("%v is no stretch of that row, which is %.1f m long", p, g.Rows[row].LengthM())
	}
	if p.Fruit < 0 {
		return 0, fmt.Errorf("%v is below zero", p)
	}
	return row, nil
}

func (r GroundRow) holds(fromM, toM float64) bool {
	return min(toM, r.LengthM()) > max(fromM, 0) && fromM >= -panelSlackM && toM <= r.LengthM()+panelSlackM
}
