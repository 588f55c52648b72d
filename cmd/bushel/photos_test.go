package main

import (
	"math"
	"os/exec"
	"path/filepath"
	"testing"

	"bushel/eval/score"
	"bushel/internal/testkit"
)

func TestRealPhotosFlownThereAndBackCountOnce(t *testing.T) {
	flight := filepath.Join(t.TempDir(), "flight")
	film := exec.CommandContext(t.Context(), "../../toolchain/python", "python", "../../bench/make_flight.py",
		testkit.Shared(t, "data/walls"), flight+".mp4", "--path", "return", "--fps", "6", "--seed", "0")
	if out, err := film.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	jsonOf[any](t, "count", flight+".mp4", "--tracks", flight+".txt", "--device", "cpu")
	got := jsonOf[score.Tracking](t, "eval", "tracks", flight+".gt.txt", flight+".txt")
	if math.Abs(got.CountError) > 0.08 || got.Fruit.F1 < 0.85 || got.Fruit.Doubled > 0.02 {
		t.Errorf("got %+v", got)
	}
}
