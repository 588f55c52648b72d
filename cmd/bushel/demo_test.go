package main

import (
	"bytes"
	"encoding/json"
	"math"
	"path/filepath"
	"testing"

	"bushel/internal/score"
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

func TestTheDemoCountsEachAppleOnce(t *testing.T) {
	got := jsonOf[score.Tracking](t, "demo")
	if got.TrueCount < 100 || math.Abs(float64(got.Count)/float64(got.TrueCount)-1) > 0.1 {
		t.Fatalf("counted %d of %d", got.Count, got.TrueCount)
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
