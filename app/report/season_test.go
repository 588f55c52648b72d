package report

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bushel/aggregate/yield"
	"bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// season has two Gala blocks that were flown on 11 August, a third that never was, a Fuji block of 10 September, and a
// Braeburn block that has no like.
func season(t testing.TB) *Report {
	var fields []*yieldtest.Field
	for i, name := range []string{"North", "Mill", "Bank", "Südhang", "Far"} {
		fields = append(fields, yieldtest.Field{
			Name: name, Rows: 5, LengthM: 60, SpacingM: 3.5, OffsetM: 22 * float64(i), FruitPerM: 30 + 3*float64(i), Seed: uint64(i), DiameterMM: 58 + 3*float64(i), DiameterCV: 0.09,
		}.Plant())
	}
	l, plan, august := yield.NewLedger(), yieldtest.Plan(fields...), yieldtest.Morning().AddDate(0, 0, -30)
	plan.Orchard.Blocks[3].Cultivar, plan.Orchard.Blocks[4].Cultivar = "Fuji", "Braeburn"
	for block, day := range map[string]schemas.Day{"North": "2026-09-02", "Mill": "2026-09-09", "Südhang": "2026-10-14"} {
		must(t, plan.SetHarvest(block, orchard.Settings{PickingDate: &day, TargetPerTree: new(70.0)}, august))
	}
	on := func(block string, day schemas.Day) orchard.Record { return orchard.Record{Block: block, Date: day} }
	must(t, plan.AddPanels([]orchard.Panel{
		{Record: on("North", "2026-08-12"), Row: "2", FromM: 5, ToM: 10, Fruit: fields[0].Count(5, 10, yieldtest.Sides(2, 2)...) * 13 / 10},
		{Record: on("Südhang", "2026-09-10"), Row: "3", FromM: 5, ToM: 10, Fruit: fields[3].Count(5, 10, yieldtest.Sides(3, 3)...) * 14 / 10},
		{Record: on("Mill", "2026-09-25"), Row: "1", FromM: 0, ToM: 5, Fruit: 300},
	}, august))
	must(t, plan.AddWeights([]orchard.Weight{{Record: on("Südhang", "2026-09-11"), Fruit: 100, MassKG: 13.5}}, august))
	must(t, plan.AddPicked([]orchard.Picked{{Record: on("North", "2026-09-03"), Bins: 8}}, august))
	l.SetPlan(plan)
	for b, days := range map[int]int{0: 0, 1: 0, 3: 30} {
		for i, side := range yieldtest.Sides(1, 4) {
			enter(l, fields[b].Fly(yieldtest.FlightSpec{ID: fmt.Sprint("DJI_", b, i), Path: fields[b].Whole(side), PictureHeight: 1.5, Began: august.AddDate(0, 0, days), Depths: true}))
		}
	}
	forecast, err := l.Forecast("")
	must(t, err)
	fruit, err := l.Fruit("")
	must(t, err)
	north := schemas.Comparison{Block: "North", IssuedAs: "Top", Tonnes: 3.2, TonnesLow: 3, TonnesHigh: 3.4, PickedTonnes: 2.9, Error: 0.103}
	return &Report{Forecast: forecast, Surveys: l.Surveys(), Fruit: fruit, Issued: []schemas.Outcome{{
		Issue: schemas.Issue{Name: "To the packhouse", Season: 2026, Issued: august}, Tonnes: 10, TonnesLow: 8, TonnesHigh: 12,
		Blocks: []schemas.Comparison{north}, Total: &north, Unpicked: []string{"Mill"},
	}}}
}

func written(t testing.TB, r *Report, name string) string {
	var out bytes.Buffer
	must(t, r.Files()[slices.Index(FileNames(), name)].Write(&out))
	return out.String()
}

