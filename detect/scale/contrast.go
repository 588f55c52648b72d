package scale

import (
	"gocv.io/x/gocv"

	"bushel/internal/media/decode"
)

const (
	// clippedShare of a picture's values may lie beyond each end of its range.
	clippedShare = 0.005
	// A picture whose range is under usualRange grey levels is stretched to that, by at most mostGain. More would make
	// fruit out of the noise in bare ground.
	usualRange, mostGain = 230, 2
)

// pictureOf returns a frame at a long side, in the contrast that detectors are trained on. A log profile or haze leaves part of the
// range unused, and takes as much from the colours. The caller closes it.
func pictureOf(frame *decode.Frame, longSide int) (gocv.Mat, error) {
	size := frame.Fit(longSide)
	rgb, err := frame.RGB(size.X, size.Y)
	if err != nil {
		return rgb, err
	}
	low, high := rangeOf(rgb)
	if gain := min(usualRange/float32(high-low+1), mostGain); gain > 1 {
		// The unused levels below and above shrink alike.
		fixed := 255 * float32(low) / float32(255-high+low)
		if err := rgb.ConvertToWithParams(&rgb, rgb.Type(), gain, fixed*(1-gain)); err != nil {
			rgb.Close()
			return gocv.Mat{}, err
		}
	}
	return rgb, nil
}

func rangeOf(rgb gocv.Mat) (low, high int) {
	values, _ := rgb.DataPtrUint8() // fails only for a region of another Mat
	const step = 61                 // shares no factor with the three colours
	var counts [256]int
	for i := 0; i < len(values); i += step {
		counts[values[i]]++
	}
	clipped := int(clippedShare * float64(len(values)/step))
	for below := counts[0]; below <= clipped; below += counts[low] {
		low++
	}
	high = len(counts) - 1
	for above := counts[high]; above <= clipped; above += counts[high] {
		high--
	}
	return low, high
}
