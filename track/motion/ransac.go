package motion

import (
	"math"
	"math/cmplx"

	"bushel/internal/geometry"
)

// RANSAC finds the similarity, after this motion, that most matches support, and returns its inliers. Each sample is tried
// as a shift, and with a partner as a turn and zoom. Near fruit weighs most, so that the row in front outweighs the row behind.
func (m *Model) RANSAC(matches []Match) (best Similarity, inliers []Match) {
	const samples, unknownParallax = 32, 0.03
	from := make([]point, len(matches))
	for i, match := range matches {
		from[i] = match.From.At.Plus(m.Shift(match.From))
	}
	fit := func(s Similarity, i int) float64 {
		residual := s.Apply(from[i]).Minus(matches[i].To)
		return 1 - residual.Dot(residual)/geometry.Square(0.8*matches[i].Size+unknownParallax)
	}
	var bestSupport float64
	try := func(s Similarity) {
		var support float64
		for i := range matches {
			support += max(0, fit(s, i)) * matches[i].Size
		}
		if support > bestSupport {
			best, bestSupport = s, support
		}
	}
	for n := range min(samples, len(matches)) {
		i := n * len(matches) / min(samples, len(matches))
		j := (i + (len(matches)+1)/2) % len(matches)
		try(Similarity{Shift: complexOf(matches[i].To.Minus(from[i]))})
		if base := complexOf(from[j].Minus(from[i])); cmplx.Abs(base) > 4*matches[i].Size {
			turn := complexOf(matches[j].To.Minus(matches[i].To)) / base
			growth := math.Sqrt(matches[i].Growth*matches[j].Growth) / m.Plane().Zoom()
			if math.Abs(cmplx.Phase(turn)) < 0.7 && math.Abs(math.Log(cmplx.Abs(turn)/growth)) < 0.25 {
				try(Similarity{complexOf(matches[i].To) - turn*complexOf(from[i]), turn - 1})
			}
		}
	}
	for i, match := range matches {
		if fit(best, i) > 0 {
			inliers = append(inliers, match)
		}
	}
	return best, inliers
}