// linesOf reads a CSV export as cells by column.
func linesOf(t testing.TB, r *Report, name string) (lines []map[string]string) {
	all, err := csv.NewReader(strings.NewReader(written(t, r, name))).ReadAll()
	must(t, err)
	for _, cells := range all[1:] {
		line := map[string]string{}
		for i, column := range all[0] {
			line[column] = cells[i]
		}
		if lines = append(lines, line); len(line) != len(cells) {
			t.Fatalf("%s repeats a column in %q", name, all[0])
		}
	}
	return lines
}

func sumOf(lines []map[string]string, column string) (sum float64) {
	for _, line := range lines {
		value, _ := strconv.ParseFloat(line[column], 64)
		sum += value
	}
	return sum
}

func near(got, want float64) bool { return want > 0 && math.Abs(got/want-1) < 0.002 }

func TestEveryLineHasItsBlocksSurveyAndDate(t *testing.T) {
	r := season(t)
	days := map[string]string{"North": "2026-08-11", "Mill": "2026-08-11", "Südhang": "2026-09-10", "Bank": "", "Far": ""}
	for _, name := range FileNames() {
		var lines []map[string]string
		if strings.HasSuffix(name, ".geojson") {
			for _, f := range features[json.RawMessage](t, written(t, r, name)) {
				lines = append(lines, map[string]string{"block": f.Properties["block"].(string), "survey": f.Properties["survey"].(string), "date": f.Properties["date"].(string)})
			}
		} else if strings.HasSuffix(name, ".csv") && !strings.HasPrefix(name, "used-") { // records have their own dates
			lines = linesOf(t, r, name)
		} else {
			continue
		}
		if len(lines) == 0 {
			t.Errorf("%s is empty", name)
		}
		for _, line := range lines {
			day, ofBlock := days[line["block"]]
			if ofBlock && (line["survey"] != day || line["date"] != day) || !ofBlock && (line["survey"] != "2026-09-10" || line["date"] == "" && line["cultivar"] != "Braeburn") {
				t.Fatalf("%s has %v", name, line)
			}
		}
	}
}

func TestReleasedColumnsKeepTheirPlaces(t *testing.T) {
	const figures = "survey,visible,coverage,calibrated,factor,fruit,fruit_low,fruit_high,fruit_per_tree,tonnes,tonnes_low,tonnes_high,tonnes_per_ha,bins,mass_g,area_ha,length_m,"
	r := season(t).In(schemas.US)
	for name, start := range map[string]string{
		"blocks.csv": "block,cultivar," + figures, "rows.csv": "block,row,visible_left,visible_right," + figures,
		"stretches.csv": "block,row,side,from_m,to_m,flown,visible_per_m,", "fruit.csv": "block,row,side,along_m,longitude,latitude,flight,fruit,seconds,",
		"flights.csv": "flight,name,began,live,withdrawn,count,used,repeated,transit,unplaced,shows,why_unplaced,",
	} {
		if heading, _, _ := strings.Cut(written(t, r, name), "\n"); !strings.HasPrefix(heading, start) {
			t.Errorf("%s starts with %s", name, heading)
		}
	}
}

func TestEachExportAddsUpToTheTotalOnce(t *testing.T) {
	r := season(t)
	sums := map[string]float64{"packout.csv": sumOf(linesOf(t, r, "packout.csv"), "tonnes") / 2} // it has two gradings
	for _, name := range []string{"blocks.csv", "rows.csv", "cultivars.csv"} {
		sums[name] = sumOf(linesOf(t, r, name), "tonnes")
	}
	for _, name := range []string{"yield.geojson", "rows.geojson"} {
		for _, f := range features[json.RawMessage](t, written(t, r, name)) {
			sums[name] += f.Properties["tonnes"].(float64)
		}
	}
	for name, sum := range sums {
		if !near(sum, r.Survey.Tonnes) {
			t.Errorf("%s adds up to %g t of %g", name, sum, r.Survey.Tonnes)
		}
	}
	if got, want := sumOf(linesOf(t, r, "picking.csv"), "bins"), r.Survey.Bins-r.Blocks[2].Bins; !near(got, want) {
		t.Errorf("%g bins are to be picked, want %g", got, want)
	}
	trees := slices.DeleteFunc(linesOf(t, r, "trees.csv"), func(tree map[string]string) bool { return tree["block"] != "North" || tree["row"] != "3" })
	if got, want := sumOf(trees, "fruit"), float64(r.Blocks[0].Rows[2].Fruit); len(trees) != 60 || math.Abs(got/want-1) > 0.02 || sumOf(trees, "excess") != got-60*70 {
		t.Errorf("%d trees have %g fruit, of the row's %g", len(trees), got, want)
	}
	fruit := slices.DeleteFunc(linesOf(t, r, "fruit.csv"), func(f map[string]string) bool { return f["block"] != "Mill" || f["diameter_mm"] == "" })
	if mean := sumOf(fruit, "diameter_mm") / float64(len(fruit)); !(math.Abs(mean-61) < 2) {
		t.Errorf("fruit of 61 mm has a mean of %g", mean)
	}
}

