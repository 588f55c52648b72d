package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"golang.org/x/net/html"

	"bushel/aggregate/yield"
	"bushel/eval/yieldtest"
	"bushel/internal/orchard"
)

const script, formula = `<script>alert("x")</script>`, "=1+1"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// reportOf flies all but the last row of each field, and leaves a gap in the first.
func reportOf(t testing.TB, fields ...*yieldtest.Field) *Report {
	l, plan := yield.NewLedger(), yieldtest.Plan(fields...)
	plan.Orchard.Name = script
	must(t, plan.AddPanels([]orchard.Panel{{Record: orchard.Record{Block: fields[0].Name}, Row: "2", FromM: 5, ToM: 10, Fruit: int(15 * fields[0].FruitPerM)}}, time.Now()))
	l.SetPlan(plan)
	for b, field := range fields {
		for i, side := range yieldtest.Sides(1, field.Rows-1) {
			path := field.Whole(side)
			if i == 0 {
				path = field.Pass(side, -2, field.LengthM/2)
			}
			enter(l, field.Fly(yieldtest.FlightSpec{ID: fmt.Sprint("-", b, "-", i), Path: path, PictureHeight: 1.5}))
		}
	}
	forecast, err := l.Forecast("")
	must(t, err)
	fruit, err := l.Fruit("")
	must(t, err)
	return &Report{Forecast: forecast, Surveys: l.Surveys(), Fruit: fruit}
}

func enter(l *yield.Ledger, r yieldtest.Recorded) {
	l.SetFlight(r.Record)
	l.AddTelemetry(r.Record.ID, r.Telemetry)
	for _, tally := range r.Tallies {
		l.AddTally(r.Record.ID, tally)
	}
}

func saved(t *testing.T) (r *Report, read func(name string) string) {
	field := yieldtest.Field{Name: script, Rows: 3, LengthM: 20, SpacingM: 4, FruitPerM: 10, WindfallsPerM: 2}
	other := field
	other.Name, other.OffsetM = formula, 30
	r, folder := reportOf(t, field.Plant(), other.Plant()), filepath.Join(t.TempDir(), "new", "folder")
	must(t, Prepare(folder, nil))
	_, err := r.Save(folder)
	must(t, err)
	return r, func(name string) string {
		data, err := os.ReadFile(filepath.Join(folder, name))
		must(t, err)
		return string(data)
	}
}

func TestThePageKeepsNamesAsTextAndStandsAlone(t *testing.T) {
	r, read := saved(t)
	root, err := html.Parse(strings.NewReader(read("report.html")))
	must(t, err)
	var texts []string
	maps := 0
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			texts = append(texts, strings.TrimSpace(node.Data))
		} else if node.Data == "svg" {
			maps++
		} else if node.Data == "script" || slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
			return a.Key == "src" || a.Key == "href" || strings.Contains(a.Val, "NaN") || strings.Contains(a.Val, "ZgotmplZ")
		}) {
			t.Errorf("the page has <%s %v>", node.Data, node.Attr)
		}
	}
	for _, want := range []string{script, formula, whole(r.Survey.Fruit), "left 11–20 m", "both sides"} {
		if !slices.Contains(texts, want) {
			t.Errorf("the page does not say %q", want)
		}
	}
	if maps != 3 {
		t.Errorf("%d maps, want the orchard's and each block's", maps)
	}
}

func TestEveryFormGivesTheWindfalls(t *testing.T) {
	r, read := saved(t)
	windfalls := r.Survey.Windfalls
	if windfalls < 240 || !strings.Contains(r.Summary().String(), fmt.Sprint("no other figure: ", windfalls)) {
		t.Errorf("%d windfalls, and the summary %s", windfalls, r.Summary())
	}
	if page := read("report.html"); !strings.Contains(page, fmt.Sprintf("The %d windfalls", windfalls)) || !strings.Contains(page, "<th>Windfalls</th>") {
		t.Error("the page leaves them out")
	}
	sum := 0.0
	for _, f := range features[json.RawMessage](t, read("yield.geojson")) {
		sum += f.Properties["windfalls"].(float64)
	}
	if int(sum) != windfalls || !strings.Contains(read("rows.csv"), ",windfalls,") {
		t.Errorf("the blocks have %g, want %d", sum, windfalls)
	}
}

