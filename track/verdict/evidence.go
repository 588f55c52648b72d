package verdict

import (
	"cmp"
	"math"

	"bushel/schemas"
	"bushel/track/frame"
	"bushel/track/motion"
)

const (
	// usualPixels is the diameter of fruit at which a calibration's term for pixels is 0.
	usualPixels = 24
	// viewsInPass is about how often a fruit is sampled as it crosses the picture.
	viewsInPass = 10
)

// calibrationOf returns a frame's. A detector that has none gets scout's weights in round figures, which count a still's
// fruit from the threshold up. Boxes that came without pixels are the user's, and may be of things of any size.
func calibrationOf(source *schemas.Frame) *schemas.Calibration {
	usual := &schemas.Calibration{Bias: 1, Score: 2.7, Presence: 1, Brevity: -2.5, Still: -1}
	if source.Scale > 0 {
		usual.Smallness = -4.5
	}
	return cmp.Or(source.Calibration, usual)
}

// evidence is what the frames say of a track. Its sums are weighted by how new each frame's viewpoint is.
type evidence struct {
	// Frames is the weight of all that showed its place, and Hits that of those that detected it.
	Frames, Hits float32
	// Scores and Sizes sum those detections', and Conditions the log odds that their frames gave any track. A size is a
	// share of the typical one in the nearest row.
	Scores, Sizes, Conditions float32
}

// conditions returns the log odds of a track before anything is known of it. Size is that of the nearest row's fruit.
func conditions(c *schemas.Calibration, source *schemas.Frame, size float64) float32 {
	odds := c.Bias
	if source.Still {
		odds += c.Still
	}
	if source.Scale > 0 {
		odds += c.Pixels * float32(math.Log(size*float64(source.Width)*float64(min(source.Scale, 1))/usualPixels))
	}
	return odds
}

// likely says that the track is more likely a fruit than not.
func (e evidence) likely(c *schemas.Calibration, observations uint32, still bool) bool {
	log := func(x float32) float32 { return float32(math.Log(float64(x))) }
	size, presence := log(min(e.Sizes/e.Hits, 1)), min(e.Hits/e.Frames, 1)
	odds := e.Conditions/e.Hits + c.Score*log(e.Scores/e.Hits) + c.Presence*log(presence) + c.Smallness*size*size
	if !still {
		// The frames of one pass weigh about 1. Another pass, a hover or more frames show the same views, and confirm nothing.
		odds += c.Brevity / max(min(float32(observations)/max(e.Frames, 1), presence*viewsInPass), 1)
	}
	return odds >= 0
}

func (e evidence) plus(other evidence) evidence {
	return evidence{e.Frames + other.Frames, e.Hits + other.Hits, e.Scores + other.Scores, e.Sizes + other.Sizes, e.Conditions + other.Conditions}
}

// trail is the camera's last stretch, newest last. It tells how long a new fruit's place was in view without it.
type trail []stride

type stride struct {
	Back   motion.Similarity
	Weight float32
}

func (t *trail) add(moved motion.Similarity, weight float32) {
	const finest = longestAbsence / 50.0
	if n := len(*t) - 1; n >= 0 && (*t)[n].Weight < finest {
		(*t)[n] = stride{moved.Inverse().Then((*t)[n].Back), (*t)[n].Weight + weight}
		return
	}
	*t = append((*t)[max(0, len(*t)-longestAbsence/finest):], stride{moved.Inverse(), weight})
}

// missed returns the weight of the earlier frames that showed a detection's place.
func (t trail) missed(d *frame.Detection, picture frame.Extent) (weight float32) {
	at, size := d.At, d.Size
	for i := len(t) - 1; i > 0 && weight < longestAbsence; i-- {
		// From much further away it was too small to find.
		if at, size = t[i].Back.Apply(at), size*t[i].Back.Zoom(); frame.Outside(at, picture) > -size/2 || size < 0.7*d.Size {
			break
		}
		weight += t[i-1].Weight
	}
	return weight
}
