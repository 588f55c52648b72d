package count

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"bushel/app/flights"
	"bushel/app/roles"
	"bushel/eval/sim"
	"bushel/eval/sim/simtest"
	"bushel/eval/yieldtest"
	"bushel/internal/geometry"
	"bushel/internal/orchard"
	"bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/schemas"
)

// filming is a way to film the right side of a row, or the alley there.
type filming struct {
	name             string
	from             sim.Vantage
	above, noseFirst bool
	focalMM, fps     float64
	vehicle          bool
}

// flight goes up one row and down another.
func (f filming) flight(layout sim.Layout, rows ...int) sim.Flight {
	block := sim.NewOrchard(layout)
	var lines []sim.Path
	for i, row := range rows {
		ends, side := [2]float64{-5, block.LengthM() + 5}, sim.RowSide{Row: row, Side: sim.Right}
		line := f.from.Pass(side, 2, ends[i%2], ends[1-i%2])
		if f.above && !f.noseFirst {
			line = f.from.Above(side, 2, ends[i%2], ends[1-i%2])
		}
		for n := 0; n < len(line) && f.noseFirst; n++ {
			if line[n].YawDegrees = float64(180 * (i % 2)); f.above {
				line[n].PitchDegrees = -45
			}
		}
		lines = append(lines, line)
	}
	flight := sim.NewFlight(block, yieldtest.Join(lines...))
	flight.Width, flight.Height, flight.FPS, flight.FocalMM, flight.Vehicle = 1920, 1080, f.fps, f.focalMM, f.vehicle
	if flight.Take, flight.GPSErrorM = layout.Seed, 1.5; !f.above {
		flight.Width, flight.Height = 1280, 720
	}
	return flight
}

// judge counts a flight, with hand counts of the first half of each row. It returns the share of the visible fruit that is on
// its own row, and the forecast.
func judge(t testing.TB, flight sim.Flight) (onRightRow float64, forecast *schemas.Forecast) {
	t.Helper()
	files := simtest.Film(t, flight).Files
	local, err := StartLocal(t.Context(), roles.Detection{Device: "cpu"})
	servertest.Must(t, err)
	defer local.Close()
	inputs, plan := flights.Inputs("default", []string{files.Video}), orchard.NewPlan()
	result, err := local.Count(inputs, nil)
	servertest.Must(t, err)
	plan.Orchard, err = orchard.ReadFiles(files.Orchard)
	servertest.Must(t, err)
	panels := make([]orchard.Panel, flight.Orchard.Rows)
	for _, fruit := range flight.Orchard.Fruit {
		panel := &panels[fruit.Row-1]
		if panel.Row, panel.ToM = fmt.Sprint(fruit.Row), flight.Orchard.LengthM()/2; !fruit.Windfall && fruit.At.X < panel.ToM {
			panel.Fruit++
		}
	}
	servertest.Must(t, plan.AddPanels(panels, time.Now()))
	report, err := local.Survey(inputs, result, plan, "")
	servertest.Must(t, err)

	record, err := store.Flight(t.Context(), local.Bus, inputs[0].Flight)
	servertest.Must(t, err)
	visits := map[[2]int64]*schemas.Fruit{}
	for tally, err := range store.Tallies(t.Context(), local.Bus, record.CurrentKey(), 0) {
		servertest.Must(t, err)
		for _, visit := range slices.Concat(tally.Changed, tally.Revisited) {
			visits[[2]int64{int64(visit.Id), visit.TimeMs}] = visit
		}
	}
	for one := range report.Fruit {
		visit, width := visits[[2]int64{int64(one.ID), int64(math.Round(1000 * one.Seconds))}], float64(flight.Width)
		camera := flight.Camera(int(math.Round(one.Seconds * flight.FPS)))
		seen := geometry.Point{X: (0.5 + float64(visit.Right)) * width, Y: float64(flight.Height)/2 + float64(visit.Down)*width}
		if slices.ContainsFunc(flight.Orchard.Fruit, func(fruit sim.Fruit) bool {
			pixel, depthM := camera.Project(fruit.At)
			return depthM > 0 && pixel.Minus(seen).Length() < float64(visit.Size)*width/2 && fmt.Sprint(fruit.Row) == one.Row
		}) {
			onRightRow += 1 / float64(report.Survey.Visible)
		}
	}
	return onRightRow, report.Forecast
}

func crop(o *sim.Orchard) float64 {
	return float64(len(slices.DeleteFunc(slices.Clone(o.Fruit), func(fruit sim.Fruit) bool { return fruit.Windfall })))
}

func TestAFilmedRideDownAnAlleyIsYieldOfBothItsRows(t *testing.T) {
	flight := filming{noseFirst: true, vehicle: true, focalMM: 16, fps: 10}.flight(sim.Layout{Seed: 1, Rows: 2, Trees: 8}, 1)
	flight.Width, flight.Height = 960, 540
	onRightRow, f := judge(t, flight)
	if off := float64(f.Survey.Visible)/float64(simtest.Film(t, flight).Count) - 1; onRightRow < 0.95 || math.Abs(off) > 0.05 || f.Survey.Coverage < 0.49 || f.Survey.DiameterMM != 0 {
		t.Errorf("%.2f is on the right row, and the visible fruit is out by %.2f: %+v", onRightRow, off, f.Survey)
	}
}

// BenchmarkFilmedViews gives the figures in docs/accuracy.md.
func BenchmarkFilmedViews(b *testing.B) {
	for i, f := range []filming{
		{name: "6 m, 45 degrees", from: sim.Vantage{HeightM: 6}, above: true, fps: 5},
		{name: "5 m, 30 degrees, 35 mm", from: sim.Vantage{HeightM: 5, DistanceM: 5.9}, above: true, focalMM: 35, fps: 5},
		{name: "6 m, 60 degrees", from: sim.Vantage{HeightM: 6, DistanceM: 2.55}, above: true, fps: 6},
		{name: "15 m, 45 degrees, 70 mm", from: sim.Vantage{HeightM: 15}, above: true, focalMM: 70, fps: 6},
		{name: "forwards from 6 m", from: sim.Vantage{HeightM: 6}, above: true, noseFirst: true, fps: 6},
		{name: "forwards", noseFirst: true, fps: 10},
		{name: "vehicle, forwards", noseFirst: true, vehicle: true, focalMM: 16, fps: 15},
		{name: "vehicle, sideways", vehicle: true, focalMM: 16, fps: 15},
	} {
		b.Run(f.name, func(b *testing.B) {
			flight := f.flight(sim.Layout{Seed: uint64(20 + i), Rows: 5, Trees: 20, WindfallsPerTree: 5}, 2, 4)
			onRightRow, forecast := judge(b, flight)
			b.ReportMetric(100*onRightRow, "%rightRow")
			b.ReportMetric(100*(float64(forecast.Survey.Fruit)/crop(flight.Orchard)-1), "%error")
			b.ReportMetric(forecast.Survey.DiameterMM, "mm")
		})
	}
}
