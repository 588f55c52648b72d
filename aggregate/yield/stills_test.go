package yield_test

import (
	"testing"

	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
)

// stillM is the length of row that a still shows from the middle of the alley.
const stillM = 3.07

func photograph(field *Field, stepM float64, unrelated bool) Recorded {
	var stills []sim.Pose
	for alongM := stepM / 2; alongM < field.LengthM; alongM += stepM {
		stills = append(stills, field.Facing(left(2), alongM))
	}
	return field.Fly(FlightSpec{ID: "stills", Stills: stills, Forgetful: unrelated, GPSErrorM: 0.5})
}

func TestStillsCoverOnlyWhatTheyShow(t *testing.T) {
	field := Field{Name: "North", Rows: 3, LengthM: 120, SpacingM: 4.5, FruitPerM: 30, Seed: 1}.Plant()
	for name, c := range map[string]struct {
		stepM  float64
		naming *orchard.Naming
		bare   bool
	}{
		"geotagged":               {stepM: 6},
		"geotagged, far apart":    {stepM: 12},
		"geotagged and named":     {6, &orchard.Naming{Row: "2", Side: "left"}, false},
		"named":                   {6, &orchard.Naming{Row: "2", Side: "left"}, true},
		"named, with the stretch": {6, &orchard.Naming{Row: "2", Side: "left", ToM: 120}, true},
	} {
		r, plan := photograph(field, c.stepM, true), Plan(field)
		if c.bare {
			r.Telemetry.Fixes = nil
		}
		if c.naming != nil {
			must(t, plan.NameRow("stills", *c.naming))
		}
		f := current(t, plan, r)
		row := f.Blocks[0].Rows[1]
		near(t, name+": visible", row.Left.Visible, f.Flights[0].Count, 0)
		near(t, name+": coverage", 2*row.Coverage, stillM/c.stepM, 0.1) // the width is by the size of the fruit
		near(t, name+": fruit", row.Fruit, 2*field.Count(0, 120, left(2)), 0.15)
		near(t, name+": gaps", float64(len(row.Left.Gaps)), 120/c.stepM, 0.1)
		for _, perMetre := range row.Left.PerMetre {
			if perMetre == 0 {
				t.Fatalf("%s: a stretch is flown and empty: %v", name, row.Left.PerMetre)
			}
		}
	}
}

func TestStillsThatOverlapCountOnceWhetherOrNotTheTrackerRelatesThem(t *testing.T) {
	field := north()
	// Unrelated stills take their width from the size of the fruit, which here is 7 % under the usual.
	for unrelated, share := range map[bool]float64{false: 0.01, true: 0.1} {
		row := current(t, Plan(field), photograph(field, 2, unrelated)).Blocks[0].Rows[1]
		near(t, "visible", row.Left.Visible, field.Count(0, 40, left(2)), share)
		near(t, "coverage", row.Coverage, 0.5, 0.01)
	}
}

func TestVideoFillsTheGapsBetweenStills(t *testing.T) {
	field := north()
	video := field.Fly(FlightSpec{ID: "video", Path: field.Pass(left(2), -2, 20), Began: after(3)})
	f := current(t, Plan(field), photograph(field, 8, true), video)
	if gaps := f.Blocks[0].Rows[1].Left.Gaps; len(gaps) != 3 || gaps[0][0] < 21 {
		t.Errorf("the gaps are %v", gaps)
	}
}
