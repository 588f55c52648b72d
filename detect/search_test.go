package detect

import (
	"fmt"
	"path/filepath"
	"testing"

	"bushel/internal/sim/simtest"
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
