package fleettest

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"bushel/app/count"
	"bushel/app/flights"
	"bushel/eval/sim"
	"bushel/eval/sim/simtest"
	. "bushel/internal/server/servertest"
	"bushel/internal/testkit"
)

// What the tests share: the programs, and the undisturbed counts.
var (
	programs   Programs
	references sync.Map // by name
)

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "bushel-fleet-")
	if err == nil {
		defer os.RemoveAll(folder)
		programs, err = Build(folder)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

// reference is a video with what `bushel count` makes of it.
type reference struct {
	video  string
	result count.FlightResult
	tracks string
}

// outAndBack is a flight that returns over fruit that it has counted, so that a tracker which lost its map would show.
// Its keyframes come every so many frames; with a single one, all its segments are one chain.
func outAndBack(t testing.TB, keyframeEvery int) *reference {
	name := fmt.Sprint("gop-", keyframeEvery)
	if known, ok := references.Load(name); ok {
		return known.(*reference)
	}
	orchard := sim.NewOrchard(sim.Layout{Seed: 4, Rows: 1, Trees: 4})
	flight := sim.NewFlight(orchard, sim.Pass(orchard.Sides()[0], 1, -1, 4.5, 0, 5))
	flight.Width, flight.Height, flight.FPS = 480, 270, 10
	r := &reference{video: programs.Path(name + ".mp4")}
	testkit.FFmpeg(t, "-i", simtest.Film(t, flight).Files.Video, "-c:v", "libx264", "-preset", "ultrafast", "-bf", "2",
		"-g", fmt.Sprint(keyframeEvery), "-sc_threshold", "0", r.video)
	var result count.Result
	path := filepath.Join(t.TempDir(), "tracks.txt")
	Must(t, programs.Try(t, &result, "count", r.video, "--tracks", path))
	tracks, err := os.ReadFile(path)
	Must(t, err)
	if r.result, r.tracks = result.Flights[0], string(tracks); r.result.Count < 52 {
		t.Fatalf("the reference flight has only %d apples", r.result.Count)
	}
	references.Store(name, r)
	return r
}

func ordinary(t testing.TB) *reference { return outAndBack(t, 10) }
func chained(t testing.TB) *reference  { return outAndBack(t, 9999) }

// check compares each run of a flight with the reference.
func (r *reference) check(f *Fleet, status flights.Status) {
	f.t.Helper()
	if status.Count != r.result.Count || status.Frames != r.result.Frames || status.Partial {
		f.t.Errorf("%s: published %+v, want %d apples in %d frames", status.ID, status.FlightCount, r.result.Count, r.result.Frames)
	}
	for _, run := range status.Runs {
		if run.Count != r.result.Count || f.Tracks(status.ID, run.Number) != r.tracks {
			f.t.Errorf("%s: run %+v differs from the undisturbed count of %d", status.ID, run, r.result.Count)
		}
	}
}
