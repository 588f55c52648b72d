package yield

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"bushel/aggregate/estimate"
	"bushel/aggregate/place"
	"bushel/internal/orchard"
	"bushel/schemas"
)

const (
	// minFlownShare is how much of a panel's side must be flown to stand for all of it.
	minFlownShare = 0.8
	// A panel that stops within lastTreeM of its row's end reaches it.
	lastTreeM = 0.1
	// Two people's counts of one panel agree to within agreeShare. Further apart, the later is a correction.
	agreeShare = 0.2
)

// calibrate sets a block's panels against each of its views. A panel is listed with the first that saw it.
func (l *Ledger) calibrate(m *measured) {
	m.panelsIn = map[schemas.View][]estimate.Panel{}
	for n, view := range m.views {
		for _, use := range l.calibrateView(m, view) {
			i := slices.IndexFunc(m.panelUses, func(listed schemas.PanelUse) bool { return listed.ID == use.ID })
			if n == 0 || i < 0 && use.Unused == "" {
				m.panelUses = append(m.panelUses, use)
			} else if i >= 0 && m.panelUses[i].Unused != "" {
				m.panelUses[i] = use
			}
		}
	}
}

// calibrateView sets each panel beside what one view saw of it. Of several counts that meet the same passes, the last
// entry holds, with the mean of those in it that agree.
func (l *Ledger) calibrateView(m *measured, view schemas.View) (uses []schemas.PanelUse) {
	type meeting struct {
		row        int
		fromM, toM float64
		days       [2]day
	}
	var meetings []meeting
	counts, visible := map[meeting][]joined[orchard.Panel]{}, map[meeting]float64{}
	_, first := l.rowsOf(m.block)
	for _, j := range m.panels {
		row, err := l.ground.FindPanel(j.record)
		at, seen, flown := meeting{row: row, fromM: round(j.record.FromM, 1), toM: round(j.record.ToM, 1)}, 0.0, false
		if err != nil {
			at.row, j.use.Unused = -1-len(meetings), "the orchard no longer has that stretch"
		} else if seen, at.days, flown = visibleIn(j.record, j.day, m.rows[row-first], view, l.ground.Rows[row].LengthM()); !flown {
			j.use.Unused = "it has not been flown"
		}
		if counts[at] == nil {
			meetings = append(meetings, at)
		}
		counts[at], visible[at] = append(counts[at], j), seen
	}
	for _, at := range meetings {
		slices.SortStableFunc(counts[at], func(a, b joined[orchard.Panel]) int { return a.record.Entered.Compare(b.record.Entered) })
		last := counts[at][len(counts[at])-1]
		var agreeing []float64
		for _, j := range counts[at] {
			if a, b := float64(j.record.Fruit), float64(last.record.Fruit); j.record.Entered.Equal(last.record.Entered) && math.Abs(a-b) <= agreeShare*max(a, b) {
				agreeing = append(agreeing, a)
			}
		}
		fruit, use := stat.Mean(agreeing, nil), panelUse(last)
		use.Fruit, use.Visible = int(math.Round(fruit)), int(math.Round(visible[at]))
		if use.Unused == "" {
			use.View, m.panelsIn[view] = view, append(m.panelsIn[view], estimate.Panel{LengthM: use.ToM - use.FromM, Fruit: fruit, Visible: visible[at]})
		}
		uses = append(uses, use)
	}
	return uses
}

func panelUse(j joined[orchard.Panel]) schemas.PanelUse {
	return schemas.PanelUse{RecordUse: j.use, Row: j.record.Row, FromM: j.record.FromM, ToM: j.record.ToM, Fruit: j.record.Fruit}
}

// visibleIn returns a panel's visible fruit on both sides, and the days of the passes that saw it. If only one side was
// flown, the other is taken to be like it.
func visibleIn(panel orchard.Panel, counted day, sides [2]side, view schemas.View, rowM float64) (visible float64, days [2]day, flown bool) {
	if panel.ToM > rowM-lastTreeM {
		panel.ToM = rowM
	}
	lengthM, n := panel.ToM-max(panel.FromM, 0), 0.0
	var perSide [2]float64
	for i, s := range sides {
		for on, then := range s.seenIn(view).nearestFirst(counted) {
			if count, flownM := then.between(panel.FromM, panel.ToM); flownM >= minFlownShare*lengthM {
				perSide[i], days[i] = float64(count)*lengthM/flownM, on
				break
			}
		}
	}
	for i := range sides {
		if days[i] != 0 {
			visible, n = visible+perSide[i], n+1
		}
	}
	return 2 * visible / max(n, 1), days, n > 0
}

// nearestFirst yields the side as it stood after each day on which it was flown, nearest to a day first. A count from
// before thinning must not be set against a pass from after it.
func (s side) nearestFirst(to day) iter.Seq2[day, side] {
	return func(yield func(day, side) bool) {
		var days []day
		for _, c := range s.ranked {
			days = append(days, max(c.day, 1))
		}
		slices.SortFunc(days, func(a, b day) int { return cmp.Or(cmp.Compare(a.apart(to), b.apart(to)), cmp.Compare(a, b)) })
		for _, on := range slices.Compact(days) {
			then, last := s, on
			early := slices.DeleteFunc(slices.Clone(s.ranked), func(c claim) bool { return c.day-on > orchard.RepeatDays })
			for _, c := range early {
				last = max(last, c.day)
			}
			if len(early) < len(s.ranked) {
				then = settleSide(early, seams{now: map[pair]*[2]place.Seam{}})
			}
			if !yield(last, then) {
				return
			}
		}
	}
}
