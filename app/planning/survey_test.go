package planning_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"bushel/aggregate/yield"
	"bushel/app/planning"
	"bushel/app/report"
	"bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/internal/orchard/sheet"
	"bushel/schemas"
)

// survey follows plans over some fields, whose cameras miss some of the fruit.
type survey struct {
	testing.TB
	*yield.Ledger
	fields  map[string]*yieldtest.Field
	plan    *orchard.Plan
	random  *rand.Rand
	began   time.Time
	errorM  float64
	flights int
}

func newSurvey(t testing.TB, seed uint64, errorM float64, fields ...*yieldtest.Field) *survey {
	s := &survey{t, yield.NewLedger(), map[string]*yieldtest.Field{}, yieldtest.Plan(fields...), rand.New(rand.NewPCG(seed, 0)), yieldtest.Morning(), errorM, 0}
	for _, field := range fields {
		field.Seed = s.random.Uint64()
		s.fields[field.Name] = field.Plant()
	}
	return s
}

// fly reads missions back from their KMZ files. Each recording has a GPS error of its own, which is harder than one that lasts.
func (s *survey) fly(r *planning.Result, missions ...schemas.Mission) {
	g := orchard.NewGround(s.plan.Orchard)
	for _, m := range missions {
		first, err := g.FindRow(m.Block, "1")
		must(s, err)
		for _, video := range recordings(readKMZ(s, fileOf(s, r, m.Name+".kmz")), g, g.Rows[first].Course) {
			s.flights++
			flight := s.fields[m.Block].Fly(yieldtest.FlightSpec{
				ID: fmt.Sprint(s.flights), Path: video.Path, Began: s.began.Add(time.Duration(video.afterSeconds * float64(time.Second))), Seed: s.random.Uint64(),
				GPSErrorM: s.errorM, Misses: 0.3, PictureHeight: 9.0 / 16, Depths: true, WidthPx: 3840,
			})
			s.SetFlight(flight.Record)
			s.AddTelemetry(flight.Record.ID, flight.Telemetry)
			for _, tally := range flight.Tallies {
				s.AddTally(flight.Record.ID, tally)
			}
		}
		s.began = s.began.Add(30 * time.Minute)
	}
}

// fillIn writes counts into the first so many lines of a plan's CSV.
func fillIn(t testing.TB, r *planning.Result, lines int, count func(schemas.Stretch) int) []byte {
	rows, err := csv.NewReader(bytes.NewReader(fileOf(t, r, "hand-counts.csv"))).ReadAll()
	must(t, err)
	for i, p := range r.Panels[:lines] {
		rows[i+1][len(rows[0])-1] = fmt.Sprint(count(p))
	}
	var filled bytes.Buffer
	must(t, csv.NewWriter(&filled).WriteAll(rows))
	return filled.Bytes()
}

func enter(t testing.TB, plan *orchard.Plan, filled []byte) sheet.Sheet {
	read, err := sheet.Read(orchard.KindPanels, bytes.NewReader(filled))
	must(t, err)
	_, err = plan.Enter(orchard.KindPanels, read.Records, yieldtest.Morning())
	must(t, err)
	return read
}

func (s *survey) count(r *planning.Result, panels int) {
	enter(s, s.plan, fillIn(s, r, panels, func(p schemas.Stretch) int {
		row, _ := strconv.Atoi(p.Row)
		return s.fields[p.Block].Count(p.FromM, p.ToM, yieldtest.Sides(row, row)...)
	}))
}

func (s *survey) forecast() *schemas.Forecast {
	s.SetPlan(new(*s.plan))
	f, err := s.Forecast("")
	must(s, err)
	return f
}

func (s *survey) truth() (fruit float64) {
	for _, field := range s.fields {
		fruit += float64(field.Count(0, field.LengthM, yieldtest.Sides(1, field.Rows)...))
	}
	return fruit
}

