package score

import (
	"io"

	"bushel/internal/files/table"
	"bushel/schemas"
)

// ReadLabels reads a YOLO label file for a picture of the given size: class, centre x, centre y, width and height,
// as shares of the picture. Every class is fruit.
func ReadLabels(r io.Reader, widthPx, heightPx int) ([]*schemas.Box, error) {
	// Labelling tools let a box hang a little over the edge.
	const slack = 0.5
	var boxes []*schemas.Box
	for row, err := range table.Numeric(r, "class") {
		if err != nil {
			return nil, err
		}
		var v [5]float64
		if row.Width() != len(v) {
			return nil, row.Errorf("needs %d columns (class, centre x, centre y, width, height), but has %d", len(v), row.Width())
		}
		if err := row.Numbers(v[:]); err != nil {
			return nil, err
		}
		x, y, width, height := v[1], v[2], v[3], v[4]
		if min(x+slack, y+slack, width, height) < 0 || max(x, y, width, height) > 1+slack {
			return nil, row.Errorf("the box must be in shares of the picture, from 0 to 1, not in pixels")
		}
		w, h := float64(widthPx), float64(heightPx)
		boxes = append(boxes, &schemas.Box{
			Left: float32((x - width/2) * w), Top: float32((y - height/2) * h), Width: float32(width * w), Height: float32(height * h),
		})
	}
	return boxes, nil
}
