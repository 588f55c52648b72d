package sim

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"
)

// Other packages' tests rest on these orchards and their counts, so a new option must leave them alone.
func TestTheUsualOrchardKeepsItsTruthAndTelemetry(t *testing.T) {
	o, hash := NewOrchard(Layout{Seed: 6, Rows: 3, Trees: 4, GapEvery: 3}), sha256.New()
	for _, route := range slices.DeleteFunc(Routes(), func(route string) bool { return route == "above" }) {
		flight := flightOver(t, o, route)
		flight.FPS = 2
		fmt.Fprint(hash, flight.SRT())
		for _, s := range flight.Truth(t.Context()).Observations {
			fmt.Fprintf(hash, "%d %d %.1f %.1f %.1f\n", s.Frame, s.Fruit, s.Box.Left, s.Box.Top, s.Box.Width)
		}
	}
	if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != "6107436eb60e2636" {
		t.Fatalf("the digest is %s", got)
	}
}
