package detect

import (
	"fmt"
	"path/filepath"
	"testing"

	"bushel/eval/sim/simtest"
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
	for picture, filter := range []string{"null", "scale=1920:-2,gblur=sigma=1.5", "scale=864:-2,pad=1920:1080:500:250:0x607050"} {
		frame := read(t, model, nil, dullFruit(t, picture, filter, 1)...)[0]
		if found := len(fruitIn(frame)); found < 10 || frame.Scale > 2 {
			t.Errorf("through %s: found %d fruit at a scale of %v", filter, found, frame.Scale)
		}
	}
}

func TestDullFruitIsFoundWhenItEntersWithinASegment(t *testing.T) {
	const enter = "pad=2304:768:1152:0:0x607050,loop=14:1,setpts=N/15/TB,crop=1152:768:min(n*100\\,1152):0"
	looked := read(t, shipped(t), nil, dullFruit(t, 0, enter, 15)[0])
	if first, last := fruitIn(looked[0]), fruitIn(looked[len(looked)-1]); len(first) > 0 || len(last) < 10 {
		t.Errorf("found %d fruit at first, and %d at last", len(first), len(last))
	}
}

func TestRipeFruitStaysWithTheUsualNetwork(t *testing.T) {
	model, video := shipped(t), simtest.Short(t, "sideways", 1).Files.Video
	reader := model.NewReader(nil)
	defer reader.Close()
	segment := film(t, "-i", video, "-vf", "trim=start_frame=30,pad=3200:1800:960:540:0x607050", "-frames:v", "1")[0]
	if _, err := reader.Read(t.Context(), segment); err != nil || reader.scale.detector != model.detector || reader.scale.longSide <= usualSide {
		t.Errorf("chose %+v, %v", reader.scale, err)
	}
}

func TestLargeSoftFruitIsNotEnlarged(t *testing.T) {
	model, photos := shipped(t), filepath.Join(testkit.Shared(t, "data/photos/add256/test/images"), "*.jpg")
	// Fruit of 55 px, a few to a frame, among patches of sun that look like fruit when they are enlarged.
	for i, segment := range film(t, "-pattern_type", "glob", "-i", photos, "-vf", "tile=2x1,scale=1760:-2,setpts=2*N/TB", "-r", "0.5", "-g", "1", "-frames:v", "10") {
		if frame := read(t, model, nil, segment)[0]; frame.Scale > 1.1 || len(fruitIn(frame)) > 25 {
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
		if frame.Scale != 0.5 || len(fruitIn(frame)) < 2 {
			t.Errorf("%s: found %d fruit at a scale of %v", photo, len(fruitIn(frame)), frame.Scale)
		}
	}
}
