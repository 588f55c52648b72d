package count

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"bushel/app/flights"
	"bushel/app/roles"
	. "bushel/internal/server/servertest"
	"bushel/internal/testkit"
)

// The reference misses some real fruit, so a count may be further above it than below. With its windfalls, each walk is
// at least half as much again.
func TestRealWalksCountTheTreesAndNotTheGround(t *testing.T) {
	local, err := StartLocal(t.Context(), roles.Detection{Device: "cpu"})
	Must(t, err)
	defer local.Close()
	for _, name := range []string{"row1-back", "row2-front", "row3-back", "row4-front"} {
		walk, cropped := testkit.Shared(t, "data/walks/"+name), filepath.Join(t.TempDir(), name+"-cropped.mp4")
		var reference struct{ Fruit [][]float64 }
		Must(t, json.Unmarshal(ReadFile(t, walk+".json"), &reference))
		testkit.FFmpeg(t, "-i", walk+".mp4", "-vf", "crop=720:700:0:0", "-g", "1", "-preset", "ultrafast", "-crf", "16", cropped)
		result, err := local.Count(flights.Inputs("default", []string{walk + ".mp4", cropped}), nil)
		Must(t, err)
		Must(t, result.Err())
		whole, top := result.Flights[0], result.Flights[1]
		if share := float64(whole.Count) / float64(len(reference.Fruit)); share < 0.9 || share > 1.3 || whole.Windfalls < 130 {
			t.Errorf("%s: %d fruit and %d windfalls, where the trees hold %d", name, whole.Count, whole.Windfalls, len(reference.Fruit))
		}
		if top.Count < whole.Count/2 || top.Windfalls > top.Count/50 {
			t.Errorf("%s without its ground: %d fruit and %d windfalls", name, top.Count, top.Windfalls)
		}
	}
}
