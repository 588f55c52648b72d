package orchard

import (
	"fmt"
	"testing"
	"time"

	"bushel/schemas"
)

// strip is a block of 100 m whose derived rows are 4 m apart.
func strip(name string, westM, eastM float64, more string) string {
	return polygon(fmt.Sprintf(`"name":%q,"spacing":4,"bearing":0,"tree_spacing_m":1%s`, name, more), westM, 0, eastM, 0, eastM, 100, westM, 100)
}

func TestWhatWasSaidStaysWithItsTrees(t *testing.T) {
	south := strip("South", 20, 28, "")
	for name, c := range map[string]struct{ blocks, want string }{
		"unchanged":      {collection(strip("North", 0, 12, ""), south), "North 1 20-25; left North 1 0-0; weighed North; drop North"},
		"renamed":        {collection(south, strip("Top", 0, 12, "")), "Top 1 20-25; left Top 1 0-0; weighed Top; drop Top"},
		"names swapped":  {collection(strip("South", 0, 12, ""), strip("North", 20, 28, "")), "South 1 20-25; left South 1 0-0; weighed South; drop South"},
		"a row inserted": {collection(strip("North", -4, 12, ""), south), "North 2 20-25; left North 2 0-0; weighed North; drop North"},
		"reversed":       {collection(strip("North", 0, 12, `,"bearing":180`), south), "North 3 75-80; right North 3 0-0; weighed North; drop North"},
		"rows shortened": {collection(strip("North", 0, 12, `,"headland_m":5`), south), "North 1 15-20; left North 1 0-0; weighed North; drop North"},
		"map shifted":    {collection(strip("North", -3, 9, ""), south), "North 1 20-25; left North 1 0-0; weighed North; drop North"},
		"split":          {collection(strip("A", 0, 4, ""), strip("B", 4, 12, "")), "A 1 20-25; left A 1 0-0; weighed B; drop A B"},
		"row grubbed":    {collection(strip("North", 4, 12, ""), south), "North 1 (removed) 20-25; left North 1 (removed) 0-0; weighed North; drop North"},
		"name taken":     {collection(strip("North", 20, 28, "")), "North (removed) 1 20-25; left North (removed) 1 0-0; weighed North (removed); drop"},
	} {
		plan, north := planOf(t, collection(strip("North", 0, 12, ""), south)), Record{Block: "North"}
		must(t, plan.AddPanels([]Panel{{Record: north, Row: "1", FromM: 20, ToM: 25, Fruit: 100}}, july(1)))
		must(t, plan.AddWeights([]Weight{{Record: north, Fruit: 10, MassKG: 1.8}}, july(1)))
		must(t, plan.NameRow("a", Naming{Block: "North", Row: "1", Side: schemas.SideLeft}))
		must(t, plan.SetHarvest("north", Settings{Drop: new(0.1)}, july(1)))
		redraw(t, plan, c.blocks, july(2))
		p, n := plan.Panels[0], plan.Flights["a"].Rows[0]
		got := fmt.Sprintf("%s %s %g-%g; %s %s %s %g-%g; weighed %s; drop", p.Block, p.Row, p.FromM, p.ToM, n.Side, n.Block, n.Row, n.FromM, n.ToM, plan.Weights[0].Block)
		for _, block := range plan.Orchard.Blocks {
			if plan.HarvestOf(block.Name, 2026, time.Time{}).Drop > 0 {
				got += " " + block.Name
			}
		}
		if got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestTheFilesSettingsAreEnteredOnlyWhereTheyChange(t *testing.T) {
	plan := planOf(t, collection(strip("North", 0, 8, `,"drop":0.1,"bin_kg":300,"target":90`)))
	must(t, plan.SetHarvest("", Settings{Drop: new(0.02)}, july(2)))
	must(t, plan.SetHarvest("North", Settings{BinKG: new(400.0)}, july(2)))
	redraw(t, plan, collection(strip("Top", 0, 8, `,"bin_kg":300,"target":80`)), july(10))
	if h := plan.HarvestOf("Top", 2026, time.Time{}); h.Drop != 0.02 || h.BinKG != 400 || h.TargetPerTree != 80 {
		t.Errorf("now: %+v", h)
	}
	if h := plan.HarvestOf("Top", 2026, july(5)); h.Drop != 0.1 || h.TargetPerTree != 90 {
		t.Errorf("before: %+v", h)
	}
	must(t, plan.ClearHarvest("Top", july(11)))
	if h := plan.HarvestOf("Top", 2026, time.Time{}); h != plan.HarvestOf("", 2026, time.Time{}) {
		t.Errorf("cleared: %+v", h)
	}
}

func TestACorrectedSpacingKeepsRowNumbers(t *testing.T) {
	plan := planOf(t, collection(strip("North", 0, 200, "")))
	must(t, plan.AddPanels([]Panel{{Row: "42", ToM: 5}}, july(1)))
	redraw(t, plan, collection(strip("North", 0, 200, `,"spacing":4.1`)), july(2))
	if got := plan.Panels[0].Row; got != "42" {
		t.Errorf("the count went to row %s, which now lies where row 42 was drawn", got)
	}
}
