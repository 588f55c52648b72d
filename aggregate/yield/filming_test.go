package yield_test

import (
	"fmt"
	"math"
	"testing"

	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
)

// forecastError films every row of a block whose leaves hide a third of the fruit, and calibrates by six panels of 10 m.
func forecastError(t tester, way Filming, seed uint64) float64 {
	const rows, hidden = 6, 1.5
	field := Field{Name: "North", Rows: rows, LengthM: 40, SpacingM: 4.5, FruitPerM: 12, Seed: seed, DiameterMM: 70}.Plant()
	plan := Plan(field)
	var panels []orchard.Panel
	for row := 1; row <= rows; row++ {
		fromM := float64(5 * row)
		panels = append(panels, orchard.Panel{Row: fmt.Sprint(row), FromM: fromM, ToM: fromM + 10, Fruit: int(hidden * float64(field.Count(fromM, fromM+10, Sides(row, row)...)))})
	}
	must(t, plan.AddPanels(panels, after(60)))
	f := current(t, plan, way.Fly(field, seed, 1.5, 1, 2, 3, 4, 5, 6))
	if !f.Survey.Calibrated {
		t.Errorf("%s, seed %d: the forecast is not calibrated: %q", way.Name, seed, f.Notes)
	}
	return float64(f.Survey.Fruit)/(hidden*float64(field.Count(0, field.LengthM, Sides(1, rows)...))) - 1
}

func TestEachWayOfFilmingForecastsWithinATenthOnceCalibrated(t *testing.T) {
	for _, way := range Filmings() {
		for seed := range uint64(4) {
			if off := forecastError(t, way, seed); math.Abs(off) > 0.1 {
				t.Errorf("%s, seed %d: the forecast is out by %+.1f %%", way.Name, seed, 100*off)
			}
		}
	}
}

// BenchmarkViews gives the errors in docs/accuracy.md.
func BenchmarkViews(b *testing.B) {
	const orchards = 100
	for _, way := range Filmings() {
		b.Run(way.Name, func(b *testing.B) {
			var within, mean float64
			for seed := range uint64(orchards) {
				off := forecastError(b, way, seed)
				if mean += 100 * off / orchards; math.Abs(off) <= 0.1 {
					within += 100.0 / orchards
				}
			}
			b.ReportMetric(within, "%within10")
			b.ReportMetric(mean, "%bias")
		})
	}
}
