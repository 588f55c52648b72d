package associate

import (
	"math"

	"bushel/internal/geometry"
	"bushel/track/frame"
	"bushel/track/motion"
)

// houghVote finds the shift that lays the most tracks on detections of their size, after a first motion, by the pattern
// alone. It returns the matches that the shift makes. Deviation is how far the first motion may be out.
func houghVote(first *motion.Model, tracks []*Track, now *frame.Frame, deviation float64) (best motion.Similarity, matches []motion.Match) {
	const proposers = 12
	type vote struct {
		track, detection int
		shift            geometry.Point
	}
	var votes []vote
	var tolerance float64
	for i, t := range tracks {
		at := t.Filter.At.Plus(first.Shift(t.Filter))
		tolerance += (0.5*t.Size + 0.05*first.Plane().Travel()) / float64(len(tracks))
		for j := range now.Near.Near(at, min(4*deviation+t.Size, 0.8)) {
			if d := &now.Detections[j]; d.Score >= birthScore && d.Size < 1.5*t.Size && t.Size < 1.5*d.Size {
				votes = append(votes, vote{i, j, d.At.Minus(at).Times(1 / max(1+t.Filter.InverseDepth, 0.25))})
			}
		}
	}
	accumulator := geometry.NewGrid(2 * tolerance)
	for i, v := range votes {
		accumulator.Add(v.shift, i)
	}
	bestSupport := math.Inf(-1)
	closeness, chosen := make([]float64, len(tracks)), make([]int, len(tracks))
	for _, proposal := range votes {
		if proposal.track%(1+len(tracks)/proposers) != 0 {
			continue
		}
		clear(closeness)
		support := -proposal.shift.Dot(proposal.shift) / geometry.Square(deviation) / 8
		for i := range accumulator.Near(proposal.shift, tolerance) {
			v := votes[i]
			if c := 1 - geometry.Square(v.shift.Minus(proposal.shift).Length()/tolerance); c > closeness[v.track] {
				support += c - closeness[v.track]
				closeness[v.track], chosen[v.track] = c, v.detection
			}
		}
		if support > bestSupport {
			best.Shift, bestSupport, matches = complex(proposal.shift.X, proposal.shift.Y), support, matches[:0]
			for i, c := range closeness {
				if c > 0 {
					matches = append(matches, tracks[i].matchWith(&now.Detections[chosen[i]]))
				}
			}
		}
	}
	return best, matches
}
