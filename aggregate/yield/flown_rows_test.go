package yield_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/paulmach/orb/geo"

	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
)

func flownOver(field *Field, gpsErrorM float64, seed uint64, sides []sim.RowSide) []Recorded {
	first, second := field.Mission(sides)
	return []Recorded{
		field.Fly(FlightSpec{ID: "first", Path: first, GPSErrorM: gpsErrorM, Seed: seed}),
		field.Fly(FlightSpec{ID: "second", Path: second, GPSErrorM: gpsErrorM, Seed: seed + 100, Began: after(10)}),
	}
}

// inferred sets the rows that flights show, as the aggregator does.
func inferred(t *testing.T, plan *orchard.Plan, flights ...Recorded) orchard.Block {
	t.Helper()
	if with := ledgerOf(plan, flights...).FlownRows(); with != nil {
		must(t, plan.SetOrchard(with, Morning()))
	}
	return plan.Orchard.Blocks[0]
}

func outlined(t *testing.T, field *Field, properties string) *orchard.Plan {
	t.Helper()
	o, err := orchard.Read(strings.NewReader(field.Outline(properties)))
	must(t, err)
	return &orchard.Plan{Orchard: o}
}

func TestRowsFromFlights(t *testing.T) {
	for _, gpsErrorM := range []float64{0, 0.5} {
		const seeds = 8
		for seed := range uint64(seeds) {
			field := Field{Name: "North", Rows: 6, LengthM: 40, SpacingM: 3 + 0.5*float64(seed%4), FruitPerM: 4, Seed: seed}.Plant()
			plan, flights := outlined(t, field, `"tree_spacing_m":1`), flownOver(field, gpsErrorM, seed, Sides(1, 6))
			block := inferred(t, plan, flights...)
			if len(block.Rows) == 0 {
				t.Fatal(block.RowsNote())
			}
			what := fmt.Sprintf("with %g m of error and seed %d, the ", gpsErrorM, seed)
			near(t, what+"spacing", block.Inferred.SpacingM, field.SpacingM, 0.01+0.08*gpsErrorM)
			near(t, what+"bearing", block.Inferred.Bearing, 30, 0.001)
			near(t, what+"rows", len(block.Rows), 6, 0)
			near(t, what+"tree spacing", block.Rows[0].TreeSpacingM, 1, 0)
			if gpsErrorM == 0 {
				near(t, what+"visible fruit", current(t, plan, flights...).Survey.Visible, current(t, Plan(field), flights...).Survey.Visible, 0.005)
			}
		}
	}
}

func TestASampleOfRowsGivesTheSpacingOrNone(t *testing.T) {
	field := Field{Name: "North", Rows: 13, LengthM: 30, SpacingM: 3.2, FruitPerM: 4, Seed: 1}.Plant()
	for _, c := range []struct {
		flown []int
		rows  int
	}{{[]int{1, 3, 5, 7, 9, 11}, 0}, {[]int{1, 4, 7, 10, 13}, 0}, {[]int{1, 7, 13}, 0}, {[]int{4}, 0}, {[]int{1, 2}, 0}, {[]int{1, 2, 5, 7, 10, 11}, 13}} {
		var sides []sim.RowSide
		for _, row := range c.flown {
			sides = append(sides, left(row), right(row))
		}
		for _, gpsErrorM := range []float64{0, 1.5} {
			plan, flights := outlined(t, field, ""), flownOver(field, gpsErrorM, 1, sides)
			if block := inferred(t, plan, flights...); len(block.Rows) != c.rows && (gpsErrorM == 0 || len(block.Rows) > 0) {
				t.Errorf("rows %v with %g m of error: %s", c.flown, gpsErrorM, block.RowsNote())
			} else if f := current(t, plan, flights...); len(block.Rows) == 0 {
				_, err := json.Marshal(f)
				if must(t, err); !strings.Contains(f.Notes[0], "row_spacing_m") || math.Abs(f.Survey.MissingHa-f.Survey.AreaHa) > 1e-3 {
					t.Errorf("%g ha are missing, with the notes %q", f.Survey.MissingHa, f.Notes)
				}
			}
		}
	}
}

func TestFlownRowsStayWhereTheyAre(t *testing.T) {
	field := north()
	plan := outlined(t, field, "")
	was := fmt.Sprint(inferred(t, plan, flownOver(field, 0, 1, Sides(1, 4))...).Rows)
	if now := inferred(t, plan, flownOver(field, 1.5, 2, Sides(1, 4))...); len(now.Rows) != 4 || fmt.Sprint(now.Rows) != was {
		t.Errorf("later flights moved the rows from %s to %v", was, now.Rows)
	}
	must(t, plan.SetOrchard(outlined(t, field, `"cultivar":"Fuji"`).Orchard, Morning()))
	if now := plan.Orchard.Blocks[0]; now.Cultivar != "Fuji" || fmt.Sprint(now.Rows) != was {
		t.Errorf("setting the map again moved the rows from %s to %v", was, now.Rows)
	}
}

func TestFlightsOverruleTheLongSides(t *testing.T) {
	field := Field{Name: "North", Rows: 10, LengthM: 25, SpacingM: 4, FruitPerM: 4, Seed: 1}.Plant()
	plan := outlined(t, field, `"row_spacing_m":4`)
	near(t, "the outline's bearing", plan.Orchard.Blocks[0].Inferred.Bearing, 120, 0.001)
	block := inferred(t, plan, field.Fly(FlightSpec{ID: "one", Path: field.Whole(left(3)), GPSErrorM: 1}))
	near(t, "the flight's bearing", block.Inferred.Bearing, 30, 0.001)
	near(t, "rows", len(block.Rows), 10, 0)
}

func TestRowsFromOtherWaysOfFilming(t *testing.T) {
	field := Field{Name: "North", Rows: 6, LengthM: 20, SpacingM: 4.2, FruitPerM: 8, Seed: 1}.Plant()
	var along, above []Recorded
	for row := 1; row < 6; row++ {
		spec := FlightSpec{ID: fmt.Sprint(row), Path: field.Alley(row, -5, 20, 1.7, 0), Began: after(row), Depths: true}
		along = append(along, field.Fly(spec))
		spec.Path = field.Above(left(row), -3, 23)
		above = append(above, field.Fly(spec))
	}
	block := inferred(t, outlined(t, field, ""), along...)
	if want := Plan(field).Orchard.Blocks[0].Rows; len(block.Rows) != 6 || geo.Distance(block.Rows[5].Line[0], want[5].Line[0]) > 0.3 {
		t.Errorf("from the alleys' midlines: %s %v", block.RowsNote(), block.Rows)
	}
	if block := inferred(t, outlined(t, field, ""), above...); len(block.Rows) > 0 {
		t.Errorf("from above, which shows no spacing: %s", block.RowsNote())
	}
	block = inferred(t, outlined(t, field, `"row_spacing_m":4.2`), above...)
	near(t, "the bearing from above", block.Inferred.Bearing, 30, 0.001)
}
