package main

import (
	"path/filepath"
	"reflect"
	"testing"

	"bushel/aggregate"
	"bushel/app/report"
	"bushel/eval/sim/simtest"
	. "bushel/internal/server/servertest"
	"bushel/schemas"
)

func TestAPlanIsMadeFromAFileOrOnAServerAndFollowed(t *testing.T) {
	files, out := simtest.Short(t, "sideways", 1).Files, t.TempDir()
	alone := jsonOf[schemas.Itinerary](t, "plan", files.Orchard, "--within", "10", "--out", out, "--clearance-ft", "12")
	if len(alone.Passes) != 2 || len(alone.Panels) != 1 || alone.Minutes <= 0 || alone.Expected <= 10 || alone.Missions[0].HeightM != 7.2 {
		t.Fatalf("got %+v", alone)
	}
	issued := filepath.Join(out, "june.json")
	counted := jsonOf[report.Summary](t, "count", files.Video, "--orchard", files.Orchard, "--plan", filepath.Join(out, "plan.json"), "--issue", issued)
	if p := counted.Plan; p == nil || p.PassesLeft != 1 || len(p.PanelsLeft) != 1 || counted.Next == "" {
		t.Errorf("after one side: %+v, and %q", p, counted.Next)
	}
	if more := jsonOf[schemas.Itinerary](t, "plan", files.Orchard, "--earlier", issued, "--extend", "--out", out); len(more.Passes) != 0 || len(more.Panels) != 1 {
		t.Errorf("it still needs %+v", more)
	}

	server := Start(t)
	Run(t, aggregate.NewWorker(Connect(t, server)).Run)
	jsonOf[any](t, "orchard", "set", files.Orchard, "--nats", server.URL())
	if stored := jsonOf[schemas.Itinerary](t, "plan", "default", "--out", out, "--nats", server.URL()); !reflect.DeepEqual(stored.Passes, alone.Passes) {
		t.Errorf("on the server: %+v", stored)
	}
	for _, planned := range []bool{true, false} {
		if got := jsonOf[report.Summary](t, "report", "--out", t.TempDir(), "--nats", server.URL()).Plan; (got != nil) != planned {
			t.Errorf("the report's plan is %+v", got)
		}
		jsonOf[any](t, "plan", "default", "--clear", "--nats", server.URL())
	}
}
