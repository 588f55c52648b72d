package dashboard_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bushel/eval/yieldtest"
	. "bushel/internal/server/servertest"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

func TestAPlanIsMadeFetchedAndForgotten(t *testing.T) {
	s := newSite(t, "")
	s.ask(404, "POST", home+"plan", nil)
	s.plant()
	s.ask(404, "GET", home+"plan", nil)
	for _, body := range []string{`{"within": 0}`, `{"witin": 10}`, `{"pixels": 640}`} {
		s.ask(400, "POST", home+"plan", body)
	}
	s.ask(201, "POST", home+"plan", `{"within": 20, "canopy_ft": 10, "extend": true}`)
	plan := get[schemas.Itinerary](s, home+"plan")
	if plan.Rig.CanopyM != 3.048 || plan.Earlier != "2026-09-10" || len(plan.Stretches) != 2 || len(plan.Files) != 7 {
		t.Fatalf("got %+v", plan)
	}
	for _, name := range plan.Files {
		if text, _ := s.ask(200, "GET", home+"plan/"+name+"?units=us", nil); name == "hand-counts.csv" && !strings.HasPrefix(text, "block,row,from_ft") {
			t.Errorf("%s is %s", name, text)
		}
	}
	s.ask(404, "GET", home+"plan/other.kmz", nil)
	s.settle()
	if f := s.forecast(""); f.Plan == nil || f.Plan.PassesLeft != 4 || f.Blocks[0].Rows[1].Right.Gaps != nil {
		t.Errorf("with the plan: %+v", f.Plan)
	}
	s.ask(204, "DELETE", home+"plan", nil)
	s.settle()
	if f := s.forecast(""); f.Plan != nil || f.Blocks[0].Rows[1].Right.Gaps == nil {
		t.Errorf("without it: %+v", f.Plan)
	}
}

func TestThePageShowsOnlyThePlanAsStillToFly(t *testing.T) {
	s, b := newSite(t, ""), newTab(t)
	field := &yieldtest.Field{Name: "North", Rows: 20, LengthM: 90, SpacingM: 4}
	Must(t, farm.SetOrchard(t.Context(), s.bus, schemas.DefaultOrchard, yieldtest.Plan(field).Orchard))
	s.ask(201, "POST", home+"plan", `{"within": 50}`)
	stretches := get[schemas.Itinerary](s, home+"plan").Stretches
	b.do(chromedp.EmulateViewport(1440, 900), chromedp.Navigate(s.URL()))
	b.see("#gaps", fmt.Sprintf("%d m", 60*len(stretches)), "North, row "+stretches[0].Row, "left side")
	b.see("#legend", "Not in the plan")
}
