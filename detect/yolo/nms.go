package yolo

import (
	"cmp"
	"slices"

	"bushel/internal/geometry"
	"bushel/schemas"
)

const (
	// sameFruitIoU is the overlap above which two boxes are one fruit, as in training.
	sameFruitIoU = 0.5
	// Boxes that overlap the best by more than votingIoU are other guesses at it, and not at its neighbour.
	votingIoU = 0.6
)

// suppress is non-maximum suppression with box voting, and without a limit: each box that is kept moves to the mean
// of those that vote for it, weighted by their scores.
func suppress(candidates []candidate) []*schemas.Detection {
	slices.SortFunc(candidates, func(a, b candidate) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(cmp.Compare(a.top, b.top), cmp.Compare(a.left, b.left))
	})
	detections := make([]*schemas.Detection, len(candidates))
	for i, c := range candidates {
		detections[i] = &schemas.Detection{Box: c.box(), Score: c.score}
	}
	// A box that overlaps another by over half has its centre inside it.
	reach := func(b *schemas.Box) float64 { return float64(max(b.Width, b.Height)) / 2 }
	kept, owners := geometry.Thin(detections, reach, func(a, b *schemas.Box) bool { return geometry.IoU(a, b) > sameFruitIoU })
	means := make([]candidate, len(kept))
	for i, owner := range owners {
		if best := kept[owner]; detections[i] == best || geometry.IoU(detections[i].Box, best.Box) > votingIoU {
			means[owner].add(candidates[i])
		}
	}
	for i, mean := range means {
		kept[i].Box = mean.box()
	}
	return kept
}

func (c candidate) box() *schemas.Box {
	return &schemas.Box{Left: c.left, Top: c.top, Width: c.right - c.left, Height: c.bottom - c.top}
}

// add joins a box to a running mean, whose score is the weight so far.
func (c *candidate) add(other candidate) {
	c.score += other.score
	share := other.score / c.score
	c.left, c.top = c.left+share*(other.left-c.left), c.top+share*(other.top-c.top)
	c.right, c.bottom = c.right+share*(other.right-c.right), c.bottom+share*(other.bottom-c.bottom)
}

// Distinct drops the second boxes that the detector puts on part of a fruit, or astride two. Its own suppression
// lets them through to find more on one photo; over a flight, nearly all of them would count a fruit twice.
func Distinct(candidates []*schemas.Detection) []*schemas.Detection {
	const mostIoU, mostInside = 0.25, 0.5
	reach := func(b *schemas.Box) float64 { return 1.5 * geometry.Diameter(b) }
	kept, _ := geometry.Thin(candidates, reach, func(a, b *schemas.Box) bool {
		smaller := min(geometry.Diameter(a), geometry.Diameter(b))
		return geometry.IoU(a, b) > mostIoU || geometry.Overlap(a, b) > mostInside*smaller*smaller
	})
	return kept
}

// Above returns the leading candidates, which are sorted, down to a score.
func Above(candidates []*schemas.Detection, score float32) []*schemas.Detection {
	if end := slices.IndexFunc(candidates, func(d *schemas.Detection) bool { return d.Score < score }); end >= 0 {
		return candidates[:end]
	}
	return candidates
}
