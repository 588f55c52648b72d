package vision

import (
	"cmp"
	"slices"

	"bushel/internal/geometry"
	"bushel/schemas"
)

const (
	// sameFruitIoU is the overlap above which two boxes are one fruit, as in training.
	sameFruitIoU = 0.5
	// Boxes that overlap the best by more than agreeingIoU are other guesses at it, and not at its neighbour.
	agreeingIoU = 0.6
)

// suppress keeps the best of each group of overlapping boxes, however many groups there are. Each is moved to the
// mean of the boxes that agree with it, weighted by their scores.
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
		if best := kept[owner]; detections[i] == best || geometry.IoU(detections[i].Box, best.Box) > agreeingIoU {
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
