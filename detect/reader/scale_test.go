package reader

import (
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"bushel/internal/geometry"
	"bushel/internal/testkit"
	"bushel/schemas"
)

// dullFruit films mosaics of drone photos of unripe fruit, through a filter.
func dullFruit(t *testing.T, picture int, filter string, frames int) []*schemas.Segment {
	t.Helper()
	photos := filepath.Join(testkit.Shared(t, "data/photos/add256/test/images"), "*.jpg")
	filter = fmt.Sprintf("tile=3x2,trim=start_frame=%d:end_frame=%d,%s", picture, picture+1, filter)
	return film(t, "-pattern_type", "glob", "-i", photos, "-vf", filter, "-r", "15", "-frames:v", fmt.Sprint(frames))
}

func TestDullFruitIsFoundAtAnySize(t *testing.T) {
	model := shipped(t)
	for picture, c := range []struct {
		filter string
		fewest int
	}{{"null", 40}, {"scale=1920:-2,gblur=sigma=1.5", 18}, {"scale=864:-2,pad=1920:1080:500:250:0x607050", 22}} {
		frame := read(t, model, nil, dullFruit(t, picture, c.filter, 1)...)[0]
		if found := len(fruitIn(frame)); found < c.fewest || frame.Scale > 1 {
			t.Errorf("through %s: found %d fruit at a scale of %v", c.filter, found, frame.Scale)
		}
	}
}

func TestDullFruitIsFoundWhenItEntersWithinASegment(t *testing.T) {
	const enter = "pad=2304:768:1152:0:0x607050,loop=14:1,setpts=N/15/TB,crop=1152:768:min(n*100\\,1152):0"
	sampled := read(t, shipped(t), nil, dullFruit(t, 0, enter, 15)[0])
	if first, last := fruitIn(sampled[0]), fruitIn(sampled[len(sampled)-1]); len(first) > 0 || len(last) < 40 {
		t.Errorf("found %d fruit at first, and %d at last", len(first), len(last))
	}
}

func TestRipeFruitStaysWithTheUsualNetwork(t *testing.T) {
	model := shipped(t)
	frame := oneFrame(t, model, "pad=3200:1800:960:540:0x607050")
	if frame.Calibration != model.detector.Calibration || frame.Calibration == nil || frame.Scale <= 960.0/3200 {
		t.Errorf("chose a scale of %v, and a network with %v", frame.Scale, frame.Calibration)
	}
}

func TestLargeSoftFruitIsNotEnlarged(t *testing.T) {
	model, photos := shipped(t), filepath.Join(testkit.Shared(t, "data/photos/add256/test/images"), "*.jpg")
	// Fruit of 55 px, a few to a frame, among patches of sun that look like fruit when they are enlarged.
	for i, segment := range film(t, "-pattern_type", "glob", "-i", photos, "-vf", "tile=2x1,scale=1760:-2,setpts=2*N/TB", "-r", "0.5", "-g", "1", "-frames:v", "10") {
		if frame := read(t, model, nil, segment)[0]; frame.Scale > 0.55 || len(fruitIn(frame)) > 25 {
			t.Errorf("picture %d: found %d fruit at a scale of %v", i, len(fruitIn(frame)), frame.Scale)
		}
	}
}

func TestAFewPlainFruitNeedNoSearch(t *testing.T) {
	model := shipped(t)
	photos, err := filepath.Glob(filepath.Join(testkit.Shared(t, "data/walls/images"), "bbch81_*"))
	if len(photos) == 0 {
		t.Fatal("no photos of ripe fruit", err)
	}
	for _, photo := range photos {
		// A row begins: its first few apples come into view, before rows that are full of them.
		frame := read(t, model, nil, film(t, "-i", photo, "-vf", "scale=-2:920,crop=220:920:0:0,pad=1920:1080:1700:80:0x607050")...)[0]
		if frame.Scale != 0.5 || len(fruitIn(frame)) < 3 {
			t.Errorf("%s: found %d fruit at a scale of %v", photo, len(fruitIn(frame)), frame.Scale)
		}
	}
}

func TestTheScaleFollowsTheFruit(t *testing.T) {
	model := shipped(t)
	usual := fruitIn(oneFrame(t, model, "null"))
	if small := fruitIn(oneFrame(t, model, "pad=2560:1440:960:540:0x607050")); len(usual) < 48 || len(small) < len(usual)*95/100 {
		t.Errorf("found %d fruit, and %d of them in a picture four times as wide", len(usual), len(small))
	}
	centre, side := geometry.Centre(usual[0].Box), 1.8*geometry.Diameter(usual[0].Box)
	large := fruitIn(oneFrame(t, model, fmt.Sprintf("format=rgb24,crop=%.0f:%.0f:%.0f:%.0f,scale=1920:1080", side*16/9, side, centre.X-side*8/9, centre.Y-side/2)))
	if len(large) == 0 || math.Abs(geometry.Diameter(large[0].Box)-600) > 50 {
		t.Errorf("want a fruit of 600 px, got %v", large)
	}
}
