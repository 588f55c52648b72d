package detect

import (
	"fmt"
	"path/filepath"
	"testing"

	"bushel/internal/testkit"
)

// The second network takes over only where it is as sure as scout, so several pictures are tried, as soft as video.
func TestDullFruitIsHandedOver(t *testing.T) {
	model, photos := shipped(t), filepath.Join(testkit.Shared(t, "data/photos/add256/test/images"), "*.jpg")
	for picture := 1; picture <= 6; picture++ {
		filter := fmt.Sprintf("tile=3x2,trim=start_frame=%d,scale=1920:-2,gblur=sigma=1.5", picture)
		frame := read(t, model, nil, film(t, "-pattern_type", "glob", "-i", photos, "-vf", filter, "-frames:v", "1")...)[0]
		t.Logf("%d fruit at a scale of %v", len(fruitIn(frame)), frame.Scale)
		if len(fruitIn(frame)) >= 10 && frame.Scale < 1.5 {
			return
		}
	}
	t.Error("no picture's fruit was found without enlarging")
}
