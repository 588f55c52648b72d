package dashboard_test

import (
	"math"
	"strings"
	"testing"
	"time"

	. "bushel/app/dashboard"

	"bushel/app/report"
	"bushel/eval/yieldtest"
	"bushel/internal/orchard"
	. "bushel/internal/server/servertest"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

func (s *site) edit(change func(*orchard.Plan) error) {
	s.t.Helper()
	_, err := farm.Edit(s.t.Context(), s.bus, schemas.DefaultOrchard, change)
	Must(s.t, err)
}

func TestAnIssuedForecastNeverChangesAndMeetsItsPicks(t *testing.T) {
	s := newSite(t, "")
	north := s.plant()
	then := s.forecast("")
	s.ask(201, "POST", home+"issued?survey=2026-08-11", nil)
	_, header := s.ask(201, "POST", home+"issued", `{"name": "To the packhouse"}`)
	files := func() (all string) {
		for _, name := range report.FileNames() {
			if !strings.HasPrefix(name, "fruit.") {
				text, _ := s.ask(200, "GET", home+"files/"+name+"?issued=To+the+packhouse", nil)
				all += text
			}
		}
		return all
	}
	frozen := files()

	s.ask(204, "PUT", home+"harvest", `{"mass_g": 90}`)
	s.ask(204, "POST", home+"flights/north1/withdraw", nil)
	picked := then.Blocks[0].Tonnes / 1.1
	s.edit(func(plan *orchard.Plan) error {
		return plan.AddPicked([]orchard.Picked{{Record: orchard.Record{Block: "North", Date: "2026-09-20"}, Bins: picked / 0.362}}, time.Now())
	})
	plan, err := farm.Plan(t.Context(), s.bus, schemas.DefaultOrchard)
	Must(t, err)
	plan.Orchard.Blocks[0].Name, plan.Orchard.Blocks[0].ID = "Top", "Top"
	Must(t, farm.SetOrchard(t.Context(), s.bus, schemas.DefaultOrchard, plan.Orchard))
	next := north.Fly(yieldtest.FlightSpec{ID: "next", Path: north.Whole(yieldtest.Sides(1, 1)[0]), Began: yieldtest.Morning().AddDate(0, 0, 110)})
	last := north.Fly(yieldtest.FlightSpec{ID: "last", Path: north.Whole(yieldtest.Sides(1, 1)[0]), Began: yieldtest.Morning().AddDate(-1, 0, 0)})
	Must(t, next.Store(t.Context(), s.bus))
	Must(t, last.Store(t.Context(), s.bus))
	s.ask(201, "POST", home+"issued", `{"name": "To the Packhouse", "survey": "2025-09-10"}`)
	s.ask(409, "POST", home+"issued", `{"name": "to the packhouse"}`)
	if files() != frozen || s.forecast("").Survey.Tonnes == then.Survey.Tonnes {
		t.Error("the issued forecast changed, or the current one did not")
	}

	issued := get[Issued](s, home+header.Get("Location"))
	if issued.Forecast.Survey.Tonnes != then.Survey.Tonnes || issued.Plan.Orchard.Blocks[0].Name != "North" || len(issued.Flights) != 6 || issued.Flights[0].Number != 1 {
		t.Errorf("issued %+v with the flights %+v", issued.Forecast.Survey, issued.Flights)
	}
	o := issued.Outcome
	if len(o.Blocks) != 1 || o.Blocks[0].Block != "Top" || o.Blocks[0].IssuedAs != "North" || math.Abs(o.Total.Error-0.1) > 0.001 || !o.Total.Held || len(o.Unpicked) != 1 {
		t.Errorf("a tenth too much of one block gave %+v in all of %+v", o.Total, o)
	}
	list := get[[]schemas.Outcome](s, home+"issued")
	if len(list) != 3 || list[0].Season != 2025 || list[0].Total != nil || list[1].Survey != "2026-08-11" || *list[2].Total != *o.Total {
		t.Errorf("the list is %+v", list)
	}
	if page, _ := s.ask(200, "GET", home+"files/report.html", nil); !strings.Contains(page, "Top (was North)") || strings.Contains(page, "To the Packhouse") {
		t.Error("the report should list its own season's forecasts")
	}
}

func TestIssuingRefusesWhatCannotBeFrozen(t *testing.T) {
	s := newSite(t, "")
	s.ask(404, "POST", home+"issued", nil)
	Must(t, farm.SetOrchard(t.Context(), s.bus, schemas.DefaultOrchard, yieldtest.Plan(&yieldtest.Field{Name: "North", Rows: 2, LengthM: 20, SpacingM: 4}).Orchard))
	s.ask(409, "POST", home+"issued", nil)
	s.plant()
	for body, status := range map[string]int{`{"name": "a\nb"}`: 400, `{"name": "*"}`: 400, `{"nmae": "a"}`: 400, `{"survey": "May"}`: 404, `{"name"`: 400} {
		s.ask(status, "POST", home+"issued", body)
	}
	s.ask(404, "GET", home+"issued/May", nil)
	s.ask(404, "GET", home+"files/blocks.csv?issued=May", nil)
	s.ask(400, "GET", home+"files/fruit.csv?issued=May", nil)
	s.ask(201, "POST", home+"issued", nil)
	s.ask(201, "POST", home+"issued", "{}")
	if list := get[[]schemas.Outcome](s, home+"issued"); len(list) != 2 || list[0].ID == list[1].ID {
		t.Errorf("two forecasts without a name gave %+v", list)
	}
}

func TestTotalsAreThoseOfTheSurveyAndUnitsAskedFor(t *testing.T) {
	s := newSite(t, "")
	s.plant()
	august := s.forecast("2026-08-11")
	const query = "?survey=2026-08-11"
	total, north, blocks := get[schemas.YieldCount](s, home+"total"+query), get[schemas.YieldCount](s, home+"blocks/North"+query), get[[]schemas.YieldCount](s, home+"blocks"+query)
	if total.Survey != "2026-08-11" || total.Fruit != august.Survey.Fruit || north.Visible != august.Survey.Visible || blocks[0].Fruit != north.Fruit || blocks[1].Borrowed == 0 {
		t.Errorf("August has the total %+v and the blocks %+v", total, blocks)
	}
	if current := get[schemas.YieldCount](s, home+"total?survey=2026-09-10"); current.Version == 0 || current.Visible <= total.Visible {
		t.Errorf("September has %+v", current)
	}
	for _, path := range []string{"total", "blocks", "blocks/North", "forecast", "files/blocks.csv"} {
		s.ask(404, "GET", home+path+"?survey=May", nil)
		s.ask(400, "GET", home+path+"?units=furlongs", nil)
		metric, _ := s.ask(200, "GET", home+path, nil)
		if us, _ := s.ask(200, "GET", home+path+"?units=us", nil); !strings.Contains(us, "bushels_per_acre") || strings.Contains(metric, "bushels") {
			t.Errorf("%s in US units is %.200s", path, us)
		}
	}
	s.ask(404, "GET", home+"blocks/South"+query, nil)
	if text, _ := s.ask(200, "GET", home+"forecast", nil); strings.Contains(text, `"trees"`) {
		t.Error("the page is sent every tree")
	}
}
