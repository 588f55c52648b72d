package score

import (
	"fmt"

	"bushel/internal/geometry"
	"bushel/schemas"
)

// maxOverlapsPerBox bounds the work. Fruit in the densest canopy touches a few others, on average.
const maxOverlapsPerBox = 200

// overlap is a true and a found box that touch, by their places in one picture's lists.
type overlap struct {
	truth, found int
	iou          float64
}

// overlaps finds every pair that touches, without trying all pairs.
func overlaps(truth, found []*schemas.Box) ([]overlap, error) {
	var pairs []overlap
	limit := maxOverlapsPerBox * (len(truth) + len(found))
	// Each pair is found from its larger box, so one huge box does not widen every search.
	search := func(from, among []*schemas.Box, visit func(from, among int)) {
		grid := index(among)
		for i := 0; i < len(from) && len(pairs) <= limit; i++ {
			for j := range grid.Near(geometry.Centre(from[i]), longSide(from[i])) {
				visit(i, j)
			}
		}
	}
	add := func(t, f int) {
		if iou := geometry.IoU(truth[t], found[f]); iou > 0 {
			pairs = append(pairs, overlap{t, f, iou})
		}
	}
	search(truth, found, func(t, f int) {
		if longSide(truth[t]) >= longSide(found[f]) {
			add(t, f)
		}
	})
	search(found, truth, func(f, t int) {
		if longSide(found[f]) > longSide(truth[t]) {
			add(t, f)
		}
	})
	if len(pairs) > limit {
		return nil, fmt.Errorf("boxes lie on top of one another, beyond the limit of %d overlaps a box", maxOverlapsPerBox)
	}
	return pairs, nil
}

func index(boxes []*schemas.Box) *geometry.Grid {
	meanSide := 1.0
	for _, box := range boxes {
		meanSide += longSide(box) / float64(len(boxes))
	}
	grid := geometry.NewGrid(2 * meanSide)
	for i, box := range boxes {
		grid.Add(geometry.Centre(box), i)
	}
	return grid
}

func longSide(box *schemas.Box) float64 { return float64(max(box.Width, box.Height)) }

// ratio is 0 where there is nothing to divide by.
func ratio[N int | float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
