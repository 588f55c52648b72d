package detect

import "gocv.io/x/gocv"

// edgeWidth estimates how many pixels an RGB picture's edges are smeared over, along its worse axis.
//
// The squared difference between pixels grows with their distance across a sharp edge, and with its square inside a
// smeared one. The ratio between a long and a short distance therefore tells the width, whatever the contrast.
func edgeWidth(rgb gocv.Mat) (float64, error) {
	pixels, err := rgb.DataPtrUint8()
	if err != nil {
		return 0, err
	}
	const short, long, spacing, green = 2, 16, 7, 1
	width, height, worst := rgb.Cols(), rgb.Rows(), 0.0
	for _, step := range []int{3, 3 * width} {
		var near, far int
		for y := 0; y < height-long; y += spacing {
			for x := 0; x < width-long; x += spacing {
				at := 3*(y*width+x) + green
				a, b := int(pixels[at+short*step])-int(pixels[at]), int(pixels[at+long*step])-int(pixels[at])
				near, far = near+a*a, far+b*b
			}
		}
		worst = max(worst, float64(far)/float64(max(near, 1))*short*short/long)
	}
	return worst, nil
}
