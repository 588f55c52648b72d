package geometry

import "bushel/schemas"

// Thin keeps each detection, in order, unless it is the same fruit as one already kept. Only the kept boxes whose
// centres lie within a box's reach, in pixels, are compared with it.
func Thin(detections []*schemas.Detection, reach func(*schemas.Box) float64, same func(a, b *schemas.Box) bool) (kept []*schemas.Detection) {
	centres := NewGrid(64)
next:
	for _, d := range detections {
		for i := range centres.Near(Centre(d.Box), reach(d.Box)) {
			if same(d.Box, kept[i].Box) {
				continue next
			}
		}
		centres.Add(Centre(d.Box), len(kept))
		kept = append(kept, d)
	}
	return kept
}
