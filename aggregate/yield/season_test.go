package yield_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

func in(block string, date schemas.Day) orchard.Record {
	return orchard.Record{Block: block, Date: date}
}

// on gives ten in the morning of a day of 2026, written as 07-01.
func on(day string) time.Time { return schemas.Day("2026-" + day).Time().Add(10 * time.Hour) }

func block(name string, place int, fruitPerM float64) *Field {
	return Field{Name: name, Rows: 2, LengthM: 20, SpacingM: 4, OffsetM: 40 * float64(place), FruitPerM: fruitPerM, Seed: uint64(place)}.Plant()
}

// fly flies each of some sides, or else all, on a flight of its own.
func fly(f *Field, began time.Time, sides ...sim.RowSide) (flights []Recorded) {
	if sides == nil {
		sides = Sides(1, f.Rows)
	}
	for i, side := range sides {
		began := began.Add(time.Duration(i) * time.Hour)
		flights = append(flights, f.Fly(FlightSpec{ID: fmt.Sprint(f.Name, began.Unix()), Path: f.Whole(side), Began: began, Seed: uint64(began.Unix()), Depths: true}))
	}
	return flights
}

// panel counts the first half of row 1, and finds twice what can be seen.
func panel(f *Field, date schemas.Day) []orchard.Panel {
	return []orchard.Panel{{Record: in(f.Name, date), Row: "1", ToM: 10, Fruit: 2 * f.Count(0, 10, Sides(1, 1)...)}}
}

func noted(t *testing.T, f *schemas.Forecast, text string) {
	t.Helper()
	if !strings.Contains(strings.Join(f.Notes, "\n"), text) {
		t.Errorf("%q is not among the notes %q", text, f.Notes)
	}
}

func TestALaterPassReplacesAnEarlierOneAndARepeatDoesNot(t *testing.T) {
	full, thinned := block("North", 0, 20), block("North", 0, 5)
	for second, want := range map[string]*Field{"07-01": full, "07-03": full, "07-04": thinned, "07-07": thinned, "08-01": thinned} {
		f := current(t, Plan(full), slices.Concat(fly(full, on("07-01"), left(1)), fly(thinned, on(second).Add(time.Hour), left(1)))...)
		near(t, "visible after "+second, f.Survey.Visible, want.Count(0, 20, left(1)), 0.02)
	}
	f := current(t, Plan(full), slices.Concat(fly(full, on("07-01")), fly(thinned, on("07-07"), left(1)))...)
	rows := f.Blocks[0].Rows
	if noted(t, f, "flown again only in part"); rows[0].Left.Visible > 150 || rows[1].Left.Visible < 300 || rows[0].Date != "2026-07-07" || rows[1].Date != "2026-07-01" {
		t.Errorf("the rows are %+v and %+v", rows[0].Yield, rows[1].Yield)
	}
}

func TestAHighPassSomeDaysLaterStillAddsToTheLowOne(t *testing.T) {
	tall := Field{Name: "North", Rows: 1, LengthM: 40, SpacingM: 4, FruitPerM: 20, TallerM: 1.2}.Plant()
	band := func(heightM float64, day string) Recorded {
		return tall.Fly(FlightSpec{ID: day, Path: tall.Band(left(1), -2, 42, heightM, 0), PictureHeight: 0.75, Depths: true, Began: on(day)})
	}
	near(t, "visible", current(t, Plan(tall), band(1.6, "07-01"), band(3, "07-06")).Survey.Visible, tall.Count(0, 40, left(1)), 0.02)
}