// flyFortyHectares gives the forecast's error as a share.
func flyFortyHectares(t testing.TB, seed uint64, alleys bool) (off float64, f *schemas.Forecast) {
	s, request := newSurvey(t, seed, 1.5, fortyHectares()...), planning.DefaultRequest()
	request.Seed, request.Alleys, request.CanopyM = seed, alleys, 2.8
	r := planFor(t, s.plan.Orchard, request, nil)
	must(t, s.plan.SetDesign(&r.Design))
	s.fly(r, r.Missions...)
	s.count(r, len(r.Panels))
	f, used := s.forecast(), 0
	for _, p := range f.Panels {
		if p.Unused == "" {
			used++
		}
	}
	off = float64(f.Survey.Fruit)/s.truth() - 1
	t.Logf("alleys %t: %+.1f %%, stated %.1f %%; %d of %d passes left, %d of %d panels used, coverage %g",
		alleys, 100*off, 100*float64(f.Survey.FruitHigh-f.Survey.Fruit)/float64(f.Survey.Fruit), f.Plan.PassesLeft, f.Plan.Passes, used, len(r.Panels), f.Survey.Coverage)
	return off, f
}

func TestMissionsFlownWithGPSErrorForecastFortyHectares(t *testing.T) {
	for _, alleys := range []bool{false, true} {
		if off, f := flyFortyHectares(t, 1, alleys); math.Abs(off) > 0.1 || !f.Survey.Calibrated || float64(f.Survey.FruitHigh) > 1.11*float64(f.Survey.Fruit) {
			t.Errorf("the forecast is %+v", f.Survey)
		}
	}
}

func BenchmarkFortyHectares(b *testing.B) {
	var squares, worst, sum, seed float64
	for b.Loop() {
		seed++
		off, _ := flyFortyHectares(b, uint64(seed), false)
		squares, worst, sum = squares+off*off, max(worst, math.Abs(off)), sum+off
	}
	b.ReportMetric(100*sum/seed, "%bias")
	b.ReportMetric(100*math.Sqrt(squares/seed), "%rms")
	b.ReportMetric(100*worst, "%worst")
}

func twoBlocks() []*yieldtest.Field {
	return []*yieldtest.Field{
		{Name: "Heavy", Rows: 20, LengthM: 120, SpacingM: 4, FruitPerM: 12}, {Name: "Light", Rows: 20, LengthM: 120, SpacingM: 4, OffsetM: 120, FruitPerM: 3},
	}
}

func alleyRequest(within float64) planning.Request {
	request := planning.DefaultRequest()
	request.Within, request.Alleys, request.BatteryMinutes = within, true, 60
	return request
}

func TestStillToFlyIsWhatThePlanNeeds(t *testing.T) {
	s := newSurvey(t, 1, 0.2, twoBlocks()...)
	r := planFor(t, s.plan.Orchard, alleyRequest(25), nil)
	must(t, s.plan.SetDesign(&r.Design))
	check := func(passes []schemas.PlannedPass, panels int, words string) {
		t.Helper()
		f, wantM, gotM := s.forecast(), 0.0, 0.0
		for _, p := range passes {
			wantM += p.ToM - p.FromM
		}
		for _, block := range f.Blocks {
			for _, row := range block.Rows {
				for _, gap := range append(row.Left.Gaps, row.Right.Gaps...) {
					gotM += gap[1] - gap[0]
				}
			}
		}
		var page bytes.Buffer
		must(t, (&report.Report{Forecast: f, Surveys: s.Surveys()}).HTML(&page))
		if math.Abs(gotM-wantM) > 1 || f.Plan.PassesLeft != len(passes) || len(f.Plan.PanelsLeft) != panels || !strings.Contains(page.String(), words) {
			t.Fatalf("%g m are still to fly, not %g, and the plan is %+v", gotM, wantM, f.Plan)
		}
	}
	check(r.Passes, len(r.Panels), "")
	s.fly(r, r.Missions[0])
	s.count(r, 1)
	check(r.Passes[r.Missions[0].Passes:], len(r.Panels)-1, "still needs")
	s.fly(r, r.Missions[1:]...)
	s.count(r, len(r.Panels))
	check(nil, 0, "The plan for 25 % is complete.")

	r.Stored = s.began // as if it were made again for the next survey
	check(r.Passes, len(r.Panels), "still needs")
	s.plan.Orchard = yieldtest.Plan(twoBlocks()[0]).Orchard
	if f := s.forecast(); f.Plan != nil || !strings.Contains(strings.Join(f.Notes, " "), "another map") || s.plan.SetDesign(&r.Design) == nil {
		t.Errorf("on another map: %+v, %q", f.Plan, f.Notes)
	}
}

