package yield_test

import (
	"encoding/json"
	"math"
	"testing"

	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

const fields = 16

// FuzzSpoiltFlight overwrites a run of one field of a good flight. Live telemetry comes from outside, and a flight that
// stopped the aggregator would stop it again at every restart.
func FuzzSpoiltFlight(f *testing.F) {
	for which := range uint8(fields) {
		for i, value := range []float64{1e15, 0, -1, 1e-30, 1e30, math.NaN(), math.Inf(1)} {
			f.Add(which, uint8(10*(i%2)), uint8(255), value, uint8(i))
			f.Add(which, uint8(20), uint8(3), value, uint8(i+1))
			f.Add(which, uint8(70), uint8(9), value, uint8(i+8))
		}
	}
	field := Field{Name: "North", Rows: 2, LengthM: 16, SpacingM: 4, FruitPerM: 8, TallerM: 1.4, WindfallsPerM: 1}.Plant()
	f.Fuzz(func(t *testing.T, which, first, count uint8, value float64, mode uint8) {
		high := field.Band(right(1), 6, -2, 3, 0)
		r := field.Fly(FlightSpec{ID: "spoilt", Path: field.Pass(right(1), -2, 18, 6).To(high[0].Pose, 1).To(high[1].Pose, 2), Live: mode&1 > 0, Revisits: true})
		for _, tally := range r.Tallies {
			for _, pose := range tally.Path {
				pose.Still = mode&8 > 0
			}
		}
		spoilt := func(i int) bool { return int(first) <= i && i < int(first)+int(count) }
		for i, fix := range r.Telemetry.Fixes {
			if spoilt(i) {
				spoilFix(fix, which%fields, value)
			}
		}
		for i, tally := range r.Tallies {
			if spoilt(5 * i) {
				spoilTally(tally, which%fields, value)
			}
		}
		plan := Plan(field)
		must(t, plan.AddPanels([]orchard.Panel{{Row: "1", ToM: 5, Fruit: 50}}, Morning()))
		if mode&2 > 0 {
			must(t, plan.NameRow("spoilt", orchard.Naming{Row: "1", Side: "right", ToM: float64(mode & 4)}))
		}
		if _, err := json.Marshal(current(t, plan, r)); err != nil {
			t.Fatal(err)
		}
	})
}

func spoilFix(fix *schemas.Fix, which uint8, value float64) {
	switch which {
	case 0:
		fix.Latitude += value
	case 1:
		fix.UnixMs = int64(value)
	case 2:
		fix.TimeMs = new(int64(value))
	case 3:
		*fix.HeightM = float32(value)
	case 4:
		*fix.HeadingDegrees = float32(value)
	case 5:
		*fix.PitchDegrees = float32(value)
	case 6:
		fix.FocalMm = float32(value)
	}
}

func spoilTally(tally *schemas.Tally, which uint8, value float64) {
	for _, pose := range tally.Path {
		switch which {
		case 7:
			pose.Right = float32(value)
		case 8:
			pose.FruitSize = float32(value)
		case 9:
			pose.TimeMs = int64(value)
		case 12:
			pose.Down = float32(value)
		case 13:
			pose.PictureHeight = float32(value)
		}
	}
	for _, fruit := range tally.Changed {
		switch which {
		case 10:
			fruit.Right = float32(value)
		case 11:
			fruit.TimeMs = int64(value)
		case 14:
			fruit.Down = float32(value)
		case 15:
			fruit.Depth = float32(value)
		}
	}
}