func TestTablesAgreeAndHoldNoFormula(t *testing.T) {
	r, read := saved(t)
	for name, column := range map[string]string{"blocks.csv": "visible", "rows.csv": "visible", "flights.csv": "used", "fruit.csv": "", "stretches.csv": ""} {
		lines, err := csv.NewReader(strings.NewReader(read(name))).ReadAll()
		must(t, err)
		sum := 0
		for _, cells := range lines[1:] {
			if i := slices.Index(lines[0], column); i >= 0 {
				n, _ := strconv.Atoi(cells[i])
				sum += n
			} else {
				sum++
			}
			if strings.ContainsAny(cells[0][:1], "=+-@") {
				t.Fatalf("%s has the cell %q", name, cells[0])
			}
		}
		want := r.Survey.Visible
		if name == "stretches.csv" {
			want = 2 * 3 * 2 * 10
		}
		if sum != want {
			t.Errorf("%s adds up to %d, want %d", name, sum, want)
		}
	}
	for text, want := range map[string]string{formula: "'=1+1", " @a": " '@a", "a;-b": "a;'-b", "\t=1": "\t'=1", "north-east": "north-east"} {
		if got := inert(text); got != want {
			t.Errorf("%q is written as %q", text, got)
		}
	}
}

type feature[Coordinates any] struct {
	Geometry   struct{ Coordinates Coordinates }
	Properties map[string]any
}

func features[Coordinates any](t *testing.T, text string) []feature[Coordinates] {
	var collection struct{ Features []feature[Coordinates] }
	must(t, json.Unmarshal([]byte(text), &collection))
	return collection.Features
}

func TestEachFruitLiesInItsBlock(t *testing.T) {
	r, read := saved(t)
	outlines := map[any]orb.MultiPolygon{}
	for _, f := range features[json.RawMessage](t, read("yield.geojson")) {
		var outline orb.MultiPolygon
		must(t, json.Unmarshal(f.Geometry.Coordinates, &outline))
		outlines[f.Properties["block"]] = outline
	}
	fruit := features[orb.Point](t, read("fruit.geojson"))
	for _, f := range fruit {
		if along := f.Properties["along_m"].(float64); along > 0.01 && along < 19.99 && !planar.MultiPolygonContains(outlines[f.Properties["block"]], f.Geometry.Coordinates) {
			t.Fatalf("%v is outside its block", f)
		}
	}
	stretches := features[orb.LineString](t, read("stretches.geojson"))
	if len(fruit) != r.Survey.Visible || outlines[formula] == nil || stretches[9].Properties["visible_per_m"] != nil {
		t.Errorf("%d fruit for %d visible; the tenth stretch is %v", len(fruit), r.Survey.Visible, stretches[9])
	}
}

func TestAReportReplacesNoInput(t *testing.T) {
	input := filepath.Join(t.TempDir(), "rows.csv")
	must(t, os.WriteFile(input, nil, 0o666))
	if err := Prepare(filepath.Dir(input), []string{input}); err == nil || !strings.Contains(err.Error(), "it is an input") {
		t.Errorf("got %v", err)
	}
}

func TestAFileOfAnotherKindBecomesNoFolder(t *testing.T) {
	if err := Prepare(filepath.Join(t.TempDir(), "forecast.PDF"), nil); err == nil || !strings.Contains(err.Error(), "name a folder") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAllIsAHundredPercent(t *testing.T) {
	for share, want := range map[float64]string{0: "0 %", 0.746: "75 %", 0.996: "99 %", 0.9995: "100 %", 1: "100 %"} {
		if got := percent(share); got != want {
			t.Errorf("%g is %s", share, got)
		}
	}
}

func BenchmarkFiles(b *testing.B) {
	var fields []*yieldtest.Field
	for i := range 4 {
		fields = append(fields, yieldtest.Field{
			Name: fmt.Sprint("Block ", i+1), Rows: 20 + 8*i, LengthM: 200 - 20*float64(i), SpacingM: 3.5, OffsetM: 150 * float64(i), FruitPerM: 18 + 4*float64(i), Seed: uint64(i),
		}.Plant())
	}
	r, folder := reportOf(b, fields...), b.TempDir()
	must(b, Prepare(folder, nil))
	for b.Loop() {
		_, err := r.Save(folder)
		must(b, err)
	}
	b.ReportMetric(float64(b.N*r.Survey.Visible)/b.Elapsed().Seconds(), "fruit/s")
}