func TestASurveyWeightsThePlanAndSaysWhatItStillNeeds(t *testing.T) {
	s := newSurvey(t, 1, 0.2, twoBlocks()...)
	first := planFor(t, s.plan.Orchard, alleyRequest(25), nil)
	s.fly(first, first.Missions...)
	if next := s.forecast().Next; !strings.HasPrefix(next, `To narrow the interval most: in "Heavy", `) || !strings.Contains(next, "count a panel") {
		t.Errorf("without hand counts: %s", next)
	}
	s.count(first, len(first.Panels))
	f := s.forecast()
	again := planFor(t, s.plan.Orchard, alleyRequest(10), f)
	if heavy, light := again.Blocks[0], again.Blocks[1]; heavy.Panels < 3*light.Panels || again.Extends || again.Next != f.Next || again.Earlier != f.Survey.Name {
		t.Errorf("after the survey: %+v", again.Blocks)
	}
	for _, form := range []any{f, (&report.Report{Forecast: f, Surveys: s.Surveys()}).Summary()} {
		data, err := json.Marshal(form)
		must(t, err)
		read, err := planning.ReadEarlier(bytes.NewReader(data))
		must(t, err)
		if got := planFor(t, s.plan.Orchard, alleyRequest(10), read); !reflect.DeepEqual(got.Itinerary, again.Itinerary) {
			t.Errorf("%T gives another plan", form)
		}
	}
	patchy := *f
	patchy.Blocks = []schemas.BlockYield{f.Blocks[0], f.Blocks[1]}
	patchy.Blocks[1].Variation = schemas.Variation{Stretches: 30, CV: 0.9}
	if got := planFor(t, s.plan.Orchard, alleyRequest(10), &patchy); got.Blocks[1].Stretches < 2*again.Blocks[1].Stretches {
		t.Errorf("a patchy block gets %+v, and an even one %+v", got.Blocks[1], again.Blocks[1])
	}

	more, err := planning.New(s.plan.Orchard, alleyRequest(10), f, "", s.began)
	must(t, err)
	for _, stretch := range more.Stretches {
		if filmedM(first.Stretches, stretch) > 0 {
			t.Errorf("%+v is filmed again", stretch)
		}
	}
	s.fly(more, more.Missions...)
	s.count(more, len(more.Panels))
	if y := s.forecast().Survey; !more.Extends || len(more.Panels) >= len(again.Panels) || float64(y.FruitHigh) > 1.1*float64(y.Fruit) || math.Abs(float64(y.Fruit)/s.truth()-1) > 0.1 {
		t.Errorf("%d more panels give %+v, of %g", len(more.Panels), y, s.truth())
	}
}