func TestTheTextAndThePageShowTheSeason(t *testing.T) {
	r := season(t)
	shared := []string{
		"2026-08-11", "2026-10-14", "borrowed from North, Mill", "Borrowed from like blocks", "Missing from every figure", "Gala", "the minimum of 60 mm",
		"its size and its growth", "2026-08-31", "2026-09-25", "wait", "North (was Top)", "10.3 %",
	}
	for text, wants := range map[string][]string{
		r.Summary().String():         {"Most common"},
		written(t, r, "report.html"): {"US count size", `class="histogram"`, "Thinning", "as weighed and grown to picking", "by its diameter", "8.00 bins", "2026-09-11"},
	} {
		for _, want := range append(wants, shared...) {
			if !strings.Contains(text, want) {
				t.Errorf("%.20q lacks %q", text, want)
			}
		}
	}
	t.Log("\n", r.Summary())
}

func TestUSUnitsReplaceTheMetricOnesForPeopleAndJoinThemInCSV(t *testing.T) {
	metricUnit := regexp.MustCompile(`(?i)\d (t|ha|m|mm|g|kg)\b|tonne|t/ha|hectare|metre`)
	metric := season(t)
	r := metric.In(schemas.US)
	bushels := figure(r.Survey.Tonnes * 1000 / 0.45359237 / 42)
	for _, text := range []string{r.Summary().String(), written(t, r, "report.html"), SurveysText(r.Surveys, r.Units)} {
		for _, note := range r.Notes {
			text = strings.ReplaceAll(html.UnescapeString(text), note, "")
		}
		_, body, isPage := strings.Cut(text, "<body>")
		if !isPage {
			body = text
		}
		if found := metricUnit.FindString(body); found != "" || !strings.Contains(body, bushels) {
			t.Errorf("%.30q has %q, or lacks %s bushels", text, found, bushels)
		}
	}
	block := linesOf(t, r, "blocks.csv")[:1]
	for column, want := range map[string]float64{
		"tonnes": r.Blocks[0].Tonnes, "pounds": r.Blocks[0].Tonnes * 2204.62, "bushels": r.Blocks[0].Tonnes * 52.491, "bushels_per_acre": r.Blocks[0].TonnesPerHa * 21.242,
		"acres": 0.105 * 2.471, "length_ft": 300 * 3.2808, "diameter_in": r.Blocks[0].DiameterMM / 25.4, "mass_oz": r.Blocks[0].MassG / 28.35, "bin_lb": 798,
	} {
		if got := sumOf(block, column); !near(got, want) {
			t.Errorf("%s is %g, want %g", column, got, want)
		}
	}
	if stretches := linesOf(t, r, "stretches.csv"); !near(sumOf(stretches, "visible_per_ft"), 0.3048*sumOf(stretches, "visible_per_m")) {
		t.Errorf("a stretch is %v", stretches[0])
	}
	if r.Summary().Orchard.US == nil || metric.Survey.US != nil || metric.Blocks[0].US != nil || strings.Contains(written(t, metric, "blocks.csv"), "acres") {
		t.Error("only the report in US units should have them")
	}
}
