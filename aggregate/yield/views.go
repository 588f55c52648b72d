package yield

import (
	"cmp"
	"maps"
	"slices"

	"bushel/aggregate/estimate"
	"bushel/aggregate/place"
	"bushel/schemas"
)

const (
	// Two views' counts of the same stretches give their ratio, if each saw minSharedFruit.
	minSharedFruit = 100
	// ratioSigma is the relative standard deviation of such a ratio, or of one from hand counts. It is an assumption.
	ratioSigma = 0.1
)

// viewsOf lists the ways of filming among some claims, the most flown first.
func viewsOf(claims []claim) []schemas.View {
	flownM := map[schemas.View]float64{}
	for _, c := range claims {
		flownM[c.pass.View] += c.lengthM()
	}
	return slices.SortedFunc(maps.Keys(flownM), func(a, b schemas.View) int { return cmp.Or(cmp.Compare(flownM[b], flownM[a]), cmp.Compare(b, a)) })
}

func inView[S ~[]claim](claims S, view schemas.View) S {
	return slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return c.pass.View != view })
}

// partIn returns the stretches that a side takes from one view.
func (s side) partIn(view schemas.View) side {
	return side{claims: inView(s.claims, view), flown: inView(s.flown, view)}
}

// seenIn returns the side as it would stand if it had been filmed in only one way.
func (s side) seenIn(view schemas.View) side {
	if ranked := inView(s.ranked, view); len(ranked) < len(s.ranked) {
		return settleSide(ranked, seams{now: map[pair]*[2]place.Seam{}})
	}
	return s
}

// factors are each view's, from all of a survey's hand counts.
type factors map[schemas.View]float64

func factorsOf(blocks ...*measured) factors {
	sums, all := map[schemas.View]estimate.Panel{}, factors{}
	for _, m := range blocks {
		for view, panels := range m.panelsIn {
			for _, p := range panels {
				sums[view] = estimate.Panel{Fruit: sums[view].Fruit + p.Fruit, Visible: sums[view].Visible + p.Visible}
			}
		}
	}
	for view, sum := range sums {
		if sum.Fruit > 0 && sum.Visible > 0 {
			all[view] = sum.Fruit / sum.Visible
		}
	}
	return all
}

// gather puts a block's evidence in terms of one view: the most flown of those that hand counts calibrate. Each sees its
// own share of the crop, so another's counts are converted, or else left out as if they were not flown.
func (l *Ledger) gather(m *measured, pooled factors) {
	m.view = m.views[max(slices.IndexFunc(m.views, func(view schemas.View) bool { return pooled[view] > 0 }), 0)]
	rows, _ := l.rowsOf(m.block)
	m.evidence, m.rowScales = estimate.Block{Panels: m.panelsIn[m.view]}, make([]float64, len(rows))
	ratios := map[schemas.View]float64{}
	for _, view := range m.views {
		if ratios[view] = m.ratio(view, pooled); ratios[view] == 0 {
			m.leftOut = append(m.leftOut, view)
		}
	}
	var all, converted float64
	for r, row := range rows {
		evidence, seen, scaled := unflown(row), 0.0, 0.0
		evidence.Unseen = unseen(m.rows[r], row.LengthM())
		for _, view := range m.views {
			for _, piece := range m.pieces[view][r] {
				if ratios[view] == 0 {
					break
				}
				seen, piece.Visible = seen+piece.Visible, ratios[view]*piece.Visible
				if evidence.Flown, scaled = append(evidence.Flown, piece), scaled+piece.Visible; view != m.view {
					converted += piece.Visible
				}
			}
		}
		m.evidence.Rows, m.rowScales[r], all = append(m.evidence.Rows, evidence), cmp.Or(scaled/max(seen, 1), 1), all+scaled
	}
	m.convertedShare = converted / max(all, 1)
}

// ratio is the fruit that the block's own view would see for each that another does, or 0 if nothing tells. Stretches
// that both saw tell it best, and then their factors.
func (m *measured) ratio(view schemas.View, pooled factors) float64 {
	if view == m.view {
		return 1
	}
	var ours, theirs int
	for _, sides := range m.rows {
		for _, s := range sides {
			if len(inView(s.ranked, view)) == 0 {
				continue
			}
			a, b := s.seenIn(m.view), s.seenIn(view)
			for _, held := range a.flown {
				for _, other := range b.flown {
					if shared := held.within(other.fromM, other.toM); !shared.empty() && !held.replaces(other) && !other.replaces(held) {
						ourFruit, _ := a.between(shared.fromM, shared.toM)
						theirFruit, _ := b.between(shared.fromM, shared.toM)
						ours, theirs = ours+ourFruit, theirs+theirFruit
					}
				}
			}
		}
	}
	switch own := factorsOf(m); {
	case min(ours, theirs) >= minSharedFruit:
		return float64(ours) / float64(theirs)
	case pooled[m.view] == 0:
		return 1 // nothing is calibrated, so each counts what it saw
	default:
		return cmp.Or(own[view], pooled[view]) / cmp.Or(own[m.view], pooled[m.view])
	}
}
