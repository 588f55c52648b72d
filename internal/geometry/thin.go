package geometry

import "bushel/schemas"

// Thin keeps each detection, in order, unless it is the same fruit as one already kept. Only the kept boxes whose
// centres lie within a box's reach, in pixels, are compared with it. Owners has, for each detection, the place
// among the kept of the first that is the same fruit.
func Thin(detections []*schemas.Detection, reach func(*schemas.Box) float64, same func(a, b *schemas.Box) bool) (kept []*schemas.Detection, owners []int) {
	centres := NewGrid(64)
	for _, d := range detections {
		owner := len(kept)
		for i := range centres.Near(Centre(d.Box), reach(d.Box)) {
			if i < owner && same(d.Box, kept[i].Box) {
				owner = i
			}
		}
		if owners = append(owners, owner); owner == len(kept) {
			centres.Add(Centre(d.Box), owner)
			kept = append(kept, d)
		}
	}
	return kept, owners
}
