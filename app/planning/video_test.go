package planning_test

import (
	"bytes"
	"strconv"
	"testing"
	"time"

	"bushel/app/count"
	"bushel/app/flights"
	"bushel/app/planning"
	"bushel/app/roles"
	"bushel/eval/sim"
	"bushel/eval/sim/simtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// The video is small, and the lens long enough for 16 px all the same.
func BenchmarkAMissionOnVideo(b *testing.B) {
	trees, request := sim.NewOrchard(sim.Layout{Seed: 1, Rows: 12, Trees: 18}), planning.DefaultRequest()
	request.Within, request.Pixels, request.Lens, request.FruitMM, request.CanopyM = 45, 1280, 50, 74, 2.6
	layout, err := trees.GeoJSON()
	must(b, err)
	plan := orchard.NewPlan()
	plan.Orchard, err = orchard.Read(bytes.NewReader(layout))
	must(b, err)
	r, g := planFor(b, plan.Orchard, request, nil), orchard.NewGround(plan.Orchard)
	must(b, plan.SetDesign(&r.Design))
	var videos []string
	for i, video := range recordings(readKMZ(b, fileOf(b, r, r.Missions[0].Name+".kmz")), g, g.Rows[0].Course) {
		flight := sim.NewFlight(trees, video.Path)
		flight.Width, flight.Height, flight.FocalMM, flight.GPSErrorM, flight.Take = 1280, 720, request.Lens, 1.5, uint64(i)
		flight.Began = flight.Began.Add(time.Duration(video.afterSeconds * float64(time.Second)))
		videos = append(videos, simtest.Film(b, flight).Files.Video)
	}
	enter(b, plan, fillIn(b, r, len(r.Panels), func(p schemas.Stretch) (count int) {
		for _, fruit := range trees.Fruit {
			if strconv.Itoa(fruit.Row) == p.Row && p.FromM <= fruit.At.X && fruit.At.X < p.ToM {
				count++
			}
		}
		return count
	}))
	for b.Loop() {
		local, err := count.StartLocal(b.Context(), roles.Detection{Device: "cpu"})
		must(b, err)
		inputs := flights.Inputs(schemas.DefaultOrchard, videos)
		result, err := local.Count(inputs, nil)
		must(b, err)
		f, err := local.Survey(inputs, result, plan, "")
		must(b, err)
		local.Close()
		y, truth := f.Survey, len(trees.Fruit)
		b.Logf("%+v: %d (%d to %d) of %d, factor %g, coverage %g; %+v; %q", r.Missions[0], y.Fruit, y.FruitLow, y.FruitHigh, truth, y.Factor, y.Coverage, f.Plan, f.Notes)
		off := 100 * (float64(y.Fruit)/float64(truth) - 1)
		if b.ReportMetric(off, "%error"); off < -10 || off > 10 || !y.Calibrated {
			b.Errorf("that is %+.1f %% out", off)
		}
	}
}
