package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"

	"bushel/app/demo"
	"bushel/eval/score"
)

// jsonOf runs a command line in this process.
func jsonOf[T any](t *testing.T, args ...string) (result T) {
	t.Helper()
	var out bytes.Buffer
	root := rootCommand()
	root.SetOut(&out)
	root.SetArgs(append(args, "--json"))
	if err := root.ExecuteContext(t.Context()); err != nil {
		t.Fatalf("bushel %q: %v", args, err)
	}
	if err := json.Unmarshal(out.Bytes(), &result); err != nil {
		t.Fatalf("bushel %q printed %q: %v", args, &out, err)
	}
	return result
}

func TestTheDemoForecastsTheSimulatedCropAndLeavesNothing(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	got := jsonOf[demo.Result](t, "demo", "--rows", "1", "--trees", "6")
	if total := got.Orchard; math.Abs(float64(total.Visible)/float64(got.Truth.Visible)-1) > 0.06 || got.FlightSum < total.Visible*3/2 ||
		!total.Calibrated || total.Coverage >= 1 || got.Truth.Fruit < total.FruitLow || got.Truth.Fruit > total.FruitHigh {
		t.Errorf("forecast %+v from flights that add up to %d, against %+v", total, got.FlightSum, got.Truth)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("the demo left %v", left)
	}
}

func TestSimulatedTracksScorePerfectlyAgainstThemselves(t *testing.T) {
	folder := t.TempDir()
	filmed := jsonOf[struct{ Count int }](t, "simulate", filepath.Join(folder, "a.mp4"), "--trees", "2", "--height", "90", "--fps", "3")
	tracks := filepath.Join(folder, "a.gt.txt")
	got := jsonOf[score.Tracking](t, "eval", "tracks", tracks, tracks)
	if got.Count != filmed.Count || min(got.MOTA, got.IDF1, got.HOTA, got.Fruit.F1) < 0.999 {
		t.Fatalf("got %+v for %d apples", got, filmed.Count)
	}
}
