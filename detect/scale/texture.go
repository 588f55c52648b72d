package scale

import (
	"image"
	"math"

	"bushel/internal/geometry"

	"gocv.io/x/gocv"
)

// texture is how much fine detail part of a picture holds.
type texture struct {
	// contrast is the typical difference between pixels two apart, in grey levels.
	contrast float64
	// edgeWidth is how many pixels its edges are smeared over, along the worse axis. The squared difference between
	// pixels grows with their distance across a sharp edge, and with its square inside a smeared one, so the ratio
	// between a long and a short distance tells the width whatever the contrast.
	edgeWidth float64
}

func textureOf(rgb gocv.Mat, part image.Rectangle) texture {
	pixels, _ := rgb.DataPtrUint8() // fails only for a region of another Mat
	const short, long, spacing, green = 2, 16, 5, 1
	var t texture
	width := rgb.Cols()
	for _, step := range []int{3, 3 * width} {
		var near, far, samples int
		for y := part.Min.Y; y < part.Max.Y-long; y += spacing {
			for x := part.Min.X; x < part.Max.X-long; x += spacing {
				at := 3*(y*width+x) + green
				a, b := int(pixels[at+short*step])-int(pixels[at]), int(pixels[at+long*step])-int(pixels[at])
				near, far, samples = near+a*a, far+b*b, samples+1
			}
		}
		t.contrast += math.Sqrt(float64(near)/float64(max(samples, 1))) / 2
		t.edgeWidth = max(t.edgeWidth, float64(far)/float64(max(near, 1))*short*short/long)
	}
	return t
}

// bare says that there is nothing to enlarge: sky, haze or bare ground. Foliage is sharp even in flat footage.
func (t texture) bare() bool { return t.contrast < 3 || t.contrast < 10 && t.edgeWidth > 0.9 }

func bounds(picture gocv.Mat) image.Rectangle {
	return image.Rect(0, 0, picture.Cols(), picture.Rows())
}

// foliage is the centres of a picture's cells that are not bare, in a scattered order, and their share of all.
type foliage struct {
	centres []geometry.Point
	share   float64
	width   int // of the picture
}

func foliageIn(picture gocv.Mat) foliage {
	const side = 60 // of a cell, in pixels
	var centres []geometry.Point
	columns, rows := max(1, picture.Cols()/side), max(1, picture.Rows()/side)
	for i := range columns * rows {
		const scatter = 2_654_435_761 // a prime, so every cell comes once
		n := int(uint64(i) * scatter % uint64(columns*rows))
		cell := image.Rect(0, 0, side, side).Add(image.Pt(n%columns, n/columns).Mul(side)).Intersect(bounds(picture))
		if !textureOf(picture, cell).bare() {
			centres = append(centres, geometry.Point{X: float64(cell.Min.X + side/2), Y: float64(cell.Min.Y + side/2)})
		}
	}
	return foliage{centres, float64(len(centres)) / float64(columns*rows), picture.Cols()}
}
