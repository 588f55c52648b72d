package orchard

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bushel/schemas"
)

func july(day int) time.Time { return time.Date(2026, 7, day, 12, 0, 0, 0, time.UTC) }

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func planOf(t rapid.TB, text string) *Plan {
	t.Helper()
	plan := NewPlan()
	redraw(t, plan, text, july(1))
	return plan
}

func redraw(t rapid.TB, plan *Plan, text string, now time.Time) {
	t.Helper()
	o, err := Read(strings.NewReader(text))
	must(t, err)
	must(t, plan.SetOrchard(o, now))
}

// listed gives each record's ID and figures.
func listed(plan *Plan) string {
	var lines []string
	for _, m := range plan.Measurements(Kinds()...) {
		lines = append(lines, m.Head().ID+" "+Figures(schemas.Metric, m))
	}
	return strings.Join(lines, "; ")
}

func TestWhichCountsAreCorrections(t *testing.T) {
	const corrected, both = "count-1 205 fruit, on 5.0 m", "count-1 2050 fruit, on 5.0 m; count-2 205 fruit, on 5.0 m"
	for name, c := range map[string]struct {
		first, second      Record
		shiftM             float64
		entered, flightDay int
		want               string
	}{
		"a typo":                        {entered: 2, want: corrected},
		"the stretch in feet":           {entered: 2, shiftM: 0.12, want: corrected},
		"the next stretch":              {entered: 2, shiftM: 1, want: both},
		"after a flight":                {entered: 3, flightDay: 2, want: both},
		"a month later":                 {entered: 32, want: both},
		"dated two days apart":          {first: Record{Date: "2026-07-01"}, second: Record{Date: "2026-07-03"}, entered: 40, flightDay: 30, want: corrected},
		"dated before and after a thin": {first: Record{Date: "2026-07-01"}, second: Record{Date: "2026-07-04"}, entered: 2, want: both},
		"of two surveys":                {first: Record{Survey: "July"}, second: Record{Survey: "August"}, entered: 2, want: both},
		"by ID":                         {second: Record{ID: "count-1"}, shiftM: 20, entered: 40, flightDay: 30, want: corrected},
	} {
		plan := planOf(t, drawnGeoJSON())
		must(t, plan.AddPanels([]Panel{{Record: c.first, Row: "1", FromM: 20, ToM: 25, Fruit: 2050}}, july(1)))
		plan.LastFlight = july(c.flightDay)
		must(t, plan.AddPanels([]Panel{{Record: c.second, Row: "Row 01", FromM: 20 + c.shiftM, ToM: 25 + c.shiftM, Fruit: 205}}, july(c.entered)))
		if got := listed(plan); got != c.want || !plan.Panels[0].Entered.Equal(july(1)) {
			t.Errorf("%s: got %s, entered %v", name, got, plan.Panels[0].Entered)
		}
	}
}

func TestACorrectionReplacesBothOfTwoPeoplesCounts(t *testing.T) {
	plan, count := planOf(t, drawnGeoJSON()), func(fruit int) Panel { return Panel{Row: "1", ToM: 5, Fruit: fruit} }
	must(t, plan.AddPanels([]Panel{count(200), count(210)}, july(1)))
	must(t, plan.AddPanels([]Panel{count(200), count(210)}, july(1)))
	if len(plan.Panels) != 2 || plan.Panels[1].Fruit != 210 {
		t.Fatal(listed(plan))
	}
	must(t, plan.AddPanels([]Panel{count(150)}, july(2)))
	if got := listed(plan); got != "count-1 150 fruit, on 5.0 m" {
		t.Error(got)
	}
}

