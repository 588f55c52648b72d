package track

import (
	"math"

	"bushel/internal/geometry"
	"bushel/track/odometry"
)

// canopyRelief is the deviation of relief within a canopy: about 25 cm, from 2.5 m.
const canopyRelief = 0.1

// track is a fruit in or near the view.
type track struct {
	Record   fruit
	Visit    visit
	Filter   filter
	Landmark odometry.Landmark
	// Size is the diameter now. Clipped says that only boxes cut by the picture's edge have measured it.
	Size    float64
	Clipped bool
	// Score is that of the last observation, in thresholds.
	Score float64
	Look  appearance
	// Coarse says that Look was made from a signature, and not yet refreshed.
	Coarse bool
	// Awaited says that it was recalled or has left the picture, and has not been seen since.
	Awaited bool
	// Unsure says that its last spot may have been something else.
	Unsure bool
	// Circled is how far the camera has gone around it since it was seen or recalled, in picture widths of parallax.
	Circled float64
}

// newTrack starts a track on a spot. Its relief is taken from the neighbours of its own size, and is the more
// doubtful the less they are like it: a small fruit among large ones may hang in the row behind.
func newTrack(id uint32, p *spot, tracks []*track, near *geometry.Grid) *track {
	const reach = 0.12
	weights, relief, squares, growth := 0.05, 0.0, 0.0, 0.0
	for i := range near.Near(p.at, reach) {
		n := tracks[i]
		ratio := math.Log(p.size / n.Size)
		weight := max(0, 1-n.Filter.At.Minus(p.at).Length()/reach) / (1 + square(ratio/0.3)) / (1 + n.Filter.ReliefVariance/square(canopyRelief/2))
		weights += weight
		relief, squares, growth = relief+weight*n.Filter.Relief, squares+weight*square(n.Filter.Relief), growth+weight*ratio
	}
	relief, squares, growth = relief/weights, squares/weights, growth/weights
	variance := square(canopyRelief) + squares - square(relief) + square(0.4*growth) + square(0.15)/(1+10*weights)
	return &track{
		Record: fruit{ID: id}, Size: p.size, Clipped: p.clipped,
		Filter: filter{At: p.at, AtSpread: p.noise, Relief: relief, ReliefVariance: variance},
	}
}

// correct updates the filter with a matched spot.
func (t *track) correct(p *spot) {
	noise, miss := p.noise, p.at.Minus(t.Filter.At)
	// A faint spot that does not look like the fruit may be a leaf beside it, and must not lead the track away.
	if t.Unsure = p.score < t.Record.Evidence.mean()/2 && !(t.cosine(p.look) > lookalikeCosine) || t.cosine(p.look) < evenCosine/2; t.Unsure {
		noise = noise.times(9)
	} else if t.Filter.AtSpread.plus(noise).mahalanobis(miss) > gateChi2 {
		// The filter was wrong, and probably about the relief too.
		t.Filter.AtSpread = t.Filter.AtSpread.plus(round(miss.Length()))
		t.Filter.ReliefVariance += square(canopyRelief / 2)
	}
	t.Filter = t.Filter.update(p.at, noise)
}

// see takes a spot's size and looks.
func (t *track) see(p *spot) {
	// A clear observation replaces more of the past than a faint one.
	share := min(max(0.3*p.score/max(t.Record.Evidence.mean(), 1), 0.1), 0.5)
	switch {
	case t.Clipped:
		t.Size, t.Clipped = p.size, p.clipped
	case !p.clipped:
		t.Size += share * (p.size - t.Size)
	}
	if len(p.look) > 0 && !t.Unsure {
		if t.Coarse || t.Record.Observations == 1 {
			share = 0.5
		}
		t.Look, t.Coarse = t.Look.blend(p.look, share), false
	}
	t.Score, t.Awaited, t.Circled = p.score, false, 0
}

// cosine compares the track's looks with others. It is NaN if either is unknown.
func (t *track) cosine(look appearance) float64 {
	if len(t.Look) == 0 || len(look) == 0 {
		return math.NaN()
	}
	if t.Coarse {
		return t.Look.cosine(look) / signLoss
	}
	return t.Look.cosine(look)
}

func (t *track) pairWith(p *spot) pair {
	return pair{from: t.Filter, to: p.at, noise: p.noise, size: p.size, growth: p.size / t.Size}
}

// placed says that the track's place is known well enough to miss it there.
func (t *track) placed() bool { return t.Filter.AtSpread.deviation() < max(1.5*t.Size, 0.02) }

// astray says that a fruit is not tracked, or may not be where its track is.
func (t *track) astray() bool {
	const longMissed = 0.15
	return t == nil || t.Awaited || !t.placed() || t.Record.Absence > longMissed
}

// gone says that a track can no longer be followed, so that only the map can bring its fruit back.
func (t *track) gone(corner point) bool {
	return outside(t.Filter.At, corner) > farOutside || t.Filter.AtSpread.deviation() > lostTrack ||
		t.Circled > farAround || t.Record.tooFar(t.Size)
}

func gridOf(tracks []*track) *geometry.Grid {
	near := geometry.NewGrid(0.06)
	for i, t := range tracks {
		near.Add(t.Filter.At, i)
	}
	return near
}
