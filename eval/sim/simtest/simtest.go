// Package simtest gives tests a filmed flight with known fruit. Each is filmed once, and kept until the simulator changes.
package simtest

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"bushel/eval/sim"
	"bushel/eval/sim/film"
	"bushel/internal/files/mot"
)

// Recording is a flight on disk. Its files are shared between tests, which must not change them.
type Recording struct {
	Files film.Files
	sim.Truth
}

// Short flies one of sim.Routes over one row of four trees, at 640x360. Sideways, that is about 60 frames and 90 apples.
func Short(t testing.TB, route string, seed uint64) Recording {
	t.Helper()
	orchard := sim.NewOrchard(sim.Layout{Seed: seed, Rows: 1, Trees: 4})
	path, err := orchard.Route(sim.Vantage{}, route, 2)
	if err != nil {
		t.Fatal(err)
	}
	flight := sim.NewFlight(orchard, path)
	flight.Width, flight.Height = 640, 360
	return Film(t, flight)
}

// Film records any flight.
func Film(t testing.TB, flight sim.Flight) Recording {
	t.Helper()
	const video = "flight.mp4"
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folder, err := folderOf(flight)
	must(err)
	if _, err := os.Stat(folder); err != nil {
		draft, err := os.MkdirTemp(filepath.Dir(folder), "draft-")
		must(err)
		defer os.RemoveAll(draft)
		_, err = film.Record(t.Context(), flight, film.For(flight, filepath.Join(draft, video)), func(int) {})
		must(err)
		// Another package's tests may have finished the same flight first.
		if err := os.Rename(draft, folder); !errors.Is(err, os.ErrExist) {
			must(err)
		}
	}
	r := Recording{Files: film.For(flight, filepath.Join(folder, video))}
	text, err := os.ReadFile(r.Files.Truth)
	must(err)
	must(json.Unmarshal(text, &r.Truth))
	r.Observations, err = mot.Read(r.Files.Tracks)
	must(err)
	for _, s := range r.Observations {
		s.TimeMs = flight.TimeMS(int(s.Frame))
	}
	return r
}

// folderOf names a folder in the user's cache after the flight and the code that films it.
func folderOf(flight sim.Flight) (string, error) {
	hash := sha256.New()
	layout := flight.Orchard.Layout
	flight.Orchard = nil
	fmt.Fprint(hash, layout, flight)
	_, here, _, _ := runtime.Caller(0)
	for _, pattern := range []string{"../*.go", "../film/*.go", "../../../internal/media/encoder.go"} {
		sources, _ := filepath.Glob(filepath.Join(filepath.Dir(here), pattern))
		for _, source := range sources {
			code, err := os.ReadFile(source)
			if err != nil {
				return "", err
			}
			hash.Write(code)
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "bushel", "simulated")
	return filepath.Join(cache, fmt.Sprintf("%.8x", hash.Sum(nil))), os.MkdirAll(cache, 0o755)
}
