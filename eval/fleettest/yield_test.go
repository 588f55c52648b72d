package fleettest

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"bushel/app/count"
	"bushel/app/report"
	"bushel/eval/sim"
	"bushel/eval/sim/simtest"
	. "bushel/internal/server/servertest"
	"bushel/schemas"
)

// forecast is what `count --orchard` prints.
type forecast struct {
	count.Result
	report.Summary
}

// cardOf films flights onto a card, each some minutes after the one before, and gives the orchard's file too.
func cardOf(t testing.TB, flights ...sim.Flight) (card, orchard string) {
	card = t.TempDir()
	for i, flight := range flights {
		flight.Began, flight.Take = flight.Began.Add(time.Duration(i)*4*time.Minute), flight.Take+uint64(i)
		files, name := simtest.Film(t, flight).Files, filepath.Join(card, fmt.Sprintf("DJI_%04d", i+1))
		Must(t, os.Symlink(files.Video, name+".MP4"))
		Must(t, os.Symlink(files.Video, name+".LRF"))
		Must(t, os.Symlink(files.Telemetry, name+".SRT"))
		orchard = files.Orchard
	}
	return card, orchard
}

func TestACardGivesOneForecastByCountAndOnARunningSystem(t *testing.T) {
	trees := sim.NewOrchard(sim.Layout{Seed: 4, Rows: 2, Trees: 4})
	pass := func(side int, fromM, toM float64) sim.Flight {
		flight := sim.NewFlight(trees, sim.Pass(trees.Sides()[side], 3, fromM, toM))
		flight.Width, flight.Height, flight.FPS = 640, 360, 10
		return flight
	}
	card, orchard := cardOf(t, pass(0, -2, 6), pass(0, 6, -2), pass(3, -2, 6))
	Must(t, os.Remove(filepath.Join(card, "DJI_0003.SRT")))
	panels, out := filepath.Join(card, "panels.csv"), t.TempDir()
	Must(t, os.WriteFile(panels, []byte("Block;Row;From m;To m;Fruit\nnorth;1;0;4;160\n"), 0o666))

	var counted forecast
	Must(t, programs.Try(t, &counted, "count", card, "--orchard", orchard, "--hand-counts", panels, "--report", filepath.Join(out, "count.html")))
	flights, total := counted.Flights, counted.Orchard
	allOf := func(visible, flight int) bool { return visible == int(flights[flight].Count) }
	if len(flights) != 3 || !allOf(total.Visible, 1) && !allOf(total.Visible, 0) || total.Unplaced != int(flights[2].Count) || total.Coverage != 0.25 || total.Fruit != 320 {
		t.Fatalf("counted %+v of %+v", total, flights)
	}

	f, _ := programs.Serve(t, t.TempDir())
	if err := f.Try(nil, "report"); err == nil || !strings.Contains(err.Error(), "bushel orchard set") {
		t.Errorf("a report without an orchard: %v", err)
	}
	after := func(command ...string) report.Total {
		t.Helper()
		var summary report.Summary
		f.Run(&summary, command...)
		return summary.Orchard
	}
	after("orchard", "set", orchard)
	after("orchard", "hand-counts", panels)
	f.Run(nil, "upload", card, "--wait")
	for _, options := range [][]string{{}, {"--fruit"}} {
		if got := after(append([]string{"report", "--out", out}, options...)...); !reflect.DeepEqual(got, total) {
			t.Errorf("report %v gives %+v, and count %+v", options, got, total)
		}
	}
	if fruit, err := os.ReadFile(filepath.Join(out, "fruit.csv")); err != nil || strings.Count(string(fruit), "\n") != total.Visible+1 {
		t.Errorf("fruit.csv does not hold the %d visible fruit: %v", total.Visible, err)
	}
	placed := after("place", "DJI_0003", "--row", "2", "--side", "right")
	third := placed.Visible - total.Visible
	if !allOf(third, 2) || placed.Unplaced != 0 || placed.Coverage != 0.5 {
		t.Errorf("with the third flight placed: %+v", placed)
	}
	first := after("withdraw", "DJI_0002").Visible - third
	if !allOf(first, 0) {
		t.Errorf("with the second flight withdrawn, the first gives %d of %+v", first, flights[0])
	}
	if got := after("orchard", "harvest", "--mass-g", "100"); got.MassG != 100 {
		t.Errorf("at 100 g: %+v", got)
	}
	var surveys []schemas.Survey
	f.Run(nil, "surveys", "rename", "2026-09-10", "Before picking")
	f.Run(&surveys, "surveys", "move", "Trial", "DJI_0003")
	if len(surveys) != 2 || surveys[0].Name != "Before picking" || surveys[0].Visible != first || surveys[1].Visible != third {
		t.Errorf("surveys are %+v", surveys)
	}
}

// BenchmarkSerpentine films four rows one side at a time, and again as two flights with take-off, turns and the way
// home, and counts both with the real detector and tracker. It gives a figure in docs/accuracy.md.
func BenchmarkSerpentine(b *testing.B) {
	trees := sim.NewOrchard(sim.Layout{Seed: 7, Rows: 4, Trees: 8})
	visible := func(paths ...sim.Path) float64 {
		var flights []sim.Flight
		for _, path := range paths {
			flights = append(flights, sim.NewFlight(trees, path))
			flights[len(flights)-1].GPSErrorM = 1.5
		}
		var counted report.Summary
		card, orchard := cardOf(b, flights...)
		f, _ := programs.Serve(b, b.TempDir())
		f.Run(nil, "upload", card)
		f.Settle()
		f.Run(&counted, "orchard", "set", orchard)
		b.Logf("%s%s", report.PlacementText(counted.Placement), &counted)
		return float64(counted.Orchard.Visible)
	}
	var oneByOne []sim.Path
	for _, side := range trees.Sides() {
		oneByOne = append(oneByOne, sim.Pass(side, 2, -sim.HeadlandM, trees.LengthM()+sim.HeadlandM))
	}
	mission := visible(trees.Serpentine(sim.Vantage{}, trees.Sides()[:5], 2), trees.Serpentine(sim.Vantage{}, trees.Sides()[4:], 2))
	b.ReportMetric(mission/visible(oneByOne...), "ofOneByOne")
}
