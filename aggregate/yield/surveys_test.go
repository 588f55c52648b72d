package yield_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bushel/aggregate/yield"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

const day = 24 * 60 // minutes

func withID(r Recorded, id string) Recorded {
	record := *r.Record
	record.ID, r.Record = id, &record
	return r
}

func TestOrderRepetitionAndNamesChangeNothing(t *testing.T) {
	field := Field{Name: "North", Rows: 3, LengthM: 24, SpacingM: 3.5, FruitPerM: 8}.Plant()
	rapid.Check(t, func(t *rapid.T) {
		var flights []Recorded
		for i := range rapid.IntRange(1, 6).Draw(t, "flights") {
			place := rapid.Map(rapid.IntRange(-2, 26), func(m int) float64 { return float64(m) })
			flights = append(flights, field.Fly(FlightSpec{
				ID: fmt.Sprint(i), Path: field.Pass(rapid.SampledFrom(Sides(1, 2)).Draw(t, "side"), place.Draw(t, "from"), place.Draw(t, "to")),
				Began: after(rapid.IntRange(0, 4).Draw(t, "minute")), Seed: uint64(i), GPSErrorM: 1.5,
				Misses: rapid.SampledFrom([]float64{0, 0.05, 0.5}).Draw(t, "misses"), Live: rapid.Bool().Draw(t, "live"),
			}))
		}
		want := ledgerOf(Plan(field), flights...).Forecasts()[0].Blocks
		l := ledgerOf(Plan(field))
		again := rapid.SliceOfN(rapid.SampledFrom(flights), 0, 4).Draw(t, "again")
		for i, r := range rapid.Permutation(slices.Concat(flights, again)).Draw(t, "order") {
			r = withID(r, fmt.Sprint("copy", i))
			enter(l, r, r)
			l.Forecasts() // fills the caches
		}
		if got := l.Forecasts()[0].Blocks; !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestOverlapsCountOnceAndTheRestIsEstimated(t *testing.T) {
	field := north()
	flights := []Recorded{
		field.Fly(FlightSpec{ID: "a", Path: field.Pass(right(2), -2, 25), Seed: 1, GPSErrorM: 1}),
		field.Fly(FlightSpec{ID: "b", Path: field.Pass(right(2), 42, 15), Seed: 2, GPSErrorM: 1}),
	}
	for i, side := range append(Sides(1, 1), left(2), left(2), left(3), right(3)) {
		flights = append(flights, field.Fly(FlightSpec{ID: fmt.Sprint(i), Path: field.Whole(side), Began: after(2 + 2*i), Seed: uint64(3 + i), GPSErrorM: 1}))
	}
	f := current(t, Plan(field), flights...)
	near(t, "visible", f.Survey.Visible, field.Count(0, 40, Sides(1, 3)...), 0.005)
	near(t, "coverage", f.Survey.Coverage, 0.75, 0.001)
	near(t, "fruit", float64(f.Survey.Fruit), float64(f.Survey.Visible)/0.75, 0.001)
	if row := f.Blocks[0].Rows[3]; f.Survey.Calibrated || row.Visible != 0 || row.Left.PerMetre[0] != schemas.NotFlown || fmt.Sprint(row.Right.Gaps) != "[[0 40]]" {
		t.Errorf("the row that was not flown: %+v", row)
	}
}

func TestWhichPassAStretchTakes(t *testing.T) {
	field := north()
	whole, all := field.Whole(left(1)), field.Count(0, 40, left(1))
	for name, c := range map[string]struct {
		first, second FlightSpec
		usedOfFirst   int
	}{
		"the later of equals":                  {FlightSpec{Path: whole}, FlightSpec{Path: whole, Misses: 0.03}, 0},
		"the clearly better":                   {FlightSpec{Path: whole}, FlightSpec{Path: whole, Misses: 0.4}, all},
		"the card, though live video saw more": {FlightSpec{Path: whole, Live: true}, FlightSpec{Path: whole, Misses: 0.4}, 0},
		"live video where the card ends":       {FlightSpec{Path: whole, Live: true}, FlightSpec{Path: field.Pass(left(1), -2, 20)}, field.Count(21.4, 40, left(1))},
	} {
		c.first.ID, c.second.ID, c.second.Began = "first", "second", after(5)
		f := current(t, Plan(field), field.Fly(c.first), field.Fly(c.second))
		near(t, name, f.Flights[0].Used, c.usedOfFirst, 0.03)
		near(t, name+": coverage", f.Survey.Coverage, 0.125, 0.01)
	}
}

func surveysOf(l *yield.Ledger) string {
	var all []string
	for _, s := range l.Surveys() {
		all = append(all, fmt.Sprintf("%s: %d flights, %.0f sides%s", s.Name, s.Flights, 8*s.Coverage, map[bool]string{true: ", current"}[s.Current]))
	}
	return strings.Join(all, "; ")
}

func TestSurveysStandSideBySide(t *testing.T) {
	field := north()
	fly := func(id string, row, minutes int) Recorded {
		return field.Fly(FlightSpec{ID: id, Path: field.Whole(left(row)), Began: after(minutes)})
	}
	l, plan := ledgerOf(Plan(field), fly("a", 1, 0), fly("b", 2, 6*day), fly("c", 1, 20*day)), Plan(field)
	step := func(err error, want string) {
		t.Helper()
		must(t, err)
		copied := *plan
		l.SetPlan(&copied)
		if got := surveysOf(l); got != want {
			t.Fatalf("\n got %s\nwant %s", got, want)
		}
	}
	step(nil, "2026-09-10: 2 flights, 2 sides; 2026-09-30: 1 flights, 1 sides, current")
	step(plan.RenameSurvey("2026-09-10", "Early"), "Early: 2 flights, 2 sides; 2026-09-30: 1 flights, 1 sides, current")
	enter(l, fly("earlier", 3, -2*day))
	step(nil, "Early: 3 flights, 3 sides; 2026-09-30: 1 flights, 1 sides, current")
	step(plan.MoveFlights("2026-09-30", "b"), "Early: 2 flights, 2 sides; 2026-09-30: 2 flights, 2 sides, current")
	step(plan.MoveFlights("Trial", "b"), "Early: 2 flights, 2 sides; Trial: 1 flights, 1 sides; 2026-09-30: 1 flights, 1 sides, current")
	step(plan.MoveFlights("", "b"), "Early: 3 flights, 3 sides; 2026-09-30: 1 flights, 1 sides, current")

	undated := fly("undated", 4, 400*day)
	undated.Telemetry.Fixes = nil
	enter(l, undated)
	step(nil, "Early: 3 flights, 3 sides; 2026-09-30: 2 flights, 1 sides, current")
	withdrawn := *fly("c", 1, 20*day).Record
	withdrawn.Withdrawn = true
	l.SetFlight(&withdrawn)
	step(nil, "Early: 5 flights, 3 sides, current")
	withdrawn.Withdrawn = false
	l.SetFlight(&withdrawn)
	step(plan.RenameSurvey("2026-09-30", "Early"), "Early: 5 flights, 3 sides, current")
	if _, err := l.Forecast("Late"); err == nil || !strings.Contains(err.Error(), `the surveys are ["Early"]`) {
		t.Errorf("an unknown survey: %v", err)
	}
}

func TestTotalsFollowANewRunAndANewOrchard(t *testing.T) {
	field := north()
	l := ledgerOf(Plan(field), field.Fly(FlightSpec{ID: "a", Path: field.Whole(left(4)), Misses: 0.5}))
	near(t, "the first run", forecastOf(t, l, "").Survey.Visible, field.Count(0, 40, left(4))/2, 0.05)
	replay := field.Fly(FlightSpec{ID: "a", Path: field.Whole(left(4))})
	replay.Record.Current = 2
	enter(l, replay)
	near(t, "the replay", forecastOf(t, l, "").Survey.Visible, field.Count(0, 40, left(4)), 0)
	smaller := *field
	smaller.Rows = 2
	l.SetPlan(Plan(&smaller))
	if f := forecastOf(t, l, ""); f.Survey.Visible != 0 || f.Survey.Unplaced != field.Count(0, 40, left(4)) {
		t.Errorf("without its row: %+v", f.Survey)
	}
}

func TestHandCountsAndWeightsMakeTonnes(t *testing.T) {
	field := north()
	var flights []Recorded
	for i, side := range append(Sides(1, 2), left(3)) {
		flights = append(flights, field.Fly(FlightSpec{ID: fmt.Sprint(i), Path: field.Whole(side), Began: after(i)}))
	}
	flights = append(flights, field.Fly(FlightSpec{ID: "next year", Path: field.Whole(left(1)), Began: after(365 * day)}))
	plan := Plan(field)
	panels := []orchard.Panel{
		{Row: "1", FromM: 5, ToM: 10, Fruit: 9999}, {Row: "2", FromM: 30, ToM: 40, Fruit: 3 * field.Count(30, 40, Sides(2, 2)...) / 2},
		{Row: "3", FromM: 0, ToM: 10, Fruit: 3 * field.Count(0, 10, left(3))}, {Row: "4", FromM: 0, ToM: 5, Fruit: 1},
	}
	must(t, plan.AddPanels(panels, after(day)))
	panels[0].Fruit = 3 * field.Count(5, 10, Sides(1, 1)...) / 2
	must(t, plan.AddPanels(panels[:1], after(2*day)))
	must(t, plan.AddWeights([]orchard.Weight{{Record: in("north", ""), Fruit: 100, MassKG: 15}, {Record: in("North", ""), Fruit: 50, MassKG: 9}}, after(day)))
	must(t, plan.SetHarvest("", orchard.Settings{MassG: new(200.0), BinKG: new(300.0), Drop: new(0.1)}, after(day)))
	l := ledgerOf(plan, flights...)
	f := forecastOf(t, l, "2026-09-10")
	y := f.Survey.Yield
	near(t, "factor", y.Factor, 1.5, 0.02)
	near(t, "tonnes", y.Tonnes, float64(y.Fruit)*160e-6*0.9, 0.001)
	near(t, "bins", y.Bins, y.Tonnes/0.3, 0.005)
	near(t, "t/ha", y.TonnesPerHa, y.Tonnes/0.072, 0.002)
	near(t, "per tree", y.FruitPerTree, float64(y.Fruit)/160, 0.002)
	if !y.Calibrated || !y.Weighed || len(f.Panels) != 4 || !strings.Contains(strings.Join(f.Notes, ""), "row 4, 0 to 5 m is not used: it has not been flown") {
		t.Errorf("got %+v with %v and %q", y, f.Panels, f.Notes)
	}
	blind := field.Fly(FlightSpec{ID: "blind", Path: field.Whole(left(1)), Began: after(20 * day), Live: true})
	blind.Telemetry.Fixes = nil
	enter(l, blind)
	for i := range plan.Panels {
		plan.Panels[i].Entered, plan.Panels[i].JoinsNearest = after(20*day), true
	}
	l.SetPlan(plan)
	if !forecastOf(t, l, "2026-09-10").Survey.Calibrated {
		t.Error("a survey that covers nothing took the hand counts away")
	}
	if next := forecastOf(t, l, "").Survey; next.Calibrated || next.Weighed || next.MassG != 200 {
		t.Errorf("last year's measurements calibrate %+v", next)
	}
}

// This one goes all the way from tallies. Package estimate tries many more kinds of orchard.
func TestTheIntervalHoldsTheTruthFromFlightToForecast(t *testing.T) {
	const orchards = 1000
	held := 0
	for seed := range uint64(orchards) {
		random := rand.New(rand.NewPCG(seed, 3))
		field := Field{Name: "North", Rows: 6, LengthM: 20, SpacingM: 4.5, FruitPerM: 6, Seed: seed}.Plant()
		var onTrees [6][20]float64
		truth := 0.0
		for row := range onTrees {
			for tree := range onTrees[row] {
				onTrees[row][tree] = float64(field.Count(float64(tree), float64(tree+1), Sides(row+1, row+1)...)) * (1.1 + 0.8*random.Float64())
				truth += onTrees[row][tree]
			}
		}
		plan, flights := Plan(field), []Recorded(nil)
		for i, row := range random.Perm(6)[:4] {
			for _, side := range Sides(row+1, row+1) {
				flights = append(flights, field.Fly(FlightSpec{ID: fmt.Sprint(side), Path: field.Whole(side), Began: after(30 * len(flights)), Seed: random.Uint64(), GPSErrorM: 1}))
			}
			from, fruit := random.IntN(16), 0.5
			for _, count := range onTrees[row][from : from+5] {
				fruit += count
			}
			must(t, plan.AddPanels([]orchard.Panel{{Row: fmt.Sprint(row + 1), FromM: float64(from), ToM: float64(from + 5), Fruit: int(fruit)}}, Morning().Add(time.Duration(i))))
		}
		if y := ledgerOf(plan, flights...).Surveys()[0]; float64(y.FruitLow) <= truth && truth <= float64(y.FruitHigh) {
			held++
		}
	}
	if t.Logf("held %d times in %d", held, orchards); held < 920 || held > 980 {
		t.Error("that is outside 92 to 98 %")
	}
}
