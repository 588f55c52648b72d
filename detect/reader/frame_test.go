package reader

import (
	"testing"

	"bushel/eval/sim/simtest"
	"bushel/internal/geometry"
	"bushel/schemas"
)

func oneFrame(t *testing.T, model *Model, filter string) *schemas.Frame {
	t.Helper()
	return read(t, model, nil, film(t, "-i", simtest.Short(t, "sideways", 1).Files.Video, "-vf", "trim=start_frame=30,"+filter, "-frames:v", "1")...)[0]
}

func TestFlatColourScoresAsFullColourDoes(t *testing.T) {
	model := shipped(t)
	sum := func(filter string) (scores float32) {
		for _, d := range fruitIn(oneFrame(t, model, filter)) {
			scores += d.Score
		}
		return scores
	}
	if full, flat := sum("null"), sum("eq=contrast=0.55:saturation=0.55"); full < 35 || flat < 0.97*full || flat > 1.03*full {
		t.Errorf("the scores add up to %.1f, and to %.1f in flat colour", full, flat)
	}
}

func TestCornersAreSpreadAndNotOnFruit(t *testing.T) {
	frame := oneFrame(t, shipped(t), "null")
	var quarters [4]int
	for _, c := range frame.Corners {
		quarters[2*int(2*c.Y/float32(frame.Height))+int(2*c.X/float32(frame.Width))]++
		for _, d := range fruitIn(frame) {
			if geometry.Centre(d.Box).Minus(geometry.Point{X: float64(c.X), Y: float64(c.Y)}).Length() < geometry.Diameter(d.Box)/2.1 || len(c.Orb) != 32 {
				t.Fatalf("%v lies on %v, or has no descriptor", c, d.Box)
			}
		}
	}
	if min(quarters[0], quarters[1]) < 90 || min(quarters[2], quarters[3]) < 260 {
		t.Errorf("the picture's quarters have %v corners", quarters)
	}
}

func TestBlurIsMeasured(t *testing.T) {
	model := shipped(t)
	if sharp, smeared := oneFrame(t, model, "null").Blur, oneFrame(t, model, "avgblur=sizeX=5:sizeY=1").Blur; sharp > 1.3 || smeared < 4.4 {
		t.Errorf("sharp edges are %v px wide, and those smeared over 11 px are %v", sharp, smeared)
	}
}
