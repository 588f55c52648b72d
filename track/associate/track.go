package associate

import (
	"math"

	"bushel/internal/geometry"
	"bushel/schemas"
	"bushel/track/appearance"
	"bushel/track/caliper"
	"bushel/track/frame"
	"bushel/track/kalman"
	"bushel/track/motion"
	"bushel/track/odometry"
	"bushel/track/verdict"
)

const (
	// canopyDeviation is that of inverse depth within a canopy: about 25 cm, from 2.5 m.
	canopyDeviation = 0.1
	// LostDeviation of its place, in picture widths, ends a track.
	LostDeviation = 0.3
	// So does a place that is farOutside the picture.
	farOutside = 0.35
	// farAround is about 25 degrees of a circle. A fruit that stays hidden for longer has gone behind its tree, and its
	// track would only take the detections of others.
	farAround = 0.3
)

// Track is a fruit in or near the picture.
type Track struct {
	Fruit    verdict.Fruit
	Filter   kalman.Filter
	Landmark odometry.Landmark
	Crossing caliper.Crossing
	// Size is the diameter now. Clipped says that only boxes cut by the picture's edge have measured it.
	Size    float64
	Clipped bool
	// Score is that of the last observation, in thresholds.
	Score     float64
	Embedding appearance.Embedding
	// Coarse says that Embedding was made from a signature, and not yet refreshed.
	Coarse bool
	// Awaited says that it came from the map or has left the picture, and has not been seen since.
	Awaited bool
	// Unsure says that its last detection may have been something else.
	Unsure bool
	// Circled is how far the camera has gone around it since it was last seen or placed, in picture widths of parallax.
	Circled float64

	// These belong to the frame in hand, so checkpoints leave them out.
	predicted kalman.Filter
	detection *frame.Detection
}

// newTrack starts a track on a detection. Its inverse depth is taken from the neighbours of its own size, and is the more
// uncertain the less they are like it: a small fruit among large ones may hang in the row behind.
func newTrack(id uint32, d *frame.Detection, tracks []*Track, near *geometry.Grid) *Track {
	const reach = 0.12
	weights, mean, squares, growth := 0.05, 0.0, 0.0, 0.0
	for i := range near.Near(d.At, reach) {
		f, ratio := &tracks[i].Filter, math.Log(d.Size/tracks[i].Size)
		weight := max(0, 1-f.At.Minus(d.At).Length()/reach) / (1 + geometry.Square(ratio/0.3)) / (1 + f.InverseDepthVariance/geometry.Square(canopyDeviation/2))
		weights += weight
		mean, squares, growth = mean+weight*f.InverseDepth, squares+weight*geometry.Square(f.InverseDepth), growth+weight*ratio
	}
	mean, squares, growth = mean/weights, squares/weights, growth/weights
	variance := geometry.Square(canopyDeviation) + squares - mean*mean + geometry.Square(0.4*growth) + geometry.Square(0.15)/(1+10*weights)
	return &Track{
		Fruit: verdict.Fruit{ID: id}, Size: d.Size, Clipped: d.Clipped, detection: d,
		Filter: kalman.Filter{At: d.At, Covariance: d.Noise, InverseDepth: mean, InverseDepthVariance: variance},
	}
}

// correct updates the filter with a matched detection.
func (t *Track) correct(d *frame.Detection) {
	noise, residual, cosine := d.Noise, d.At.Minus(t.Filter.At), t.Cosine(d.Embedding)
	// A faint detection that does not look like the fruit may be a leaf beside it, and must not lead the track away.
	if t.Unsure = d.Score < t.Fruit.MeanScore()/2 && !(cosine > appearance.MatchCosine) || cosine < evenCosine/2; t.Unsure {
		noise = noise.Times(9)
	} else if t.Filter.Covariance.Plus(noise).Mahalanobis(residual) > gateChi2 {
		// The filter was wrong, and probably about the depth too.
		t.Filter.Covariance = t.Filter.Covariance.Plus(kalman.Isotropic(geometry.Square(residual.Length())))
		t.Filter.InverseDepthVariance += geometry.Square(canopyDeviation / 2)
	}
	t.Filter = t.Filter.Update(d.At, noise)
}

// learn takes a detection's size and embedding.
func (t *Track) learn(d *frame.Detection) {
	// A clear detection replaces more of the past than a faint one.
	share := min(max(0.3*d.Score/max(t.Fruit.MeanScore(), 1), 0.1), 0.5)
	switch {
	case t.Clipped:
		t.Size, t.Clipped = d.Size, d.Clipped
	case !d.Clipped:
		t.Size += share * (d.Size - t.Size)
	}
	if len(d.Embedding) > 0 && !t.Unsure {
		if t.Coarse || t.Fruit.Observations == 1 {
			share = 0.5
		}
		t.Embedding, t.Coarse = t.Embedding.Blend(d.Embedding, share), false
	}
	t.Score, t.Awaited, t.Circled = d.Score, false, 0
}

// Detection returns the track's on the frame in hand, or nil.
func (t *Track) Detection() *frame.Detection { return t.detection }

// Unmatch takes that detection from it, between Scene.Match and Scene.Update.
func (t *Track) Unmatch() { t.detection = nil }

// Observation returns that detection, moved halfway to the track's place and size, which jitter less. Boxes that came
// without pixels are the user's, and stay as they are.
func (t *Track) Observation(now *frame.Frame) *schemas.Observation {
	d, o := t.detection, now.Observation(t.detection, t.Fruit.ID)
	if now.Source.Scale != 0 && !d.Clipped {
		centre := d.At.Plus(t.Filter.At).Times(0.5).Plus(now.Extent).Times(float64(now.Source.Width))
		growth := float32(math.Sqrt(t.Size / d.Size))
		width, height := growth*o.Box.Width, growth*o.Box.Height
		o.Box = &schemas.Box{Left: float32(centre.X) - width/2, Top: float32(centre.Y) - height/2, Width: width, Height: height}
	}
	return o
}

// Cosine compares the track's embedding with another. It is NaN if either is unknown.
func (t *Track) Cosine(other appearance.Embedding) float64 {
	if t.Coarse {
		return t.Embedding.Cosine(other) / appearance.SignLoss
	}
	return t.Embedding.Cosine(other)
}

func (t *Track) matchWith(d *frame.Detection) motion.Match {
	return motion.Match{From: t.Filter, To: d.At, Noise: d.Noise, Size: d.Size, Growth: d.Size / t.Size}
}

// Placed says that the track's place is known well enough to miss it there.
func (t *Track) Placed() bool { return t.Filter.Covariance.Deviation() < max(1.5*t.Size, 0.02) }

// Lost says that a fruit has no track, or may not be where its track is.
func (t *Track) Lost() bool {
	const longMissed = 0.15
	return t == nil || t.Awaited || !t.Placed() || t.Fruit.Absence > longMissed
}

// Ended says that a track can no longer be followed, so that only the map can bring its fruit back.
func (t *Track) Ended(picture frame.Extent) bool {
	return frame.Outside(t.Filter.At, picture) > farOutside || t.Filter.Covariance.Deviation() > LostDeviation ||
		t.Circled > farAround || t.Fruit.TooFar(t.Size)
}
