package detect

import (
	"image"
	"math"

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

func textureOf(rgb gocv.Mat, part image.Rectangle) (texture, error) {
	pixels, err := rgb.DataPtrUint8()
	if err != nil {
		return texture{}, err
	}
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
	return t, nil
}

// bare says that there is nothing to enlarge: sky, haze or bare ground. Foliage is sharp even in flat footage.
func (t texture) bare() bool { return t.contrast < 3 || t.contrast < 10 && t.edgeWidth > 0.9 }

func bounds(picture gocv.Mat) image.Rectangle {
	return image.Rect(0, 0, picture.Cols(), picture.Rows())
}
