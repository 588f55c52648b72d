package yield

import (
	"math"
	"slices"

	"bushel/aggregate/estimate"
	"bushel/aggregate/place"
)

// side is a row side, settled.
type side struct {
	// ranked is every pass over it.
	ranked []claim
	// flown gives each stretch one pass. claims are those passes and the bands above and below them, each fruit once.
	flown  tier
	claims []claim
	// cutOffM is the length on which the canopy runs out of the bottom and the top of all the bands.
	cutOffM            [2]float64
	visible, windfalls int
	flownM             float64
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

// settleSide holds a contest for each stretch. The heights above and below the winner's picture go by the same contest,
// among the passes that saw them.
func settleSide(ranked []claim, known seams) (s side) {
	s.ranked, s.flown = ranked, contestAll(ranked)
	var lowest tier
	for _, held := range s.flown {
		for _, topped := range s.stack(held, place.Top, ranked, known, nil) {
			s.claims = append(s.claims, s.stack(topped, place.Bottom, ranked, known, &lowest)...)
		}
	}
	s.windfalls = windfalls(lowest, ranked)
	s.visible, s.flownM = s.between(math.Inf(-1), math.Inf(1))
	return s
}

// stack claims the bands beyond an edge of a claim, and returns the claim in pieces, without the fruit that it cedes to
// them. The claims that nothing lies beyond are added to outermost, if there is one.
func (s *side) stack(held claim, edge place.Edge, ranked []claim, known seams, outermost *tier) (pieces []claim) {
	others := slices.DeleteFunc(slices.Clone(ranked), func(c claim) bool { return c.pass.Pass == held.pass.Pass || c.pass.View != held.pass.View })
	var further []claim
	for _, c := range others {
		if c = c.within(held.fromM, held.toM); c.toM > c.fromM {
			for _, span := range known.of(held.pass, c.pass)[edge].Spans {
				further = append(further, c.within(span[0], span[1]))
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
	for _, c := range contestAll(slices.DeleteFunc(further, claim.empty)) {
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
	for _, c := range latest(slices.Concat(lowest, ranked)) {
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

// stretch returns the bounds of one of a row's n equal stretches.
func stretch(i, n int, lengthM float64) (fromM, toM float64) {
	return lengthM * (float64(i) / float64(n)), lengthM * (float64(i+1) / float64(n))
}

// pieces cuts the side up for the estimate. Standing is the share of its length that has trees.
func (s side) pieces(lengthM, standing float64) (pieces []estimate.Piece) {
	n := int(math.Ceil(lengthM / pieceM))
	for i := 0; i < n && len(s.flown) > 0; i++ {
		if visible, flownM := s.between(stretch(i, n, lengthM)); flownM > 0 {
			pieces = append(pieces, estimate.Piece{LengthM: standing * flownM, Visible: float64(visible)})
		}
	}
	return pieces
}

// pieceM is the longest part of a side that the estimate takes as one observation. Neighbouring trees bear alike, so
// shorter pieces would overstate how much is known.
const pieceM = 25.0

// unseen is the share of a row's length that was flown on neither side.
func unseen(sides [2]side, lengthM float64) (share float64) {
	others := sides[1].flown.gaps(lengthM)
	for _, gap := range sides[0].flown.gaps(lengthM) {
		for _, other := range others {
			share += max(min(gap[1], other[1])-max(gap[0], other[0]), 0) / lengthM
		}
	}
	return min(share, 1)
}
