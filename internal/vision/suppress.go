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
	var kept []*schemas.Detection
	centres := geometry.NewGrid(64)
next:
	for _, c := range candidates {
		box := &schemas.Box{Left: c.left, Top: c.top, Width: c.right - c.left, Height: c.bottom - c.top}
		// A box that overlaps this one by over half has its centre inside it.
		for i := range centres.Near(geometry.Centre(box), float64(max(box.Width, box.Height))/2) {
			if geometry.IoU(box, kept[i].Box) > sameFruitIoU {
				continue next
			}
		}
		centres.Add(geometry.Centre(box), len(kept))
		kept = append(kept, &schemas.Detection{Box: box, Score: c.score})
	}
	return kept
}