func TestTheFieldSheetComesBackAsHandCounts(t *testing.T) {
	for _, units := range []schemas.Units{schemas.Metric, schemas.US} {
		for _, name := range []string{"Süd, alt", `=1+1;-2 <b>"`} {
			plan := yieldtest.Plan(&yieldtest.Field{Name: name, Rows: 9, LengthM: 100, SpacingM: 4})
			for r := range plan.Orchard.Blocks[0].Rows {
				row := &plan.Orchard.Blocks[0].Rows[r]
				row.Name, row.TreeSpacingM = fmt.Sprint(r-4), []float64{0, 1.22}[r%2]
			}
			r, err := planning.New(plan.Orchard, planning.DefaultRequest(), nil, units, time.Time{})
			must(t, err)
			if _, err := sheet.Read(orchard.KindPanels, bytes.NewReader(fileOf(t, r, "hand-counts.csv"))); err == nil || !strings.Contains(err.Error(), "nothing is counted") {
				t.Errorf("the blank sheet gives %v", err)
			}
			counted := len(r.Panels) - 3
			filled := fillIn(t, r, counted, func(schemas.Stretch) int { return 0 })
			if read := enter(t, plan, filled); len(plan.Panels) != counted || read.Uncounted != 3 || len(read.Unused) > 0 || bytes.Contains(filled, []byte("\n\"=")) {
				t.Fatalf("%d of %d counts came back: %+v", len(plan.Panels), counted, read)
			}
			for i, got := range plan.Panels {
				if want := r.Panels[i]; got.Block != name || got.Row != want.Row || math.Abs(got.FromM-want.FromM)+math.Abs(got.ToM-want.ToM) > 0.01 ||
					want.FromTree > 0 && math.Abs(float64(want.FromTree-1)*1.22-want.FromM)+math.Abs(float64(want.ToTree)*1.22-want.ToM) > 0.05 {
					t.Errorf("%+v came back as %+v", want, got)
				}
			}
			page := string(fileOf(t, r, "field-sheet.html"))
			if strings.Contains(page, `<b>"`) || strings.Contains(page, " ft") != (units == schemas.US) || !strings.Contains(page, "Terrain, wires and nets are unknown") || !strings.Contains(page, "No mission") {
				t.Errorf("the sheet is %s", page)
			}
		}
	}
}

func TestSavingRemovesOldMissionsAndKeepsCounts(t *testing.T) {
	o, folder := yieldtest.Plan(twoBlocks()...).Orchard, t.TempDir()
	large, small := planFor(t, o, alleyRequest(5), nil), planFor(t, o, alleyRequest(30), nil)
	must(t, cmp.Or(large.Save(folder, nil), small.Save(folder, nil)))
	if left, _ := os.ReadDir(folder); len(left) != len(small.Files) || len(left) >= len(large.Files) {
		t.Errorf("%d files are left, of %d and then %d", len(left), len(large.Files), len(small.Files))
	}
	must(t, os.WriteFile(filepath.Join(folder, "hand-counts.csv"), fillIn(t, small, 1, func(schemas.Stretch) int { return 7 }), 0o600))
	if err := large.Save(folder, nil); err == nil || !strings.Contains(err.Error(), "filled in") {
		t.Errorf("over counts: %v", err)
	}
}

func FuzzFilesThatComeBack(f *testing.F) {
	s := newSurvey(f, 1, 0, &yieldtest.Field{Name: "A", Rows: 2, LengthM: 20, SpacingM: 4, FruitPerM: 5})
	r := planFor(f, s.plan.Orchard, alleyRequest(30), nil)
	s.fly(r, r.Missions...)
	s.count(r, 2)
	earlier, err := json.Marshal((&report.Report{Forecast: s.forecast(), Surveys: s.Surveys()}).Summary())
	must(f, err)
	f.Add(earlier)
	f.Add(fileOf(f, r, "plan.json"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if read, err := planning.Read(bytes.NewReader(data)); err == nil && s.plan.SetDesign(&read.Design) == nil {
			if s.TB = t; s.forecast().Plan.PassesLeft > 2*len(read.Stretches) {
				t.Error("more passes are left than were planned")
			}
		}
		if read, err := planning.ReadEarlier(bytes.NewReader(data)); err == nil {
			if _, err := json.Marshal(planFor(t, s.plan.Orchard, alleyRequest(30), read)); err != nil {
				t.Error(err)
			}
		}
	})
}
