package sampling

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"bushel/schemas"
)

// draw chooses what a block's sample lacks. It leaves in the stratum the panels that there was room for.
func (f *frame) draw(s *stratum, random *rand.Rand) (stretches, panels []schemas.Stretch) {
	units := lattice(s.free, s.units-len(s.filmed), random)
	for _, joined := range join(units, longestM) {
		stretches = append(stretches, f.stretch(joined))
	}
	var places []span
	for _, joined := range join(slices.Concat(units, s.filmed), math.Inf(1)) {
		places = append(places, f.panelsOn(joined)...)
	}
	places = slices.DeleteFunc(places, func(place span) bool {
		return slices.ContainsFunc(s.counted, func(c span) bool { return c.row == place.row && c.overlapM(place.fromM, place.toM) > shiftM })
	})
	for _, place := range lattice(places, s.panels-len(s.counted), random) {
		panels = append(panels, f.stretch(place))
	}
	s.panels = len(s.counted) + len(panels)
	return stretches, panels
}

// lattice draws n of some spans, which are in order, each with about the same chance. Across the rows it takes one
// from each of n equal bands, at random, so that it cannot fall in step with polliniser rows. Along them it moves on by
// the golden ratio, which keeps neighbours in the sample furthest apart.
func lattice(spans []span, n int, random *rand.Rand) (drawn []span) {
	if n >= len(spans) {
		return slices.Clone(spans)
	}
	taken, along := make([]bool, len(spans)), random.Float64()
	for k := range n {
		row := spans[min(int((float64(k)+random.Float64())/float64(n)*float64(len(spans))), len(spans)-1)].row
		byRow := func(s span, row int) int { return cmp.Compare(s.row, row) }
		first, _ := slices.BinarySearchFunc(spans, row, byRow)
		end, _ := slices.BinarySearchFunc(spans, row+1, byRow)
		_, along = math.Modf(along + math.Phi)
		i := first + int(along*float64(end-first))
		for tried := 1; taken[i]; tried++ {
			if i++; i == end && tried < end-first {
				i = first
			}
			i %= len(spans)
		}
		taken[i] = true
	}
	for i, s := range spans {
		if taken[i] {
			drawn = append(drawn, s)
		}
	}
	return drawn
}

// join puts units in order, and makes one span of those that meet, up to a length.
func join(units []span, mostM float64) (joined []span) {
	slices.SortFunc(units, func(a, b span) int { return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.fromM, b.fromM)) })
	for _, unit := range units {
		if n := len(joined) - 1; n >= 0 && joined[n].row == unit.row && joined[n].toM == unit.fromM && unit.toM-joined[n].fromM <= mostM {
			joined[n].toM = unit.toM
		} else {
			joined = append(joined, unit)
		}
	}
	return joined
}

// panelsOn cuts a stretch into panels of whole trees. They keep clear of its ends, unless those are the row's, where
// the video is anchored.
func (f *frame) panelsOn(s span) (panels []span) {
	const slackM = 0.05
	row := f.Rows[s.row]
	fromM, toM, treeM, lengthM := s.fromM, s.toM, cmp.Or(row.TreeSpacingM, 1), panelLength(row)
	if fromM > 0 {
		fromM = math.Ceil((fromM+marginM)/treeM) * treeM
	}
	if toM < row.LengthM() {
		toM = math.Floor((toM-marginM)/treeM) * treeM
	}
	for ; fromM+lengthM <= toM+slackM; fromM += lengthM {
		panels = append(panels, span{s.row, fromM, min(fromM+lengthM, toM)})
	}
	if len(panels) == 0 && toM-fromM > slackM {
		return []span{{s.row, fromM, toM}}
	}
	return panels
}
