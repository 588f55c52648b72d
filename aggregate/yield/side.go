package yield

import (
	"slices"

	"bushel/aggregate/place"
)

// side is a row side, settled.
type side struct {
	// flown gives each stretch one pass. claims are those passes and the bands above and below them, each fruit once.
	flown  tier
	claims []claim
	// cutOffM is the length on which the canopy runs out of the bottom and the top of all the bands.
	cutOffM   [2]float64
	windfalls int
}

// pair is two passes on one row.
type pair struct {
	ours, theirs *place.Pass
	row          int
}

// seams saves registering a pair of passes again each time that a survey changes.
type seams struct{ before, now map[pair]*[2]place.Seam }

func (k seams) of(ours, theirs *place.PlacedPass) *[2]place.Seam {
	key := pair{ours.Pass, theirs.Pass, ours.Row}
	if k.now[key] == nil {
		if k.now[key] = k.before[key]; k.now[key] == nil {
			k.now[key] = new(ours.Seams(theirs))
		}
	}
	return k.now[key]
}

// settleSide gives each stretch to the first of the ranked passes over it, unless another saw clearly more. The heights
// above and below that pass's picture go by the same contest, among the passes that saw them.
func settleSide(ranked []claim, known seams) (s side) {
	for _, c := range ranked {
		s.flown = s.flown.contest(c)
	}
	var lowest tier
	for _, held := range s.flown {
		for _, topped := range s.stack(held, place.Top, ranked, known, nil) {
			s.claims = append(s.claims, s.stack(topped, place.Bottom, ranked, known, &lowest)...)
		}
	}
	s.windfalls = windfalls(lowest, ranked)
	return s
}

// stack claims the bands beyond an edge of a claim, and returns the claim in pieces, without the fruit that it cedes to
// them. The claims that nothing lies beyond are added to outermost, if there is one.
func (s *side) stack(held claim, edge place.Edge, ranked []claim, known seams, outermost *tier) (pieces []claim) {
	others := slices.DeleteFunc(slices.Clone(ranked), func(c claim) bool { return c.pass.Pass == held.pass.Pass })
	var next tier
	for _, c := range others {
		if c = c.within(held.fromM, held.toM); c.toM > c.fromM {
			for _, span := range known.of(held.pass, c.pass)[edge].Spans {
				next = next.contest(c.within(span[0], span[1]))
			}
		}
	}
	doneM := held.fromM
	open := func(c claim) {
		if c.pass.RunsOut(edge, held.fromM, held.toM) {
			s.cutOffM[edge] += c.toM - c.fromM
		}
	}
	alone := func(toM float64) {
		if c := held.within(doneM, toM); c.toM > c.fromM {
			if pieces = append(pieces, c); outermost != nil {
				*outermost = append(*outermost, c)
			}
			open(c)
		}
	}
	for _, c := range next {
		alone(c.fromM)
		seam, piece := &known.of(held.pass, c.pass)[edge], held.within(c.fromM, c.toM)
		if piece.pass, c.pass = seam.Ours(piece.pass), seam.Theirs(c.pass); seam.Apart {
			open(piece)
		}
		beyond := s.stack(c, edge, others, known, outermost)
		s.claims, pieces, doneM = append(s.claims, beyond...), append(pieces, piece), c.toM
	}
	alone(held.toM)
	return pieces
}

// windfalls counts each stretch's from its lowest band, unless another pass saw clearly more.
func windfalls(lowest tier, ranked []claim) (count int) {
	var ground tier
	for _, c := range slices.Concat(lowest, ranked) {
		c.pass = c.pass.Windfalls()
		ground = ground.contest(c)
	}
	for _, c := range ground {
		count += c.count()
	}
	return count
}

// between returns the visible fruit and the length flown from one place to another.
func (s side) between(fromM, toM float64) (visible int, flownM float64) {
	for _, c := range s.claims {
		if c = c.within(fromM, toM); c.toM > c.fromM {
			visible += c.count()
		}
	}
	for _, c := range s.flown {
		c = c.within(fromM, toM)
		flownM += max(c.toM-c.fromM, 0)
	}
	return visible, flownM
}
