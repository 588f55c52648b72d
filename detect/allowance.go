package detect

import (
	"math"
	"slices"

	"gocv.io/x/gocv"

	"bushel/internal/geometry"
	"bushel/schemas"
)

// Scout knows red fruit by its colour, and green fruit by a shape that leaves hide. These constants, fitted to counts
// of whole flights, say at what score its misses and its false detections balance.
const (
	// ripeScore is needed on ripe fruit that has enoughPixels or more in the source.
	ripeScore, enoughPixels = 0.29, 30
	// ripeRedness is the excess of red over green, as a share of both, from which fruit is fully ripe.
	ripeRedness = 0.2
	// greenShare is what green fruit needs of that.
	greenShare = 0.53
	// The need falls with the size in the source to this power, down to fewPixels.
	sizePower, fewPixels = 0.6, 20
	// Between these sizes to the detector, colour ceases to matter, and all fruit comes to need ripeScore.
	faintPixels, plainPixels = 20, 30
)

// dullAllowance is the second network's, at which flights over dull fruit count too many as often as too few.
const dullAllowance = 1.35

// allowance returns the share of the frame's threshold that its fruit needs, or 0 if it shows too little to tell.
func allowance(found finding, frame *schemas.Frame) (float32, error) {
	fruit := above(found.candidates, clearScore)
	if len(fruit) < fewestClear {
		return 0, nil
	}
	red, err := redness(found.picture, fruit)
	clamp := func(x, low, high float64) float64 { return min(max(x, low), high) }
	pixels := nearPixels(fruit)
	sourcePixels := pixels / float64(frame.Scale)
	need := ripeScore * math.Pow(greenShare, 1-clamp(red/ripeRedness, 0, 1)) *
		math.Pow(clamp(sourcePixels, fewPixels, enoughPixels)/enoughPixels, sizePower)
	need += (ripeScore - need) * clamp((min(pixels, sourcePixels)-faintPixels)/(plainPixels-faintPixels), 0, 1)
	return float32(need) / frame.Threshold, err
}

// nearPixels returns the median diameter by area, which is the nearest row's even where the one behind shows more fruit.
func nearPixels(fruit []*schemas.Detection) float64 {
	sizes := make([]geometry.Weighted, len(fruit))
	for i, d := range fruit {
		diameter := geometry.Diameter(d.Box)
		sizes[i] = geometry.Weighted{Value: diameter, Weight: square(diameter)}
	}
	return geometry.Median(sizes)
}

// redness returns the median, over some fruit, of the excess of red over green in the middle of each.
func redness(rgb gocv.Mat, fruit []*schemas.Detection) (float64, error) {
	pixels, err := rgb.DataPtrUint8()
	if err != nil {
		return 0, err
	}
	width, height := rgb.Cols(), rgb.Rows()
	values := make([]float64, len(fruit))
	for i, d := range fruit {
		var red, green int
		centre, reach := geometry.Centre(d.Box), geometry.Diameter(d.Box)/4
		for y := max(0, int(centre.Y-reach)); y <= min(height-1, int(centre.Y+reach)); y++ {
			for x := max(0, int(centre.X-reach)); x <= min(width-1, int(centre.X+reach)); x++ {
				red, green = red+int(pixels[3*(y*width+x)]), green+int(pixels[3*(y*width+x)+1])
			}
		}
		values[i] = float64(red-green) / float64(red+green+1)
	}
	slices.Sort(values)
	return values[len(values)/2], nil
}
