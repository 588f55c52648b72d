package yield_test

import (
	"fmt"
	"math"
	"strings"
	"time"

	"bushel/aggregate/yield"
	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

func left(row int) sim.RowSide  { return sim.RowSide{Row: row, Side: sim.Left} }
func right(row int) sim.RowSide { return sim.RowSide{Row: row, Side: sim.Right} }

func north() *Field {
	return Field{Name: "North", Rows: 4, LengthM: 40, SpacingM: 4.5, FruitPerM: 20, Seed: 1}.Plant()
}

func after(minutes int) time.Time { return Morning().Add(time.Duration(minutes) * time.Minute) }

func enter(l *yield.Ledger, flights ...Recorded) {
	for _, r := range flights {
		l.AddTelemetry(r.Record.ID, r.Telemetry)
		l.SetFlight(r.Record)
		for _, tally := range r.Tallies {
			l.AddTally(r.Record.ID, tally)
		}
	}
}

func ledgerOf(plan *orchard.Plan, flights ...Recorded) *yield.Ledger {
	l := yield.NewLedger()
	l.SetPlan(plan)
	enter(l, flights...)
	return l
}

// forecastOf also checks that the books balance.
func forecastOf(t tester, l *yield.Ledger, survey string) *schemas.Forecast {
	t.Helper()
	f, err := l.Forecast(survey)
	must(t, err)
	fruit, err := l.Fruit(survey)
	must(t, err)
	var used, onMap, single int
	for _, flight := range f.Flights {
		if used += flight.Used + flight.UsedAgain; min(flight.Used, flight.Repeated, flight.Transit, flight.Unplaced) < 0 ||
			flight.Used+flight.Repeated+flight.Transit+flight.Unplaced != flight.Count {
			t.Fatalf("flight's fruit does not add up: %+v", flight)
		}
	}
	for _, block := range f.Blocks {
		if block.Survey != f.Survey.Name {
			used += block.Visible // in an earlier survey's flights
		}
		for _, row := range block.Rows {
			onMap += row.Left.Visible + row.Right.Visible
		}
	}
	for range fruit {
		single++
	}
	if visible := f.Survey.Visible; used != visible || onMap != visible || single != visible {
		t.Fatalf("%d visible, but %d in flights, %d on the map and %d single fruit", visible, used, onMap, single)
	}
	return f
}

func current(t tester, plan *orchard.Plan, flights ...Recorded) *schemas.Forecast {
	t.Helper()
	return forecastOf(t, ledgerOf(plan, flights...), "")
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func near[T int | float64](t tester, what string, got, want T, share float64) {
	t.Helper()
	if math.Abs(float64(got-want)) > share*float64(want) {
		t.Errorf("%s is %v, want %v give or take %g %%", what, got, want, 100*share)
	}
}

func passesOf(f *schemas.Forecast) string {
	var passes []string
	for _, flight := range f.Flights {
		for _, p := range flight.Passes {
			passes = append(passes, fmt.Sprint(p.Row, " ", p.Side))
		}
	}
	return strings.Join(passes, ", ")
}

func eachFix(r Recorded, change func(*schemas.Fix)) Recorded {
	for _, fix := range r.Telemetry.Fixes {
		change(fix)
	}
	return r
}

// tester is a test, or a property's.
type tester interface {
	Helper()
	Errorf(format string, args ...any)
	Fatal(args ...any)
	Fatalf(format string, args ...any)
}
