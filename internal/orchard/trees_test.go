package orchard

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"
	"pgregory.net/rapid"
)

func marker(properties string, x, y float64) string {
	return `{"type":"Feature","properties":{` + properties + `},"geometry":{"type":"Point","coordinates":` + points("[%v,%v]", "", x, y) + `}}`
}

// planted gives two rows of a hundred places in rectangle, as points.
func planted(properties func(row, tree int) string) (trees []string) {
	for i := range 200 {
		if given := properties(1+i%2, 1+i/2); given != "-" {
			trees = append(trees, marker(given, float64(2+4*(i%2)), 0.5+float64(i/2)))
		}
	}
	return trees
}

func TestTreesGiveRows(t *testing.T) {
	north, shed := rectangle(`"name":"North","cultivar":"Gala"`), marker(`"name":"Shed"`, 300, 0)
	bare := planted(func(_, _ int) string { return "" })
	const whole = "Farm North Gala 0.080 ha: 1@2,0+100/1 2@6,0+100/1"
	for name, c := range map[string]struct {
		features []string
		want     string
	}{
		"in a block":      {append(bare[:200:200], north, shed), whole},
		"drawn twice":     {append(append(bare[:200:200], bare...), north), whole},
		"without a block": {append(planted(func(_, _ int) string { return `"block":"North","variety":"Gala"` }), shed), whole},
		"with drawn rows": {append(bare[:200:200], north, row("", 4, 0, 4, 100)), "Farm North Gala 0.080 ha: 1@4,0+100/0"},
		"only a few":      {append(bare[:8:8], north), "Farm North Gala 0.080 ha:"},
		"numbered from the far end": {
			append(planted(func(row, tree int) string { return fmt.Sprintf(`"row":%d,"tree":%d`, 9-row, 101-tree) }), north),
			"Farm North Gala 0.080 ha: 7@6,100+100/1 8@2,100+100/1",
		},
	} {
		g := mustRead(t, collection(c.features...))
		for i := range g.Rows {
			g.Rows[i].TreeSpacingM = math.Round(1e3*g.Rows[i].TreeSpacingM) / 1e3
		}
		if got := summary(g); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
	first := mustRead(t, collection(planted(func(_, tree int) string {
		return map[int]string{3: "-", 5: `"status":"dead"`, 7: `"polliniser":true`}[tree%10]
	})...)).Rows[0]
	if math.Abs(first.Gaps-0.2) > 1e-3 || math.Abs(first.Pollinisers-0.125) > 1e-3 {
		t.Errorf("%g gaps and %g pollinisers, want 0.2 and 0.125", first.Gaps, first.Pollinisers)
	}
	rows := mustRead(t, collection(planted(func(row, _ int) string { return []string{`"status":"dead"`, `"polliniser":true`}[row-1] })...)).Rows
	if rows[0].Gaps != 1 || rows[1].Pollinisers != 1 {
		t.Errorf("a dead row and one of pollinisers give %v and %v", rows[0].Row, rows[1].Row)
	}
}

func TestAnyPlantingIsFoundFromItsTrees(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, places := rapid.IntRange(1, 6).Draw(t, "rows"), rapid.IntRange(20, 60).Draw(t, "places")
		apartM, spacingM := rapid.Float64Range(3, 5).Draw(t, "apart"), rapid.Float64Range(0.8, 2).Draw(t, "spacing")
		bearing, bend := rapid.Float64Range(0, 360).Draw(t, "bearing"), rapid.Float64Range(0, 0.001).Draw(t, "bend")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
		var trees []string
		var stand []r2.Vec
		for i := range rows * places {
			alongM := spacingM * (float64(i%places-places/2) + 0.08*random.NormFloat64())
			rightM := apartM*float64(i/places) + bend*alongM*alongM + 0.1*random.NormFloat64()
			if at := r2.Add(r2.Scale(alongM, Bearing(bearing)), r2.Scale(rightM, Bearing(bearing+90))); i%7 != 3 {
				trees, stand = append(trees, marker("", at.X, at.Y)), append(stand, at)
			}
		}
		o, err := Read(strings.NewReader(collection(trees...)))
		if err != nil {
			t.Fatal(err)
		}
		g, counted := NewGround(o), 0.0
		for _, row := range g.Rows {
			if counted += row.LengthM() / row.TreeSpacingM * (1 - row.Gaps); math.Abs(row.TreeSpacingM/spacingM-1) > 0.08 {
				t.Fatalf("trees %g m apart", row.TreeSpacingM)
			}
		}
		if len(g.Rows) != rows || math.Abs(counted-float64(len(trees))) > 0.1 {
			t.Fatalf("%d rows with %g trees of %d; %q", len(g.Rows), counted, len(trees), o.Notes)
		}
		for _, at := range stand {
			at = g.Metres(PlaneAt(orb.Point{11.04, 46.35}).Degrees(at))
			if _, rightM, _ := g.Rows[g.Nearest(at)].Locate(at); math.Abs(rightM) > 0.8 {
				t.Fatalf("a tree is %g m beside its row", rightM)
			}
		}
	})
}

func TestBearingFromTheLongSides(t *testing.T) {
	for text, want := range map[string]string{
		rectangle(`"spacing":4`):                                   "its bearing inferred from its long sides: 2 rows on a bearing of 0°",
		polygon(`"spacing":4`, 0, 0, 60, 0, 100, 0, 90, 12, 0, 12): "3 rows on a bearing of 90°",
		polygon(`"spacing":4`, 0, 0, 50, 0, 50, 52, 0, 52):         "has no rows",
		rectangle(`"bearing":0`):                                   "has no rows",
	} {
		if got := mustRead(t, text).Blocks[0].RowsNote(); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNamesThatAShapefileCut(t *testing.T) {
	read := func(properties string) string {
		block := mustRead(t, rectangle(properties)).Blocks[0]
		s := block.Settings
		return fmt.Sprint(block.Rows, block.Planted, block.NonBearing, *s.PickingDate, *s.MinSizeMM, *s.Drop, *s.TargetPerTree)
	}
	whole := `"row_spacing_m":4,"row_bearing":0,"first_row_m":1,"headland_ft":10,"TreeSpacingM":0.8,"gaps_percent":5,"pollinisers":"10 %","year_planted":2018,` +
		`"non_bearing":true,"picking_date":"2026-09-20","min_size_mm":65,"drop_percent":4,"target_per_tree":90`
	cut := regexp.MustCompile(`"(\w{10})\w+":`).ReplaceAllString(whole, `"$1":`)
	if got, want := read(cut), read(whole); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	if _, err := Read(strings.NewReader(rectangle(`"row_spacin":12,"bearing":0`))); err == nil || !strings.Contains(err.Error(), "cut off its unit") {
		t.Errorf("12 feet or metres: %v", err)
	}
}
