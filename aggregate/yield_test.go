package aggregate_test

import (
	"encoding/json"
	"reflect"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"bushel/aggregate"
	. "bushel/eval/yieldtest"
	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

const farmID = schemas.DefaultOrchard

func storeFlight(t testing.TB, b *bus.Bus, r Recorded) {
	t.Helper()
	servertest.Must(t, r.Store(t.Context(), b))
}

// settledYield returns a subject's count once the aggregator has caught up, and checks it against the JSON Schema.
func settledYield(t *testing.T, b *bus.Bus, subject string) (count schemas.YieldCount) {
	t.Helper()
	servertest.Must(t, farm.AwaitForecasts(t.Context(), b, farmID))
	data, err := store.Blob(t.Context(), b, subject)
	servertest.Must(t, err)
	servertest.Must(t, json.Unmarshal(data, &count))
	var document map[string]any
	var value any
	servertest.Must(t, json.Unmarshal([]byte(schemas.YieldCountSchema), &document))
	document["additionalProperties"] = false // so that a key without a description fails here
	compiler := jsonschema.NewCompiler()
	servertest.Must(t, compiler.AddResource("yield.json", document))
	servertest.Must(t, json.Unmarshal(data, &value))
	servertest.Must(t, compiler.MustCompile("yield.json").Validate(value))
	return count
}

func TestYieldFollowsFlightsAndThePlanAcrossARestart(t *testing.T) {
	server := servertest.Start(t)
	b, ctx := servertest.Connect(t, server), t.Context()
	stop := servertest.Run(t, aggregate.NewWorker(servertest.Connect(t, server)).Run)
	field, sides := Field{Name: "North", Rows: 2, LengthM: 20, SpacingM: 4.5, FruitPerM: 10}.Plant(), Sides(1, 1)
	total := func(visible int, coverage float64) schemas.YieldCount {
		t.Helper()
		count := settledYield(t, b, schemas.TotalSubject(farmID))
		forecast, err := farm.Forecast(ctx, b, farmID, "")
		servertest.Must(t, err)
		if count.Visible != visible || count.Coverage != coverage || !reflect.DeepEqual(forecast.Survey.Yield, count.Yield) {
			t.Fatalf("got %+v and the forecast %+v, want %d visible and a coverage of %g", count, forecast.Survey, visible, coverage)
		}
		return count
	}
	first := field.Fly(FlightSpec{ID: "first", Path: field.Whole(sides[0])})
	storeFlight(t, b, first)
	servertest.Must(t, farm.SetOrchard(ctx, b, farmID, Plan(field).Orchard))
	total(field.Count(0, 20, sides[0]), 0.25)

	storeFlight(t, b, field.Fly(FlightSpec{ID: "live", Path: field.Whole(sides[1]), Live: true}))
	total(field.Count(0, 20, sides...), 0.5)
	_, err := farm.Edit(ctx, b, farmID, func(plan *orchard.Plan) error {
		return plan.AddPanels([]orchard.Panel{{Row: "1", ToM: 20, Fruit: 2 * field.Count(0, 20, sides...)}}, Morning())
	})
	servertest.Must(t, err)
	before := total(field.Count(0, 20, sides...), 0.5)
	if !before.Calibrated || before.Fruit != 4*before.Visible || before.Survey != "2026-09-10" {
		t.Errorf("with a hand count: %+v", before)
	}

	stop()
	servertest.Must(t, store.PutBlob(ctx, b, schemas.RecordSubject(farmID, "blob", "forecast")+".LEFTOVER", nil))
	servertest.Must(t, farm.SetWithdrawn(ctx, b, first.Record.FlightKey, true))
	field.Name = "=1+1 <b>"
	servertest.Must(t, farm.SetOrchard(ctx, b, farmID, Plan(field).Orchard))
	servertest.Run(t, aggregate.NewWorker(servertest.Connect(t, server)).Run)
	if after := total(field.Count(0, 20, sides[1]), 0.25); after.Version != before.Version+1 {
		t.Errorf("version %d follows %d", after.Version, before.Version)
	}
	old, renamed := settledYield(t, b, schemas.BlockSubject(farmID, "North")), settledYield(t, b, schemas.BlockSubject(farmID, "1-1-b"))
	if !old.Removed || old.Visible != 0 || renamed.Name != field.Name || renamed.Coverage != 0.25 {
		t.Errorf("after renaming a block: %+v and %+v", old, renamed)
	}
	servertest.Eventually(t, "only the latest plan and forecast are stored", func() bool {
		blobs := 0
		servertest.Must(t, b.Cursor(schemas.RecordSubject(farmID, "blob", ">")).Read(ctx, func(*bus.Message) error { blobs++; return nil }))
		return blobs == 2
	})
}

// BenchmarkLargeOrchard gives the figures for 200 ha in docs/performance.md. It takes some minutes, and about 3 GB.
func BenchmarkLargeOrchard(b *testing.B) {
	const timed = 5
	server := servertest.Start(b)
	client, ctx := servertest.Connect(b, server), b.Context()
	var last []Recorded
	fields := Large(func(r Recorded) {
		if last = append(last, r); len(last) > timed {
			storeFlight(b, client, last[0])
			last[0], last = Recorded{}, last[1:]
		}
	})
	heapMB := func() float64 {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return float64(memory.HeapAlloc) / 1e6
	}
	// Processor time includes the server's, and still tells something on a busy machine.
	measure := func(name string, times int, prepare func(int), work func()) {
		var wall, processor time.Duration
		for i := range times {
			prepare(i)
			start, used := time.Now(), processorTime()
			work()
			wall, processor = wall+time.Since(start), processor+processorTime()-used
		}
		b.ReportMetric(wall.Seconds()/float64(times), "s/"+name)
		b.ReportMetric(processor.Seconds()/float64(times), "cpu-s/"+name)
	}
	await := func() { servertest.Must(b, farm.AwaitForecasts(ctx, client, farmID)) }
	servertest.Must(b, farm.SetOrchard(ctx, client, farmID, Plan(fields...).Orchard))
	beforeMB := heapMB()
	measure("restart", 1, func(int) { servertest.Run(b, aggregate.NewWorker(servertest.Connect(b, server)).Run) }, await)
	measure("newFlight", timed, func(i int) {
		time.Sleep(4 * time.Second)
		storeFlight(b, client, last[i])
	}, await)
	b.ReportMetric(heapMB()-beforeMB, "heapMB")
	measure("map", 1, func(int) {}, func() {
		forecast, err := farm.Forecast(ctx, client, farmID, "")
		servertest.Must(b, err)
		text, err := json.Marshal(forecast)
		servertest.Must(b, err)
		b.ReportMetric(float64(len(text))/1e6, "mapMB")
		b.ReportMetric(float64(forecast.Survey.Visible)/1e6, "millionFruit")
		b.ReportMetric(forecast.Survey.AreaHa, "ha")
		b.ReportMetric(forecast.Survey.Coverage, "coverage")
	})
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
