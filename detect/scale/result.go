package scale

import (
	"slices"

	"gocv.io/x/gocv"

	"bushel/detect/yolo"
	"bushel/internal/geometry"
	"bushel/schemas"
)

const (
	// minScore is the faintest candidate that is asked of the detector.
	minScore = 0.02
	// clearScore is a fruit whose size can stand for the frame's, once there are fewestClear of them.
	clearScore, fewestClear = 0.3, 3
	// topK is how many candidates make a confidence.
	topK = 8
	// confident is the confidence that needs no search for a better scale.
	confident = 0.5
	// Nor is anything larger sought if fewestPlain fruit reach plainScore, at plainSize times the detector's least size.
	fewestPlain, plainScore, plainSize = 2, 0.7, 1.25
	// worthwhileGain is how much more confident another setting must be. Less would let noise change it.
	worthwhileGain = 0.12
)

// Setting is a network, and the long side at which it is shown frames.
type Setting struct {
	Detector *yolo.Detector
	LongSide int
}

// Result is what a Setting found in a frame.
type Result struct {
	Setting
	// Picture is the frame as the detector saw it.
	Picture gocv.Mat
	// Candidates are in the picture's pixels, best first.
	Candidates []*schemas.Detection
}

// confidence is the mean score of the best few candidates.
func (r *Result) confidence() float64 {
	var sum float64
	for _, d := range r.Candidates[:min(topK, len(r.Candidates))] {
		sum += float64(d.Score)
	}
	return sum / topK
}

// fruitPixels returns the median diameter of the clear fruit, or 0 if there is too little to tell.
func (r *Result) fruitPixels() float64 {
	var sizes []float64
	for _, d := range yolo.Above(r.Candidates, clearScore) {
		sizes = append(sizes, geometry.Diameter(d.Box))
	}
	if len(sizes) < fewestClear {
		return 0
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}

// fruitArea returns the area of the fruit that the detector is sure of, in squares of the picture's long side.
func (r *Result) fruitArea() (area float64) {
	for _, d := range yolo.Above(r.Candidates, confident) {
		area += square(geometry.Diameter(d.Box) / float64(r.LongSide))
	}
	return area
}

func square(x float64) float64 { return x * x }

// tooLarge leaves any model a range of sizes that halving the scale cannot jump over.
func (r *Result) tooLarge() bool {
	return r.fruitPixels() > max(largePixels*r.Detector.MaxFruitPixels/scoutMaxPixels, 3*r.Detector.MinFruitPixels)
}

// uncertain says that another network or a larger picture might be worthwhile. Where a row begins, or a tree is bare,
// the nearest fruit is few but plain to see, and a search would only turn up the row behind.
func (r *Result) uncertain() bool {
	plain := 0
	for _, d := range yolo.Above(r.Candidates, plainScore) {
		if geometry.Diameter(d.Box) >= plainSize*r.Detector.MinFruitPixels {
			plain++
		}
	}
	return plain < fewestPlain && r.confidence() < confident+worthwhileGain
}

// beats says that a result is much more confident than another, or at least as confident of twice the fruit. On the
// fruit that both networks know, they are about even.
func (r *Result) beats(other *Result) bool {
	const chance = 4 // false fruit that either may be sure of
	gain := r.confidence() - other.confidence()
	return gain > worthwhileGain || gain >= 0 && len(yolo.Above(r.Candidates, clearScore)) >= 2*len(yolo.Above(other.Candidates, clearScore))+chance
}
