package orchard

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTreesGapsAndPollinisers(t *testing.T) {
	// Each row's spacing, gaps and pollinisers, from what the block and the first of its two rows of 100 m say.
	for properties, want := range map[[2]string]string{
		{`"trees":200`, ""}:                                           "1 0 0, 1 0 0",
		{`"trees":"1,000"`, ""}:                                       "0.2 0 0, 0.2 0 0",
		{`"trees":180,"gaps":20,"pollinizers":18`, ""}:                "1 0.1 0.1, 1 0.1 0.1",
		{`"trees":180,"tree_spacing_m":1`, ""}:                        "1 0.1 0, 1 0.1 0",
		{`"trees":250,"tree_spacing_m":1`, ""}:                        "0.8 0 0, 0.8 0 0",
		{`"trees":150`, `"trees":100`}:                                "1 0 0, 2 0 0",
		{`"tree_spacing":"3 ft","gaps":"5%"`, `"gaps":0`}:             "0.914 0 0, 0.914 0.05 0",
		{`"tree_spacing_m":1,"gaps":10`, `"pollinisers":0.2`}:         "1 0.05 0.2, 1 0.05 0",
		{`"Pollinisers (%)":10`, `"polliniser":true`}:                 "0 0 1, 0 0 0.1",
		{`"pollinizer":"Granny Smith","tree_spacing_in":40`, `"a":1`}: "1.02 0 0, 1.02 0 0",
	} {
		var got []string
		for _, r := range mustRead(t, collection(rectangle(properties[0]), row(properties[1], 2, 0, 2, 100), row("", 6, 0, 6, 100))).Rows {
			got = append(got, fmt.Sprintf("%.3g %.3g %.3g", r.TreeSpacingM, math.Round(1000*r.Gaps)/1000, r.Pollinisers))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %s", properties, got, want)
		}
	}
}

func TestWhatABlockSaysOfItself(t *testing.T) {
	read := func(properties string) *Ground {
		return mustRead(t, collection(rectangle(`"row_spacing_ft":13,`+properties)))
	}
	for properties, want := range map[string]bool{
		`"bearing":0`: false, `"bearing":false,"row_bearing":0`: true, `"bearing":"Yes","azimuth":0`: false,
		`"bearing":0,"non_bearing":1`: true, `"bearing":0,"non-bearing":false`: false, `"bearing":0,"status":"Non-bearing"`: true,
	} {
		if g := read(properties); g.Blocks[0].NonBearing != want || len(g.Rows) != 2 || len(g.Unused) > 0 {
			t.Errorf("%s: non-bearing %v, %d rows, unused %q", properties, g.Blocks[0].NonBearing, len(g.Rows), g.Unused)
		}
	}
	g := read(`"bearing":0,"planted":"spring 2019","Drop %":5,"mass_oz":6,"bin_size":"20 bu","picking_date":"20 Sep 2026","min_size_in":2.5,"target":90,"Rootstock":"M9","drip":1`)
	settings, err := json.Marshal(g.Blocks[0].Settings)
	must(t, err)
	const want = `{"mass_g":170.097139,"bin_kg":381.017591,"drop":0.05,"picking_date":"2026-09-20","min_size_mm":63.5,"target_per_tree":90}`
	if string(settings) != want || g.Blocks[0].Planted != 2019 || !slices.Equal(g.Unused, []string{"Rootstock", "drip"}) {
		t.Errorf("got %s, planted %d, unused %q", settings, g.Blocks[0].Planted, g.Unused)
	}
	if got := read(`"bearing":0,"age":3`).Blocks[0].Planted; got != time.Now().Year()-3 {
		t.Errorf("planted %d", got)
	}
}

func TestRefusedProperties(t *testing.T) {
	for properties, want := range map[string]string{
		`"drop":5`:                      "such as 0.05 or 5 %",
		`"mass_g":1800`:                 `mass_g is "1800"`,
		`"min_size":2.5`:                "check the unit",
		`"picking_date":"9/10/2026"`:    "could be 9 October or 10 September",
		`"gaps":12`:                     "needs trees or tree_spacing_m",
		`"gaps":300,"tree_spacing_m":1`: "more gaps or pollinisers",
		`"trees":20,"tree_spacing_m":1`: "those of all its rows",
		`"trees":-4`:                    "whole number of trees",
	} {
		if _, err := Read(strings.NewReader(collection(rectangle(`"spacing":4,"bearing":0,` + properties)))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", properties, err, want)
		}
	}
}