func TestRefusedRecordsChangeNothing(t *testing.T) {
	plan := planOf(t, drawnGeoJSON())
	for want, m := range map[string]Measurement{
		`the orchard has no block "South"`:              &Panel{Record: Record{Block: "South"}, Row: "1", ToM: 5},
		`has no row "Row 9"`:                            &Panel{Row: "Row 9", ToM: 5},
		"no stretch of that row, which is 100.0 m long": &Panel{Row: "01", FromM: 98, ToM: 130},
		"7 to 7 m is no stretch":                        &Panel{Row: "2", FromM: 7, ToM: 7},
		"save the file as CSV UTF-8":                    &Panel{Record: Record{Block: "S\xfcd"}, Row: "1", ToM: 5},
		"has trees 1 to 125":                            &Panel{Row: "1", FromTree: 120, ToTree: 130},
		`there is no record "count-9"`:                  &Panel{Record: Record{ID: "count-9"}, Row: "1", ToM: 5},
		"1800 g cannot be an apple":                     &Weight{Fruit: 1, MassKG: 1.8},
		"is no date":                                    &Weight{Record: Record{Date: "1/7/2026"}, Fruit: 10, MassKG: 1.8},
		"a mass for each":                               &SizeSample{DiametersMM: []float64{70, 71}, MassesG: []float64{150}},
		"cannot have been picked":                       &Picked{Bins: -1},
	} {
		if _, err := plan.Enter(m.Kind(), []Measurement{m}, july(1)); err == nil || !strings.Contains(err.Error(), want) || listed(plan) != "" {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTreeNumbersGiveTheStretch(t *testing.T) {
	plan := planOf(t, drawnGeoJSON())
	must(t, plan.AddPanels([]Panel{{Row: "1", FromTree: 11, ToTree: 15}, {Row: "1", FromTree: 1}}, july(1)))
	if p := plan.Panels; p[0].FromM != 8 || p[0].ToM != 12 || p[1].FromM != 0 || p[1].ToM != 0.8 {
		t.Errorf("got %#v", p)
	}
	bare := planOf(t, collection(rectangle(`"spacing":4,"bearing":0`)))
	if err := bare.AddPanels([]Panel{{Row: "1", FromTree: 3}}, july(1)); !errors.Is(err, ErrNoTrees) {
		t.Errorf("without trees: %v", err)
	}
}

func TestWeighedSamplesArePooledButNeverDoubled(t *testing.T) {
	plan := planOf(t, drawnGeoJSON())
	for i, step := range []struct {
		file, want []float64
	}{
		{[]float64{1.8, 1.8, 2.9}, []float64{1.8, 1.8, 2.9}},
		{[]float64{2.9, 1.8, 1.8}, []float64{1.8, 1.8, 2.9}},
		{[]float64{1.8, 1.8, 1.9}, []float64{1.8, 1.8, 1.9}},
		{[]float64{1.7}, []float64{1.8, 1.8, 1.9, 1.7}},
		{[]float64{1.8, 1.8, 1.9, 1.6}, []float64{1.8, 1.8, 1.9, 1.7, 1.6}},
	} {
		var weights []Weight
		for _, massKG := range step.file {
			weights = append(weights, Weight{Fruit: 10, MassKG: massKG})
		}
		must(t, plan.AddWeights(weights, july(1).Add(time.Duration(i)*time.Hour)))
		if !slices.EqualFunc(plan.Weights, step.want, func(w Weight, massKG float64) bool { return w.MassKG == massKG }) || plan.Weights[2].ID != "weight-3" {
			t.Fatalf("after %v: %s", step.file, listed(plan))
		}
	}
}

func TestCaliperSamplesArePooledButNeverDoubled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
		sample := func() (diametersMM []float64) {
			for range 20 + random.IntN(100) {
				diametersMM = append(diametersMM, math.Round(70+6*random.NormFloat64()))
			}
			return diametersMM
		}
		plan, first, second := planOf(t, drawnGeoJSON()), sample(), sample()
		at := random.IntN(len(first))
		mended := slices.Replace(slices.Clone(first), at, at+1, [][]float64{{}, {40}, {40, 41}}[random.IntN(3)]...)
		for _, diametersMM := range [][]float64{first, first, second, mended, second} {
			must(t, plan.AddSizes([]SizeSample{{Record: Record{Date: "2026-07-01"}, DiametersMM: diametersMM}}, july(2)))
		}
		if len(plan.Sizes) != 2 || !slices.Equal(plan.Sizes[0].DiametersMM, mended) || plan.Sizes[1].ID != "size-2" {
			t.Fatal(listed(plan))
		}
	})
}

