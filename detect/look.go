package detect

import (
	"cmp"
	"image"
	"math"
	"slices"

	"gocv.io/x/gocv"

	"bushel/detect/vision"
	"bushel/internal/geometry"
	"bushel/internal/media/decode"
	"bushel/schemas"
)

// Candidates below the threshold are kept, in shares of it, because a fruit is judged by its whole history.
const (
	// keptShare is the faintest candidate that the tracker gets. Fainter ones add clutter and no evidence.
	keptShare = 0.2
	// describedShare is the faintest that gets an appearance vector; a hundred cost a fifth of a detection.
	describedShare = 0.6
	// clearScore is a fruit whose size and colour can stand for the frame's, once there are fewestClear of them.
	clearScore, fewestClear = 0.3, 3
	// hintScore is the faintest that is asked of the detector, for judging how strong a scale is.
	hintScore = 0.02
)

// setting is a network, and the long side at which it is shown frames.
type setting struct {
	detector *vision.Detector
	longSide int
}

// finding is what a setting found in a frame, in the picture's pixels.
type finding struct {
	setting
	picture    gocv.Mat
	candidates []*schemas.Detection
}

func (s setting) find(frame *decode.Frame) (finding, error) {
	width, height := frame.Size()
	size := fit(width, height, s.longSide)
	picture, err := pictureOf(frame, size.X, size.Y)
	if err != nil {
		return finding{}, err
	}
	candidates, err := s.detector.Find(picture, hintScore)
	if err != nil {
		picture.Close()
		return finding{}, err
	}
	return finding{s, picture, candidates}, nil
}

// look finds the fruit in a frame.
func (r *Reader) look(frame *decode.Frame, described bool) (*schemas.Frame, error) {
	found, err := r.findAtBestScale(frame)
	if err != nil {
		return nil, err
	}
	defer found.picture.Close()
	width, height := frame.Size()
	across, down := float32(width)/float32(found.picture.Cols()), float32(height)/float32(found.picture.Rows())
	threshold := cmp.Or(r.settings.GetThreshold(), float32(found.detector.Threshold))
	kept := distinct(above(found.candidates, keptShare*threshold))
	if described {
		if err := r.model.embedder.Describe(found.picture, above(kept, describedShare*threshold)); err != nil {
			return nil, err
		}
	}
	looked := &schemas.Frame{
		Number: frame.Number, TimeMs: frame.TimeMS, Width: uint32(width), Height: uint32(height),
		Detections: kept, Threshold: threshold, Blur: float32(r.scale.blur), Scale: 1 / across, Calibration: found.detector.Calibration,
	}
	for _, d := range kept {
		d.Box = &schemas.Box{Left: d.Box.Left * across, Top: d.Box.Top * down, Width: d.Box.Width * across, Height: d.Box.Height * down}
	}
	if described {
		looked.Corners, err = findCorners(frame, above(kept, describedShare*threshold))
	}
	return looked, err
}

// distinct drops the second boxes that the detector puts on part of a fruit, or astride two. Its own suppression
// lets them through to find more on one photo; over a flight, nearly all of them would count a fruit twice.
func distinct(candidates []*schemas.Detection) []*schemas.Detection {
	const mostIoU, mostInside = 0.25, 0.5
	reach := func(b *schemas.Box) float64 { return 1.5 * geometry.Diameter(b) }
	kept, _ := geometry.Thin(candidates, reach, func(a, b *schemas.Box) bool {
		smaller := min(geometry.Diameter(a), geometry.Diameter(b))
		return geometry.IoU(a, b) > mostIoU || geometry.Overlap(a, b) > mostInside*smaller*smaller
	})
	return kept
}

// above returns the leading candidates, which are sorted, down to a score.
func above(candidates []*schemas.Detection, score float32) []*schemas.Detection {
	if end := slices.IndexFunc(candidates, func(d *schemas.Detection) bool { return d.Score < score }); end >= 0 {
		return candidates[:end]
	}
	return candidates
}

// fruitPixels returns the median diameter of the clear fruit, or 0 if there is too little to tell.
func fruitPixels(candidates []*schemas.Detection) float64 {
	var sizes []float64
	for _, d := range above(candidates, clearScore) {
		sizes = append(sizes, geometry.Diameter(d.Box))
	}
	if len(sizes) < fewestClear {
		return 0
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}

// fit returns a picture's size when scaled to the given long side.
func fit(width, height, longSide int) image.Point {
	scale := float64(longSide) / float64(max(width, height))
	return image.Pt(max(1, int(math.Round(float64(width)*scale))), max(1, int(math.Round(float64(height)*scale))))
}
