package dashboard_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"bushel/eval/yieldtest"
	"bushel/internal/orchard"
	. "bushel/internal/server/servertest"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

func TestRecordsOfEveryKindAreEnteredCorrectedAndRemoved(t *testing.T) {
	s := newSite(t, "")
	s.plant()
	for _, c := range []struct{ kind, sheet, understood, id, change, changed string }{
		{"hand-counts", "block,row,from_ft,to_ft,fruit,who\nNorth,1,0,20,2050,Ann", `on 6.1 m; 2026-09-10 (1 added)`, "count-1", `{"fruit": 205, "to_ft": 10}`, `"to_m":3.048,"fruit":205`},
		{"weights", "block,number of apples,mass_g,who\nNorth,10,1800,Ann", "10 fruit, mean 180 g", "weight-2", `{"mass_lb": 4}`, `"mass_kg":1.814369`},
		{"sizes", "block,diameter_cm,who\nNorth,7,Ann\nNorth,7.2,Bo", "2 fruit, mean 71.0 mm", "size-3", `{"diameters_in": [3]}`, `"diameters_mm":[76.2]`},
		{"picked", "block,bins,who\nNorth,2,Ann", "2 bins", "pick-4", `{"bins": 0, "bushels": 100}`, `"tonnes":1.905088`},
	} {
		path, file := home+c.kind, form{{"sheet.csv", c.sheet}}
		text, _ := s.ask(200, "POST", path+"?date=10+Sep+2026", file, "Prefer", "return=representation")
		if !strings.Contains(text, c.understood) || !strings.Contains(text, `"unused":["who"]`) {
			t.Errorf("%s: understood %s", c.kind, text)
		}
		s.ask(204, "POST", path+"?date=2026-09-10", file)
		s.ask(400, "PUT", path+"/"+c.id, `{"block": "Nowhere"}`)
		s.ask(204, "PUT", path+"/"+c.id, c.change)
		if all := get[[]json.RawMessage](s, path); len(all) != 1 || !strings.Contains(string(all[0]), c.changed) || string(get[json.RawMessage](s, path+"/"+c.id)) != string(all[0]) {
			t.Errorf("%s: stored %s", c.kind, all)
		}
	}
	if f := s.forecast(""); len(f.Panels) != 1 || f.Panels[0].ID != "count-1" || f.Panels[0].Fruit != 205 || len(f.Samples) != 2 || f.Blocks[0].PickedTonnes == 0 {
		t.Errorf("the forecast has %+v and %+v", f.Panels, f.Samples)
	}
	s.ask(404, "DELETE", home+"weights/count-1", nil)
	s.ask(204, "DELETE", home+"hand-counts/count-1", nil)
	s.ask(404, "GET", home+"hand-counts/count-1", nil)
	s.ask(400, "POST", home+"weights?date=9/10/2026", `[]`)
}

func TestAFileThatFollowsAFlightOverwritesNoEarlierOne(t *testing.T) {
	s := newSite(t, "")
	north := s.plant()
	enter := func(fruit string) []orchard.Panel {
		s.ask(204, "POST", home+"hand-counts", `[{"block": "North", "row": "1", "to_m": 5, "fruit": `+fruit+`}]`)
		return get[[]orchard.Panel](s, home+"hand-counts")
	}
	enter("2050")
	enter("205")
	later := north.Fly(yieldtest.FlightSpec{ID: "later", Path: north.Whole(yieldtest.Sides(1, 1)[0]), PictureHeight: 1.5, Began: yieldtest.Morning().AddDate(0, 0, 20)})
	later.Record.Created = time.Now()
	Must(t, later.Store(t.Context(), s.bus))
	if panels := enter("120"); len(panels) != 2 || panels[0].Fruit != 205 {
		t.Errorf("got %#v", panels)
	}
}

func TestARenamedBlockKeepsItsCalibrationAndSettings(t *testing.T) {
	s := newSite(t, "")
	s.plant()
	s.ask(204, "POST", home+"hand-counts", `[{"block": "North", "row": "1", "to_m": 5, "fruit": 300, "date": "2026-09-10"}]`)
	s.ask(204, "PUT", home+"harvest", `{"block": "north", "bin_lb": 800, "min_size_in": 2.5, "target": 90, "picking_date": "2026-09-20", "units": "US"}`)
	s.ask(400, "PUT", home+"harvest", `{"bin_lb": 800, "bin_kg": 300}`)
	before := s.forecast("")
	if h := before.Blocks[0].Harvest; h.BinKG != 362.873896 || h.MinSizeMM != 63.5 || h.TargetPerTree != 90 || before.Harvest.BinKG != 362 || before.Units != schemas.US {
		t.Errorf("the settings are %+v in %s units", h, before.Units)
	}
	plan, err := farm.Plan(t.Context(), s.bus, schemas.DefaultOrchard)
	Must(t, err)
	plan.Orchard.Blocks[0].ID, plan.Orchard.Blocks[0].Name = "Top", "Top"
	Must(t, farm.SetOrchard(t.Context(), s.bus, schemas.DefaultOrchard, plan.Orchard))
	if was, now := before.Blocks[0], s.forecast("").Blocks[0]; now.Name != "Top" || !now.Calibrated || now.Fruit != was.Fruit || now.Harvest != was.Harvest {
		t.Errorf("%+v became %+v", was.Yield, now.Yield)
	}
}
