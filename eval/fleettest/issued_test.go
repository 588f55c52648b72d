package fleettest

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"bushel/app/report"
	"bushel/eval/sim"
	. "bushel/internal/server/servertest"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

func TestAForecastIsIssuedAndJudgedByCountAndOnARunningSystem(t *testing.T) {
	trees := sim.NewOrchard(sim.Layout{Seed: 4, Rows: 2, Trees: 4})
	flight := sim.NewFlight(trees, sim.Pass(trees.Sides()[0], 3, -2, 6))
	flight.Width, flight.Height, flight.FPS = 640, 360, 10
	card, orchard := cardOf(t, flight)
	out := t.TempDir()
	file, bins := filepath.Join(out, "September.json"), filepath.Join(out, "bins.csv")

	var counted forecast
	issue := []string{"count", card, "--orchard", orchard, "--bin-kg", "20", "--issue", file}
	Must(t, programs.Try(t, &counted, issue...))
	if err := programs.Try(t, nil, issue...); err == nil || !strings.Contains(err.Error(), "never changes") {
		t.Errorf("issuing over a file: %v", err)
	}
	Must(t, os.WriteFile(bins, fmt.Appendf(nil, "block,bins\nNorth,%.5f\n", 1000*counted.Orchard.Tonnes/20/1.25), 0o666))
	type shown struct {
		report.Summary
		Flights []farm.IssuedFlight
	}
	check := func(s shown) {
		t.Helper()
		if !reflect.DeepEqual(s.Orchard, counted.Orchard) || s.Issue.Name != "September" || len(s.Flights) != 1 || s.Flights[0].Settings.GetModel() == "" {
			t.Errorf("the frozen forecast is %+v of %+v, and count gave %+v", s.Orchard, s.Flights, counted.Orchard)
		}
		if total := s.Issued[0].Total; total == nil || math.Abs(total.Error-0.25) > 0.005 {
			t.Errorf("a quarter too much gave %+v", total)
		}
	}
	var judged, stored shown
	Must(t, programs.Try(t, &judged, "count", "--issued", file, "--picked", bins))
	check(judged)

	f, _ := programs.Serve(t, t.TempDir())
	f.Run(nil, "orchard", "set", orchard)
	f.Run(nil, "orchard", "harvest", "--bin-kg", "20")
	f.Run(nil, "upload", card, "--wait")
	f.Run(nil, "forecast", "issue", "September")
	f.Run(nil, "orchard", "harvest", "--drop", "0.5")
	f.Run(nil, "orchard", "picked", bins)
	f.Run(&stored, "forecast", "show", "september")
	check(stored)
	var listed []schemas.Outcome
	var frozen, current report.Summary
	f.Run(&listed, "forecast", "list")
	f.Run(&frozen, "report", "--issued", "September", "--out", out, "--units", "us")
	f.Run(&current, "report", "--out", out)
	if !reflect.DeepEqual(listed, stored.Issued) || !reflect.DeepEqual(listed, current.Issued) ||
		frozen.Orchard.Tonnes != counted.Orchard.Tonnes || frozen.Orchard.US == nil || current.Orchard.Tonnes >= frozen.Orchard.Tonnes {
		t.Errorf("the list is %+v, the frozen report %+v, and the current one %+v", listed, frozen.Orchard, current.Orchard)
	}
}
