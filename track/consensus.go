package track

import (
	"math"
	"math/cmplx"

	"bushel/internal/geometry"
)

// agree finds the similarity that most pairs of lookalikes support, after a first motion, and returns those pairs.
// Each pair is tried as a shift, and with a partner as a turn and zoom. Near fruit weighs most, so that the row
// behind cannot outvote the row in front.
func agree(first *camera, pairs []pair) (similarity, []pair) {
	const tries, unknownParallax = 32, 0.03
	from := make([]point, len(pairs))
	for i, p := range pairs {
		from[i] = p.from.At.Plus(first.shift(p.from))
	}
	fit := func(s similarity, i int) float64 {
		tolerance := 0.8*pairs[i].size + unknownParallax
		miss := s.apply(from[i]).Minus(pairs[i].to)
		return 1 - miss.Dot(miss)/square(tolerance)
	}
	var best similarity
	var bestSupport float64
	try := func(s similarity) {
		var support float64
		for i, p := range pairs {
			support += max(0, fit(s, i)) * p.size
		}
		if support > bestSupport {
			best, bestSupport = s, support
		}
	}
	for n := range min(tries, len(pairs)) {
		i := n * len(pairs) / min(tries, len(pairs))
		j := (i + (len(pairs)+1)/2) % len(pairs)
		try(similarity{Shift: complexOf(pairs[i].to.Minus(from[i]))})
		if base := complexOf(from[j].Minus(from[i])); cmplx.Abs(base) > 4*pairs[i].size {
			turn := complexOf(pairs[j].to.Minus(pairs[i].to)) / base
			growth := math.Sqrt(pairs[i].growth*pairs[j].growth) / first.plane().zoom()
			if math.Abs(cmplx.Phase(turn)) < 0.7 && math.Abs(math.Log(cmplx.Abs(turn)/growth)) < 0.25 {
				try(similarity{complexOf(pairs[i].to) - turn*complexOf(from[i]), turn - 1})
			}
		}
	}
	var agreeing []pair
	for i, p := range pairs {
		if fit(best, i) > 0 {
			agreeing = append(agreeing, p)
		}
	}
	return best, agreeing
}

// vote finds the shift that lays the most tracks on spots of their size, after a first motion, by the pattern alone.
// It returns the pairs that the shift makes. Deviation is how far the first motion may be out.
func vote(first *camera, probes []*track, s *sight, deviation float64) (similarity, []pair) {
	const proposers = 12
	type ballot struct {
		probe, spot int
		shift       point
	}
	var ballots []ballot
	var tolerance float64
	for i, t := range probes {
		at := t.Filter.At.Plus(first.shift(t.Filter))
		tolerance += (0.5*t.Size + 0.05*first.plane().travel()) / float64(len(probes))
		for j := range s.near.Near(at, min(4*deviation+t.Size, 0.8)) {
			if p := s.spots[j]; p.score >= bornScore && p.size < 1.5*t.Size && t.Size < 1.5*p.size {
				ballots = append(ballots, ballot{i, j, p.at.Minus(at).Times(1 / max(1+t.Filter.Relief, 0.25))})
			}
		}
	}
	if len(ballots) == 0 {
		return similarity{}, nil
	}
	box := geometry.NewGrid(2 * tolerance)
	for i, b := range ballots {
		box.Add(b.shift, i)
	}
	var best similarity
	var pairs []pair
	bestSupport := math.Inf(-1)
	closeness, chosen := make([]float64, len(probes)), make([]int, len(probes))
	for _, proposal := range ballots {
		if proposal.probe%(1+len(probes)/proposers) != 0 {
			continue
		}
		clear(closeness)
		support := -proposal.shift.Dot(proposal.shift) / square(deviation) / 8
		for i := range box.Near(proposal.shift, tolerance) {
			b := ballots[i]
			if c := 1 - square(b.shift.Minus(proposal.shift).Length()/tolerance); c > closeness[b.probe] {
				support += c - closeness[b.probe]
				closeness[b.probe], chosen[b.probe] = c, b.spot
			}
		}
		if support > bestSupport {
			best, bestSupport, pairs = similarity{Shift: complexOf(proposal.shift)}, support, pairs[:0]
			for i, c := range closeness {
				if c > 0 {
					pairs = append(pairs, probes[i].pairWith(&s.spots[chosen[i]]))
				}
			}
		}
	}
	return best, pairs
}
