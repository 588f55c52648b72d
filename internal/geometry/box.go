package geometry

import (
	"math"

	"bushel/schemas"
)

func Centre(b *schemas.Box) Point {
	return Point{float64(b.Left + b.Width/2), float64(b.Top + b.Height/2)}
}

// Diameter returns the side of the square with a box's area.
func Diameter(b *schemas.Box) float64 { return math.Sqrt(float64(b.Width) * float64(b.Height)) }

// Overlap returns the area that two boxes share.
func Overlap(a, b *schemas.Box) float64 {
	width := min(a.Left+a.Width, b.Left+b.Width) - max(a.Left, b.Left)
	height := min(a.Top+a.Height, b.Top+b.Height) - max(a.Top, b.Top)
	return float64(max(width, 0)) * float64(max(height, 0))
}

// IoU returns the area that two boxes share over the area that they cover.
func IoU(a, b *schemas.Box) float64 {
	shared := Overlap(a, b)
	if shared == 0 {
		return 0
	}
	return shared / (float64(a.Width)*float64(a.Height) + float64(b.Width)*float64(b.Height) - shared)
}
