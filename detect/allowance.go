package detect

import (
	"math"
	"slices"

	"gocv.io/x/gocv"

	"bushel/internal/geometry"
	"bushel/schemas"
)

// The shipped detector knows red fruit by its colour, and green fruit by a shape that blur and compression soon
// spoil. These constants, fitted to counts of whole flights, say what score fruit of each kind needs.
const (
	// ripeScore is needed on ripe fruit in sharp video, and no fruit needs less than leastScore.
	ripeScore, leastScore = 0.213, 0.085
	// ripeRedness is the excess of red over green, as a share of both, from which fruit is fully ripe.
	ripeRedness = 0.12
	// greenShare is what green fruit needs of ripeScore.
	greenShare = 0.52
	// Between these widths of edges, in sixteenths of a fruit, green fruit's need falls by half.
	sharpEdge, softEdge = 0.75, 1.2
	// Between these diameters in the source, any fruit's need falls by about as much.
	fewPixels, enoughPixels = 21, 28
)

// allowance returns the share of the frame's threshold that its fruit needs, or 0 if it shows too little to tell.
func allowance(found finding, frame *schemas.Frame) (float32, error) {
	pixels := fruitPixels(found.candidates)
	if pixels == 0 {
		return 0, nil
	}
	red, err := redness(found.picture, above(found.candidates, clearScore))
	clamp := func(x, low, high float64) float64 { return min(max(x, low), high) }
	green, sourcePixels := 1-clamp(red/ripeRedness, 0, 1), pixels/float64(frame.Scale)
	softness := clamp(float64(frame.Blur*frame.Scale)*16/clamp(pixels, 16, 40), sharpEdge, softEdge) / sharpEdge
	need := ripeScore * math.Pow(greenShare/math.Pow(softness, 1.6), green) * math.Pow(clamp(sourcePixels, fewPixels, enoughPixels)/enoughPixels, 2.7)
	// The floor is reached gradually, and large fruit draws surer answers, true and false.
	need = math.Sqrt(math.Hypot(square(need), square(leastScore))) * clamp(min(pixels, sourcePixels), 20, 40) / 20
	return float32(need) / frame.Threshold, err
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
