package yield_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	. "bushel/eval/yieldtest"
	"bushel/schemas"
)

// mission is a serpentine over four rows of a block, with take-off, a battery swap and the way home.
type mission struct {
	spacingM, gpsErrorM float64
	// rows is the block's. With more than four, the block's edges are no help.
	rows      int
	noHeading bool
}

func (m mission) String() string {
	return fmt.Sprintf("rows=%d/spacing=%g/gps=%g/heading=%v", m.rows, m.spacingM, m.gpsErrorM, !m.noHeading)
}

// fly returns visible fruit over that of the same rows flown one by one, and whether each side is where it belongs.
func (m mission) fly(t tester, seed uint64) (ratio float64, rightRows bool) {
	field := Field{Name: "North", Rows: m.rows, LengthM: 60, SpacingM: m.spacingM, FruitPerM: 8, Seed: seed}.Plant()
	sides := Sides(m.rows/2-1, m.rows/2+2)
	first, second := field.Mission(sides)
	resumed := Morning().Add(time.Duration(first.Seconds()+120) * time.Second)
	flights := []Recorded{
		field.Fly(FlightSpec{ID: "first", Path: first, Seed: seed, GPSErrorM: m.gpsErrorM, Forgetful: seed%2 == 0}),
		field.Fly(FlightSpec{ID: "second", Path: second, Seed: seed + 1e6, GPSErrorM: m.gpsErrorM, Forgetful: seed%2 == 0, Began: resumed}),
	}
	for i := 0; i < len(flights) && m.noHeading; i++ {
		eachFix(flights[i], func(fix *schemas.Fix) { fix.HeadingDegrees, fix.PitchDegrees = nil, nil })
	}
	f, covered := current(t, Plan(field), flights...), 0.0
	for _, row := range f.Blocks[0].Rows[sides[0].Row-1:][:4] {
		covered += row.Coverage / 4
	}
	return float64(f.Survey.Visible) / float64(field.Count(0, field.LengthM, sides...)), covered > 0.95
}

func (m mission) score(t tester, flights int) (within, placed float64) {
	for seed := range uint64(flights) {
		ratio, rightRows := m.fly(t, seed)
		if math.Abs(ratio-1) <= 0.05 {
			within += 100 / float64(flights)
		}
		if rightRows {
			placed += 100 / float64(flights)
		}
	}
	return within, placed
}

func TestAMissionCountsAsItsRowsFlownOneByOne(t *testing.T) {
	for _, m := range []mission{{4.5, 1.5, 4, false}, {4.5, 1.5, 10, false}, {3.5, 1.5, 4, false}, {4.5, 1.5, 4, true}} {
		if within, placed := m.score(t, 20); within < 94 || placed < 89 {
			t.Errorf("%v: %.0f %% are within 5 %%, and %.0f %% on the right rows", m, within, placed)
		}
	}
}

// BenchmarkMissions gives the shares in docs/accuracy.md.
func BenchmarkMissions(b *testing.B) {
	for _, m := range []mission{
		{4.5, 1.5, 4, false}, {4.5, 1.5, 10, false}, {4.5, 1.5, 10, true}, {3.5, 1.5, 10, false}, {3, 1.5, 10, false}, {4.5, 2.5, 10, false},
	} {
		b.Run(m.String(), func(b *testing.B) {
			within, placed := m.score(b, 200)
			b.ReportMetric(within, "%within5")
			b.ReportMetric(placed, "%rightRows")
		})
	}
}
