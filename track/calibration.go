package track

import (
	"cmp"
	"math"

	"bushel/schemas"
)

const (
	// usualPixels is the diameter of fruit at which a calibration's term for pixels is 0.
	usualPixels = 24
	// viewsInPass is about how often the detector looks at a fruit that crosses the picture.
	viewsInPass = 10
)

// calibrationOf returns a frame's. A detector that has none gets scout's weights in round figures, which count a still's
// fruit from the threshold up. Boxes that came without pixels are the user's, and may be of things of any size.
func calibrationOf(frame *schemas.Frame) *schemas.Calibration {
	usual := &schemas.Calibration{Bias: 1, Score: 2.7, Presence: 1, Brevity: -2.5, Still: -1}
	if frame.Scale > 0 {
		usual.Smallness = -4.5
	}
	return cmp.Or(frame.Calibration, usual)
}

// evidence is what a track's looks add up to. Its sums are weighted by the looks.
type evidence struct {
	// Looks is the weight of all looks at its place, and Hits that of those that detected it.
	Looks, Hits float32
	// Scores and Sizes sum those detections', and Conditions the log odds that their frames gave any track. A size is a
	// share of the typical one in the nearest row.
	Scores, Sizes, Conditions float32
}

// mean is the mean score over all looks, a miss being 0. It does not grow with their number, as a best score would.
func (e *evidence) mean() float64 {
	if e.Looks == 0 {
		return 0
	}
	return float64(e.Scores / e.Looks)
}

// conditions returns the log odds of a track before anything is known of it. Size is that of the nearest row's fruit.
func conditions(c *schemas.Calibration, frame *schemas.Frame, size float64) float32 {
	odds := c.Bias
	if frame.Still {
		odds += c.Still
	}
	if frame.Scale > 0 {
		odds += c.Pixels * float32(math.Log(size*float64(frame.Width)*float64(min(frame.Scale, 1))/usualPixels))
	}
	return odds
}

// likely says that the track is more likely a fruit than not.
func (e *evidence) likely(c *schemas.Calibration, observations uint32, still bool) bool {
	log := func(x float32) float32 { return float32(math.Log(float64(x))) }
	size, presence := log(min(e.Sizes/e.Hits, 1)), min(e.Hits/e.Looks, 1)
	odds := e.Conditions/e.Hits + c.Score*log(e.Scores/e.Hits) + c.Presence*log(presence) + c.Smallness*size*size
	if !still {
		// The looks of one pass weigh about 1. Another pass, a hover or more frames show the same views, and confirm nothing.
		odds += c.Brevity / max(min(float32(observations)/max(e.Looks, 1), presence*viewsInPass), 1)
	}
	return odds >= 0
}

// plus joins the evidence of two identities. Within one pass, each has counted the other's detections as misses.
func (e *evidence) plus(other *evidence, onePass bool) evidence {
	sum := evidence{e.Looks + other.Looks, e.Hits + other.Hits, e.Scores + other.Scores, e.Sizes + other.Sizes, e.Conditions + other.Conditions}
	if onePass {
		sum.Looks = max(e.Looks, other.Looks, sum.Hits)
	}
	return sum
}
