package track

import (
	"math"
	"slices"

	"bushel/internal/assign"
)

const (
	// gateChi2 is wide, because a leaf that hides half a fruit moves its box.
	gateChi2 = 25
	// rescueReach, in diameters, is how far beyond its gate a fruit is still known by unmistakable looks.
	rescueReach = 3
	// faintGateChi2 is for candidates too faint to start a track; they are everywhere.
	faintGateChi2 = 8
	// elbowRoom is the area, in squared diameters, in which one spot is expected that no track explains.
	elbowRoom = 300
	// evenCosine says nothing either way. Each step of 0.1 from it is worth cosineWeight tenths in log odds, within
	// bounds: a passing leaf changes a fruit's looks, so they cannot veto a fruit that is exactly in its place.
	evenCosine, cosineWeight, worstLooks, bestLooks = 0.55, 16, -3.5, 7
	// astrayOdds keeps a track that is unsure of its place from taking another's spot.
	astrayOdds = 2
	// sizeJitter is the deviation of the logarithm of a box's size.
	sizeJitter = 0.22
)

// odds returns the log odds that two observations are one fruit. Cosine is NaN if either's looks are unknown.
func (s *sight) odds(offset point, doubt spread, size, otherSize, cosine float64) float64 {
	place := math.Log(elbowRoom*size*otherSize/(2*math.Pi*math.Sqrt(doubt.determinant()))) - 4*math.Log1p(doubt.mahalanobis(offset)/6)
	sized := min(square(math.Log(size/otherSize)/sizeJitter)/2, 5)
	if math.IsNaN(cosine) {
		return place - sized
	}
	return place - sized + min(max(cosineWeight*(cosine-max(evenCosine, s.impostor)), worstLooks), bestLooks)
}

// match assigns spots to the tracks' predicted places: clear spots first, then faint ones to the tracks left over.
// Rows are tracks and columns are spots.
func match(tracks []*track, predicted []filter, now *sight) []assign.Edge {
	var clear, faint []assign.Edge
	for i, t := range tracks {
		f := predicted[i]
		if f.AtSpread.deviation() > lostTrack {
			continue
		}
		evidence := max(t.Record.Evidence.mean(), keptScore)
		for j := range now.near.Near(f.At, max(5*f.AtSpread.deviation()+t.Size, rescueReach*t.Size)) {
			p := &now.spots[j]
			offset, doubt, size := p.at.Minus(f.At), f.AtSpread.plus(p.noise), p.size
			if p.clipped || t.Clipped {
				size = math.Sqrt(size * t.Size)
			}
			// A track that is probably false gives way to one that is probably fruit, the more so for a clear spot.
			standing := math.Log(min(evidence, 1.5)) - max(0, math.Log(p.score/evidence))
			if t.astray() {
				standing -= astrayOdds
			}
			switch distance := doubt.mahalanobis(offset); {
			case p.score >= bornScore && (distance < gateChi2 || p.score >= 1 && t.cosine(p.look) >= max(sureCosine, (1+now.impostor)/2)):
				clear = append(clear, assign.Edge{Row: i, Col: j, Cost: -now.odds(offset, doubt, t.Size, size, t.cosine(p.look)) - standing})
			case p.score < bornScore && distance < faintGateChi2:
				faint = append(faint, assign.Edge{Row: i, Col: j, Cost: 3 - now.odds(offset, doubt, t.Size, size, math.NaN()) - standing})
			}
		}
	}
	return cascade(clear, faint)
}

// cascade solves each level's assignment in turn, among the rows and columns that earlier levels left.
func cascade(levels ...[]assign.Edge) []assign.Edge {
	var matched []assign.Edge
	rows, columns := map[int]bool{}, map[int]bool{}
	for _, edges := range levels {
		for _, e := range assign.Solve(slices.DeleteFunc(edges, func(e assign.Edge) bool { return rows[e.Row] || columns[e.Col] })) {
			rows[e.Row], columns[e.Col] = true, true
			matched = append(matched, e)
		}
	}
	return matched
}