func TestPicksAddUpAndIDsAreNotGivenTwice(t *testing.T) {
	plan := planOf(t, drawnGeoJSON())
	pick := func(day schemas.Day) Picked { return Picked{Record: Record{Date: day}, Bins: 12} }
	must(t, plan.AddPicked([]Picked{pick("2026-09-01"), pick("2026-09-01")}, july(1)))
	must(t, plan.AddPicked([]Picked{pick("2026-09-01"), pick("2026-09-01"), pick("2026-09-02")}, july(2)))
	plan.Remove(&plan.Picked[2])
	must(t, plan.AddPicked([]Picked{pick("2026-09-03")}, july(3)))
	if got := listed(plan); got != "pick-1 12 bins; pick-2 12 bins; pick-4 12 bins" {
		t.Error(got)
	}
}

func TestAPlanOfFormat1OpensWhole(t *testing.T) {
	o, err := json.Marshal(planOf(t, drawnGeoJSON()).Orchard)
	must(t, err)
	for massG, set := range map[float64]bool{181: false, 165: true} {
		stored := fmt.Sprintf(`{"orchard":%s,"harvest":{"mass_g":%v,"bin_kg":300,"drop":0.05},
			"panels":[{"record":{"block":"North","row":"1","from_m":20,"to_m":25,"fruit":454,"survey":"July"},"at":"2026-07-01T12:00:00Z"}],
			"samples":[{"record":{"fruit":100,"mass_kg":17.5},"at":"2026-07-02T12:00:00Z"}],
			"flights":{"a":{"survey":"July","rows":[{"block":"North","row":"2","side":"left"}]}},"survey_names":{"2026-07-01":"July"}}`, o, massG)
		var plan, again Plan
		must(t, json.Unmarshal([]byte(stored), &plan))
		want := Plan{
			Orchard: plan.Orchard, Changes: plan.Changes, LastID: 2, SurveyNames: map[string]string{"2026-07-01": "July"},
			Panels:  []Panel{{Record: Record{ID: "count-1", Block: "North", Survey: "July", Entered: july(1), JoinsNearest: true}, Row: "1", FromM: 20, ToM: 25, Fruit: 454}},
			Weights: []Weight{{Record: Record{ID: "weight-2", Entered: july(2), JoinsNearest: true}, Fruit: 100, MassKG: 17.5}},
			Flights: map[string]FlightPlan{"a": {"July", []Naming{{Block: "North", Row: "2", Side: schemas.SideLeft}}}},
		}
		harvest := schemas.Harvest{MassG: massG, MassSet: set, BinKG: 300, Drop: 0.05, MinSizeMM: 60}
		if !reflect.DeepEqual(plan, want) || len(plan.Orchard.Blocks[0].Rows) != 2 || plan.HarvestOf("North", 2026, time.Unix(0, 0)) != harvest {
			t.Errorf("got %+v", plan)
		}
		saved, err := json.Marshal(&plan)
		must(t, errors.Join(err, json.Unmarshal(saved, &again)))
		if !reflect.DeepEqual(again, plan) {
			t.Errorf("saved and read again: %+v", again)
		}
		if json.Unmarshal(saved, new(struct{ Harvest schemas.Harvest })) == nil {
			t.Error("a process of format 1 would read this plan, and lose its records")
		}
	}
	if err := json.Unmarshal([]byte(`{"version":3}`), new(Plan)); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later format: %v", err)
	}
}
