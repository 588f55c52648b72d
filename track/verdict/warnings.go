package verdict

import (
	"fmt"

	"bushel/internal/geometry"
	"bushel/schemas"
)

const (
	// smallestPixels is the diameter in the source below which much fruit is missed at any scale.
	smallestPixels = 12
	// blurredShare is the width of edges, in fruit diameters, at which the detector starts to miss fruit.
	blurredShare = 0.16
	// usualFruitShare is an apple's share of the picture's long side from 2.5 m, for where blur hides them all.
	usualFruitShare = 1.0 / 60
	// In good video about half of the fruit scores above strongScore; under strongShare of it is a warning.
	strongScore, strongShare = 0.5, 0.15
	// troubledShare is the share of the fruit or the frames that earns a warning.
	troubledShare = 1.0 / 3
	// A canopy runs out of the picture if the fruit within edgeBand of the picture's height from its edge is at least
	// edgeDensity as dense as over the whole picture. Fewer than fewestJudged fruit say nothing.
	edgeBand, edgeDensity, fewestJudged = 0.08, 0.5, 50
)

// Clarity adds up how well the video shows its fruit, so that a low count from poor video does not pass as sure.
type Clarity struct {
	Frames, Blurred           uint32
	Detections, Small, Strong uint64
}

// Add takes a sampled frame. Fruit that the camera passes lengthways comes at least twice as near as most of it is.
func (c *Clarity) Add(frame *schemas.Frame, lengthways bool) {
	if frame.Scale == 0 {
		return // boxes without pixels
	}
	c.Frames++
	var diameters []geometry.Weighted
	for _, d := range frame.Detections {
		if d.Score >= frame.Threshold && d.Box != nil {
			diameters = append(diameters, geometry.Weighted{Value: geometry.Diameter(d.Box), Weight: float64(d.Score)})
			c.Detections++
			c.Small += uint64(one(geometry.Diameter(d.Box)*float64(1+one(lengthways)) < smallestPixels))
			c.Strong += uint64(one(d.Score > strongScore))
		}
	}
	diameter := max(geometry.Median(diameters), usualFruitShare*float64(max(frame.Width, frame.Height)))
	c.Blurred += one(float64(frame.Blur) > blurredShare*diameter)
}

// Warnings says why a tally's count may be too low.
func (c *Clarity) Warnings(tally *schemas.Tally) (warnings []string) {
	if share := float64(c.Small) / float64(c.Detections); share > troubledShare {
		warnings = append(warnings, fmt.Sprintf("the fruit is too small to count well (%.0f %% of it is under %d pixels), so the count may be too low: fly closer, or film at a higher resolution", 100*share, smallestPixels))
	}
	if share := float64(c.Blurred) / float64(c.Frames); share > troubledShare {
		warnings = append(warnings, fmt.Sprintf("the video is too blurred to count well (%.0f %% of the frames), so the count may be too low: fly slower, or check the shutter and the focus", 100*share))
	}
	switch {
	case c.Frames > 0 && tally.Last && tally.Count == 0:
		warnings = append(warnings, "no fruit was found: there is none, or it is too small, too dull or too blurred to count")
	case len(warnings) == 0 && tally.Count > 0 && float64(c.Strong) < strongShare*float64(c.Detections):
		warnings = append(warnings, "the detector was sure of little of the fruit, so the count may be too low: the fruit may be too small, too dull or too blurred")
	}
	return warnings
}

// coverage adds up what the camera's path let it tell of the counted fruit, as each leaves the view.
type coverage struct {
	Fruit uint32
	// Flat had no parallax against the ground, and Top and Bottom hung at those edges of the picture.
	Flat, Top, Bottom uint32
}

func (c *coverage) add(f *Fruit, halfHeight float64) {
	edge := float32(halfHeight * (1 - 2*edgeBand))
	if f.Place.Lengthways {
		edge = float32(halfHeight) // all such fruit leaves by an edge
	}
	*c = coverage{c.Fruit + 1, c.Flat + one(!f.HadParallax), c.Top + one(f.Place.Down < -edge), c.Bottom + one(f.Place.Down > edge)}
}

// Warnings says what the camera's path left untold.
func (j *Judge) Warnings() (warnings []string) {
	c := j.Coverage
	if float64(c.Flat) > troubledShare*float64(c.Fruit) {
		warnings = append(warnings, "windfalls could not be told from fruit on the trees, so any in view are in the count: that takes pictures from a camera that moves along the row")
	}
	overflow := func(fruit uint32, edge, pass string) {
		if c.Fruit >= fewestJudged && float64(fruit) > edgeDensity*edgeBand*float64(c.Fruit) {
			warnings = append(warnings, "the canopy runs out of the "+edge+" of the picture, so the count is of part of it: add a "+pass+" pass, or fly further from the row")
		}
	}
	overflow(c.Top, "top", "higher")
	overflow(c.Bottom, "bottom", "lower")
	return warnings
}