func TestEachBlockKeepsItsOwnLatestFigureWithinASeason(t *testing.T) {
	early, late := block("Early", 0, 20), block("Late", 1, 5)
	plan := Plan(early, late)
	must(t, plan.AddPanels(panel(early, "2026-08-01"), on("08-02")))
	l := ledgerOf(plan, fly(early, on("08-01"), Sides(1, 1)...)...)
	before := forecastOf(t, l, "").Blocks[0]
	enter(l, fly(late, on("09-01"))...)
	f := forecastOf(t, l, "")
	if !reflect.DeepEqual(f.Blocks[0], before) || f.Blocks[1].Date != "2026-09-01" || f.Survey.Date != "2026-09-01" || f.Survey.Borrowed != 0 {
		t.Errorf("the early block was %+v, and is %+v in %+v", before.Yield, f.Blocks[0].Yield, f.Survey)
	}
	near(t, "the total", f.Survey.Fruit, before.Fruit+late.Count(0, 20, Sides(1, 2)...), 0.001)
	if noted(t, f, `"Late" is uncalibrated`); f.Survey.Calibrated {
		t.Error("the total passes for calibrated")
	}
	enter(l, early.Fly(FlightSpec{ID: "edge", Path: early.Pass(left(1), 0, 5), Began: on("09-02")}))
	if f = forecastOf(t, l, ""); f.Blocks[0].Fruit != before.Fruit {
		t.Errorf("five metres replaced the block's survey: %+v", f.Blocks[0].Yield)
	}
	noted(t, f, "shows only its edge")
	enter(l, fly(late, on("07-01").AddDate(1, 0, 0))...)
	if f = forecastOf(t, l, ""); f.Survey.Season != 2027 || f.Blocks[0].Visible != 0 || f.Blocks[0].Borrowed == 0 {
		t.Errorf("last year's crop stands in season %d: %+v", f.Survey.Season, f.Blocks[0].Yield)
	}
}

func TestOtherBlocksFlightsDoNotJoinABlocksSurveys(t *testing.T) {
	full, thinned, other := block("North", 0, 20), block("North", 0, 5), block("South", 1, 10)
	f := current(t, Plan(full, other), slices.Concat(fly(full, on("07-01"), left(1)), fly(other, on("07-06"), left(1)), fly(thinned, on("07-11"), left(2)))...)
	near(t, "visible", f.Blocks[0].Visible, thinned.Count(0, 20, left(2)), 0.01)
}

func TestABlockThatWasNeverFlownBorrowsOnlyFromItsLike(t *testing.T) {
	fields := []*Field{block("Flown", 0, 20), block("Like", 1, 20), block("Young", 2, 1), block("Fuji", 3, 9), block("Grafted", 4, 0), block("Bare", 5, 2)}
	plan := Plan(fields...)
	blocks := plan.Orchard.Blocks
	blocks[1].Planted, blocks[2].Planted, blocks[3].Cultivar, blocks[4].NonBearing, blocks[5].Cultivar = 2010, 2024, "Fuji", true, "Jazz"
	blocks[1].Rows[0].Gaps = 0.5
	f := current(t, plan, slices.Concat(fly(fields[0], on("08-01")), fly(fields[5], on("08-02")))...)
	near(t, "the like block, with its gaps", f.Blocks[1].Fruit, f.Blocks[0].Fruit*3/4, 0.002)
	near(t, "the total", f.Survey.Fruit, f.Blocks[0].Fruit+f.Blocks[1].Fruit+f.Blocks[5].Fruit, 0.001)
	near(t, "the missing area", f.Survey.MissingHa, 2*f.Blocks[0].AreaHa, 0.01)
	if f.Survey.Borrowed != f.Blocks[1].Fruit || f.Blocks[2].Fruit+f.Blocks[3].Fruit+f.Blocks[4].Fruit != 0 || !slices.Equal(f.Blocks[1].BorrowedFrom, []string{"Flown"}) {
		t.Errorf("got %+v", f.Survey)
	}
	if noted(t, f, `"Young" is in no figure`); len(f.Cultivars) != 3 || f.Cultivars[0].Fruit != f.Survey.Fruit-f.Blocks[5].Fruit {
		t.Errorf("the cultivars are %+v", f.Cultivars)
	}
}

