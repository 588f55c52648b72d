package track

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
)

// clarity adds up how well the video shows its fruit, so that a low count from poor video does not pass as sure.
type clarity struct {
	Frames, Blurred      uint32
	Spots, Small, Strong uint64
}

func (c *clarity) add(frame *schemas.Frame) {
	if frame.Scale == 0 {
		return // boxes without pixels
	}
	c.Frames++
	var diameters []geometry.Weighted
	for _, d := range frame.Detections {
		if d.Score < frame.Threshold || d.Box == nil {
			continue
		}
		c.Spots++
		diameters = append(diameters, geometry.Weighted{Value: geometry.Diameter(d.Box), Weight: float64(d.Score)})
		if geometry.Diameter(d.Box) < smallestPixels {
			c.Small++
		}
		if d.Score > strongScore {
			c.Strong++
		}
	}
	if float64(frame.Blur) > blurredShare*max(geometry.Median(diameters), usualFruitShare*float64(max(frame.Width, frame.Height))) {
		c.Blurred++
	}
}

func (c *clarity) warnings(tally *schemas.Tally) (warnings []string) {
	if share := float64(c.Small) / float64(c.Spots); share > troubledShare {
		warnings = append(warnings, fmt.Sprintf("the fruit is too small to count well (%.0f %% of it is under %d pixels), so the count may be too low: fly closer, or film at a higher resolution", 100*share, smallestPixels))
	}
	if share := float64(c.Blurred) / float64(c.Frames); share > troubledShare {
		warnings = append(warnings, fmt.Sprintf("the video is too blurred to count well (%.0f %% of the frames), so the count may be too low: fly slower, or check the shutter and the focus", 100*share))
	}
	switch {
	case c.Frames > 0 && tally.Last && tally.Count == 0:
		warnings = append(warnings, "no fruit was found: there is none, or it is too small, too dull or too blurred to count")
	case len(warnings) == 0 && tally.Count > 0 && float64(c.Strong) < strongShare*float64(c.Spots):
		warnings = append(warnings, "the detector was sure of little of the fruit, so the count may be too low: the fruit may be too small, too dull or too blurred")
	}
	return warnings
}
