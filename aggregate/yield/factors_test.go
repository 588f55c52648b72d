package yield_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
)

// fromAbove flies each side of the rows from one on on a flight of its own, and sees half as much as fly.
func fromAbove(f *Field, first int) (flights []Recorded) {
	for i, side := range Sides(first, f.Rows) {
		flights = append(flights, f.Fly(FlightSpec{
			ID: fmt.Sprint(f.Name, side), Path: f.Above(side, -sim.HeadlandM, f.LengthM+sim.HeadlandM), Began: on("07-01").Add(time.Duration(i) * time.Hour),
			PictureHeight: 0.5625, WidthPx: 3840, Depths: true, Misses: 0.5, Seed: uint64(i),
		}))
	}
	return flights
}

func TestEachViewHasItsOwnFactor(t *testing.T) {
	plant := func(name string, place uint64) *Field {
		return Field{Name: name, Rows: 6, LengthM: 30, SpacingM: 4.5, OffsetM: 80 * float64(place), FruitPerM: 20, DiameterMM: 70, Seed: place}.Plant()
	}
	north, south := plant("North", 0), plant("South", 1)
	truth := func(f *Field) int { return 2 * f.Count(0, 30, Sides(1, 6)...) }
	panel := func(f *Field, row int) orchard.Panel {
		return orchard.Panel{Record: in(f.Name, ""), Row: fmt.Sprint(row), ToM: 30, Fruit: 2 * f.Count(0, 30, Sides(row, row)...)}
	}
	sideOn := func(f *Field, first, last int) []Recorded { return fly(f, on("07-02"), Sides(first, last)...) }
	for name, c := range map[string]struct {
		flights []Recorded
		panels  []orchard.Panel
		within  float64
		note    string
	}{
		"a panel in each view":          {slices.Concat(sideOn(north, 1, 2), fromAbove(north, 4)), []orchard.Panel{panel(north, 1), panel(north, 5)}, 0.05, ""},
		"stretches that both views saw": {slices.Concat(sideOn(north, 1, 2), fromAbove(north, 2)), []orchard.Panel{panel(north, 1)}, 0.05, ""},
		"nothing to convert by":         {slices.Concat(sideOn(north, 1, 2), fromAbove(north, 5)), []orchard.Panel{panel(north, 1)}, 0.05, `the view "above", which no hand count calibrates`},
		"another block's panels in its view": {
			slices.Concat(fromAbove(north, 1), sideOn(south, 1, 2), fromAbove(south, 5)), []orchard.Panel{panel(south, 1), panel(south, 5)}, 0.05, "takes the other blocks' factor",
		},
	} {
		plan := Plan(north, south)
		must(t, plan.AddPanels(c.panels, on("07-03")))
		f := current(t, plan, c.flights...)
		near(t, name, f.Blocks[0].Fruit, truth(north), c.within)
		noted(t, f, c.note)
	}
	plan := Plan(north, south)
	must(t, plan.AddPanels([]orchard.Panel{panel(south, 1)}, on("07-03")))
	if f := current(t, plan, slices.Concat(fromAbove(north, 1), sideOn(south, 1, 2))...); f.Blocks[0].Calibrated || !f.Blocks[1].Calibrated {
		t.Errorf("a factor from the side calibrates a view from above: %+v", f.Blocks[0].Yield)
	}
}
