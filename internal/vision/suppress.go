package vision

import (
	"cmp"
	"slices"

	"bushel/internal/geometry"
	"bushel/schemas"
)

// sameFruitIoU is the overlap above which two boxes are one fruit, as in training.
const sameFruitIoU = 0.5

// suppress keeps the best of each group of overlapping boxes, however many groups there are.
func suppress(candidates []candidate) []*schemas.Detection {
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	detections := make([]*schemas.Detection, len(candidates))
	for i, c := range candidates {
		detections[i] = &schemas.Detection{Box: &schemas.Box{Left: c.left, Top: c.top, Width: c.right - c.left, Height: c.bottom - c.top}, Score: c.score}
	}
	// A box that overlaps another by over half has its centre inside it.
	reach := func(b *schemas.Box) float64 { return float64(max(b.Width, b.Height)) / 2 }
	return geometry.Thin(detections, reach, func(a, b *schemas.Box) bool { return geometry.IoU(a, b) > sameFruitIoU })
}