func TestARecordJoinsOneSurveyAndStays(t *testing.T) {
	july, august := block("North", 0, 20), block("North", 0, 12)
	for name, c := range map[string]struct {
		date, entered string
		// Whether July and August are calibrated in the end.
		july, august bool
	}{
		"undated, after July's upload":       {"", "07-03", true, false},
		"undated, before July's upload":      {"", "06-29", true, false},
		"undated, nearer to August":          {"", "07-08", true, false},
		"undated, the day before August":     {"", "07-31", false, true},
		"dated July, entered after August":   {"2026-07-02", "08-20", true, false},
		"dated August, entered before it":    {"2026-07-30", "07-30", false, true},
		"dated where no survey is, so waits": {"2026-07-16", "07-16", false, false},
	} {
		plan := Plan(july)
		must(t, plan.AddPanels(panel(july, schemas.Day(c.date)), on(c.entered)))
		must(t, plan.AddWeights([]orchard.Weight{{Record: in("North", schemas.Day(c.date)), Fruit: 10, MassKG: 1}}, on(c.entered)))
		l := ledgerOf(plan, fly(july, on("07-01"))...)
		before := l.Surveys()[0]
		enter(l, fly(august, on("08-01"))...)
		got := l.Surveys()
		if !reflect.DeepEqual(got[0].Yield, before.Yield) || got[0].Calibrated != c.july || got[0].Weighed != c.july || got[1].Calibrated != c.august || got[1].Weighed != c.august {
			t.Errorf("%s: July was %+v, and the surveys are %+v", name, before, got)
		}
		if f := forecastOf(t, l, ""); !c.july && !c.august {
			noted(t, f, "10 m is not used: it waits for a flight of its block within a week of 2026-07-16")
			noted(t, f, "The sample of 10 fruit from North is not used: it waits")
		}
	}
}

func TestNoLaterFlightMovesARecord(t *testing.T) {
	field := Field{Name: "North", Rows: 1, LengthM: 8, SpacingM: 4, FruitPerM: 6}.Plant()
	rapid.Check(t, func(t *rapid.T) {
		day := func(name string) time.Time { return on("07-01").AddDate(0, 0, rapid.IntRange(0, 40).Draw(t, name)) }
		plan, stored := Plan(field), day("entered")
		counts := []orchard.Panel{{Row: "1", ToM: 8, Fruit: 200}}
		if rapid.Bool().Draw(t, "dated") {
			counts[0].Date = schemas.DayOf(day("date"))
		}
		must(t, plan.AddPanels(counts, stored))
		l, joined := ledgerOf(plan), ""
		for i := range 5 {
			r := fly(field, day("flown").Add(time.Duration(i)*time.Minute), left(1))[0]
			stored = stored.AddDate(0, 0, rapid.IntRange(1, 20).Draw(t, "pause"))
			if r.Record.Created.After(stored) {
				continue
			}
			r.Record.Created = stored
			enter(l, r)
			for _, f := range l.Forecasts() {
				if f.Survey.Calibrated && joined == "" {
					joined = r.Record.ID
				}
				if f.Survey.Calibrated != slices.ContainsFunc(f.Flights, func(use schemas.FlightUse) bool { return use.ID == joined }) {
					t.Fatalf("the hand count joined flight %q, and survey %s has %+v", joined, f.Survey.Name, f.Panels)
				}
			}
		}
	})
}

func TestAHandCountMeetsThePassesOfItsOwnDay(t *testing.T) {
	full, thinned := block("North", 0, 20), block("North", 0, 5)
	for _, dates := range [][2]schemas.Day{{"2026-07-01", "2026-07-07"}, {"", ""}} {
		plan := Plan(full)
		must(t, plan.AddPanels(panel(full, dates[0]), on("07-02")))
		l := ledgerOf(plan, slices.Concat(fly(full, on("07-01")), fly(thinned, on("07-07")))...)
		near(t, "the factor from before thinning", forecastOf(t, l, "").Survey.Factor, 2, 0.03)
		plan.LastFlight = on("07-07")
		must(t, plan.AddPanels(panel(thinned, dates[1]), on("07-08")))
		l.SetPlan(plan)
		near(t, "the factor of both counts", forecastOf(t, l, "").Survey.Factor, 2, 0.03)
	}
}

