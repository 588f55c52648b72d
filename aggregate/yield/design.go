package yield

import (
	"slices"

	"bushel/aggregate/sampling"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// followDesign makes the current survey's gaps those parts of the sampling design that are still to fly.
func (l *Ledger) followDesign(o *outlook, f *schemas.Forecast) {
	d := l.plan.Design
	if d == nil || !o.current {
		return
	}
	if l.ground.Fits(d) != nil {
		f.Notes = append(slices.Clip(f.Notes), "The plan was made for another map of the orchard, and is not followed; make it again.")
		return
	}
	for _, block := range f.Blocks {
		for r := range block.Rows {
			block.Rows[r].Left.Gaps, block.Rows[r].Right.Gaps = nil, nil
		}
	}
	f.Plan = &schemas.Progress{Within: d.Within, Passes: 2 * len(d.Stretches), Panels: len(d.Panels), PanelsLeft: []schemas.Stretch{}}
	for _, s := range d.Stretches {
		m, block, r := l.surveyOf(o, s)
		row := &f.Blocks[block].Rows[r]
		for i, y := range []*schemas.SideYield{&row.Left, &row.Right} {
			var flown tier
			for c := 0; m != nil && c < len(m.rows[r][i].ranked); c++ {
				if pass := m.rows[r][i].ranked[c]; m.storedSince(d, pass) {
					flown = flown.contest(pass.within(s.FromM, s.ToM))
				}
			}
			if _, flownM := (side{flown: flown}).between(s.FromM, s.ToM); flownM >= sampling.FilmedShare*(s.ToM-s.FromM) {
				continue
			}
			f.Plan.PassesLeft++
			for _, gap := range flown.gaps(s.ToM) {
				if gap[0] = max(gap[0], round(s.FromM, 1)); gap[1]-gap[0] >= minGapM {
					y.Gaps = append(y.Gaps, gap)
				}
			}
		}
	}
	for _, s := range d.Panels {
		if !slices.ContainsFunc(l.plan.Panels, func(p orchard.Panel) bool {
			return !p.Entered.Before(d.Stored) && p.SameStretch(orchard.Panel{Record: orchard.Record{Block: s.Block}, Row: s.Row, FromM: s.FromM, ToM: s.ToM})
		}) {
			f.Plan.PanelsLeft = append(f.Plan.PanelsLeft, s)
		}
	}
}

// surveyOf gives the latest survey, or nil, of the block of a stretch that fits the orchard, and the row's place in that block.
func (l *Ledger) surveyOf(o *outlook, s schemas.Stretch) (m *measured, block, r int) {
	row, _ := l.ground.FindStretch(s)
	block = l.ground.Rows[row].Block
	_, first := l.rowsOf(block)
	return o.blocks[block].latest(), block, row - first
}

func (m *measured) storedSince(d *schemas.Design, c claim) bool {
	return !m.survey.flights[c.flight].record.Created.Before(d.Stored)
}