func TestACorrectionReplacesATypoAndTwoCountersAgree(t *testing.T) {
	field := block("North", 0, 10)
	count := func(fruit int, survey string, entered string) orchard.Panel {
		return orchard.Panel{Record: orchard.Record{Block: "North", Survey: survey, Entered: on(entered)}, Row: "1", ToM: 10, Fruit: fruit}
	}
	for name, panels := range map[string][]orchard.Panel{
		"for a named survey": {count(2050, "", "07-02"), count(205, "2026-07-01", "07-20")},
		"in the same file":   {count(2050, "", "07-02"), count(205, "", "07-02")},
		"two counters":       {count(200, "", "07-02"), count(210, "", "07-02")},
	} {
		plan := Plan(field)
		plan.Panels = panels
		if got := current(t, plan, fly(field, on("07-01"))...).Panels; len(got) != 1 || got[0].Fruit != 205 {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestEmptyPanelsAreInTheFactor(t *testing.T) {
	field := block("North", 0, 10)
	field.PickBare(12, 18, left(2))
	field.PickBare(12, 18, right(2))
	plan := Plan(field)
	panels := append(panel(field, ""), orchard.Panel{Row: "2", FromM: 13, ToM: 17, Fruit: 40}, orchard.Panel{Row: "2", FromM: 2, ToM: 4})
	must(t, plan.AddPanels(panels, on("07-02")))
	want := float64(panels[0].Fruit+40) / float64(field.Count(0, 10, Sides(1, 1)...)+field.Count(2, 4, Sides(2, 2)...))
	near(t, "the factor", current(t, plan, fly(field, on("07-01"))...).Survey.Factor, want, 0.02)
}

func TestAClockThatCannotBeRightMakesNoSurvey(t *testing.T) {
	full, thinned := block("North", 0, 20), block("North", 0, 5)
	for _, wrong := range []time.Time{on("07-01").AddDate(36, 0, 0), on("09-01")} {
		stray := fly(full, wrong, left(1))[0]
		stray.Record.Created = on("07-02")
		l := ledgerOf(Plan(full), append(fly(thinned, on("07-01")), stray)...)
		f := forecastOf(t, l, "")
		if noted(t, f, "its clock is wrong"); len(l.Surveys()) != 1 || f.Survey.Date != "2026-07-01" || f.Survey.Visible != thinned.Count(0, 20, Sides(1, 2)...) {
			t.Errorf("with a clip of %v, the surveys are %+v", wrong, l.Surveys())
		}
	}
}

func TestASettingLeavesEarlierSurveysAsTheyWere(t *testing.T) {
	early, late := block("Early", 0, 20), block("Late", 1, 10)
	plan := Plan(early, late)
	plan.Orchard.Blocks[1].Rows[0].Pollinisers = 1
	must(t, plan.SetHarvest("", orchard.Settings{MassG: new(150.0)}, on("07-02")))
	must(t, plan.SetHarvest("", orchard.Settings{MassG: new(200.0), PickingDate: new(schemas.Day("2026-09-03"))}, on("08-02")))
	must(t, plan.SetHarvest("Late", orchard.Settings{Drop: new(0.1), BinKG: new(100.0), PickingDate: new(schemas.Day("2026-09-20"))}, on("08-02")))
	plan.Picked = []orchard.Picked{{Record: in("Late", "2026-09-20"), Bins: 2}, {Record: in("Late", "2025-09-20"), Bins: 9}, {Record: in("Early", "2026-09-03"), Tonnes: 0.362}}
	l := ledgerOf(plan, slices.Concat(fly(early, on("07-01")), fly(late, on("08-01")))...)
	july, f := l.Surveys()[0], forecastOf(t, l, "")
	if july.MassG != 150 || july.PickingDate != "" || f.Blocks[0].MassG != 200 || f.Survey.MassFrom != schemas.MassSet {
		t.Errorf("July is %+v, and August %+v", july, f.Survey)
	}
	near(t, "tonnes without pollinisers and drop", f.Blocks[1].Tonnes, float64(late.Count(0, 20, Sides(2, 2)...))*200e-6*0.9, 0.005)
	near(t, "bins", f.Survey.Bins, f.Blocks[0].Tonnes/0.362+f.Blocks[1].Tonnes/0.1, 0.01)
	if w := f.Weeks; len(w) != 2 || w[0].From != "2026-08-31" || w[1].From != "2026-09-14" || w[1].Bins != f.Blocks[1].Bins || f.Survey.PickedBins != 3 || f.Survey.PickedTonnes != 0.562 {
		t.Errorf("the weeks are %+v, of %+v", w, f.Survey)
	}
}

func TestSizesGiveMassAndGrowUntilPicking(t *testing.T) {
	field, other := Field{Name: "North", Rows: 2, LengthM: 60, SpacingM: 4, FruitPerM: 10, DiameterMM: 60, DiameterCV: 0.08}.Plant(), block("Like", 1, 10)
	plan := Plan(field, other)
	l := ledgerOf(plan, fly(field, on("08-01"))...)
	now := forecastOf(t, l, "")
	near(t, "the diameter", now.Survey.DiameterMM, 60, 0.02)
	near(t, "the mass", now.Survey.MassG, 105, 0.1)
	if like := now.Blocks[1]; like.DiameterMM != 0 || like.MassG != now.Blocks[0].MassG || now.Survey.MassFrom != schemas.MassDiameter {
		t.Errorf("the like block is %+v", like.Yield)
	}
	must(t, plan.SetHarvest("", orchard.Settings{PickingDate: new(schemas.Day("2026-09-15"))}, on("08-02")))
	l.SetPlan(plan)
	grown := forecastOf(t, l, "").Blocks[0]
	if grown.DiameterMM != now.Survey.DiameterMM || grown.Packout.DiameterMM < 68 || grown.Tonnes < 1.4*now.Blocks[0].Tonnes ||
		grown.TonnesHigh/grown.Tonnes <= now.Blocks[0].TonnesHigh/now.Blocks[0].Tonnes {
		t.Errorf("at picking: %+v", grown.Yield)
	}
	must(t, plan.AddWeights([]orchard.Weight{{Record: in("North", "2026-08-01"), Fruit: 100, MassKG: 12}, {Record: in("North", "2026-08-01"), Fruit: 100, MassKG: 13}}, on("08-02")))
	l.SetPlan(plan)
	near(t, "the weighed mass, grown", forecastOf(t, l, "").Blocks[0].MassG, 125*grown.MassG/now.Survey.MassG, 0.05)

	blind := fly(field, on("08-01"), left(1))[0]
	blind.Telemetry.Fixes, plan = nil, Plan(field)
	must(t, plan.NameRow(blind.Record.ID, orchard.Naming{Row: "1", Side: "left"}))
	if y := current(t, plan, blind).Survey; y.Visible == 0 || y.DiameterMM != 0 || y.Sizes != nil || y.MassFrom != schemas.MassAssumed {
		t.Errorf("without a scale: %+v", y)
	}
}

func TestEachTreeHasItsFruit(t *testing.T) {
	field := block("North", 0, 20)
	plan := Plan(field)
	must(t, plan.AddPanels(panel(field, ""), on("07-02")))
	f := current(t, plan, append(fly(field, on("07-01"), Sides(1, 1)...), field.Fly(FlightSpec{ID: "part", Path: field.Pass(left(2), -2, 10), Began: on("07-01")}))...)
	rows := f.Blocks[0].Rows
	// A fruit near the border between two trees may fall to either.
	var off [2]float64
	for tree := range 10 {
		fromM := float64(tree)
		off[0] += math.Abs(float64(rows[0].Trees[tree])/float64(2*field.Count(fromM, fromM+1, Sides(1, 1)...))-1) / 10
		off[1] += math.Abs(float64(rows[1].Trees[tree])/float64(4*field.Count(fromM, fromM+1, left(2)))-1) / 10
	}
	if max(off[0], off[1]) > 0.12 {
		t.Errorf("trees seen from both sides, and from one, are out by %.2f on average", off)
	}
	if len(rows[0].Trees) != 20 || rows[1].Trees[15] != schemas.NotFlown {
		t.Errorf("the trees are %v and %v", rows[0].Trees, rows[1].Trees)
	}
}
