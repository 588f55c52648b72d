package yield_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

func TestEachWayOfFlyingASideCountsItOnce(t *testing.T) {
	field, side := north(), right(2)
	turned := func(alongM float64) sim.Pose {
		pose := field.Facing(side, alongM-1.5)
		pose.YawDegrees += 30
		return pose
	}
	uphill := field.Whole(side)
	for name, flight := range map[string]FlightSpec{
		"forwards":                  {Path: field.Whole(side)},
		"backwards":                 {Path: field.Pass(side, 42, -2)},
		"there and back, forgetful": {Path: field.Pass(side, -2, 42, -2), Forgetful: true},
		"backing up, forgetful":     {Path: field.Pass(side, -2, 30, 10, 20, 15, 42), Forgetful: true},
		"backing up":                {Path: field.Pass(side, -2, 30, 10, 42)},
		"a long hover":              {Path: field.Pass(side, -2, 20).Hover(60).To(field.Facing(side, 42), 2)},
		"oblique":                   {Path: sim.Start(turned(-3)).To(turned(43), 2)},
		"live":                      {Path: field.Whole(side), Live: true},
		"uphill":                    {Path: uphill},
	} {
		flight.ID, flight.GPSErrorM = "flight", 1
		r := field.Fly(flight)
		if name == "uphill" {
			eachFix(r, func(fix *schemas.Fix) { *fix.HeightM += 0.4 * float32(fix.GetTimeMs()) / 1000 })
		}
		f := current(t, Plan(field), r)
		near(t, name+": visible", f.Blocks[0].Rows[1].Right.Visible, field.Count(0, 40, side), 0.025)
		near(t, name+": coverage", f.Survey.Coverage, 0.125, 0.02)
	}
}

func TestTheRowsEndsFixThePlaceAlongIt(t *testing.T) {
	field := north()
	var errors []float64
	for seed := range uint64(20) {
		side := Sides(1, 4)[seed%8]
		fruit, err := ledgerOf(Plan(field), field.Fly(FlightSpec{ID: "flight", Path: field.Whole(side), Seed: seed, GPSErrorM: 1.5})).Fruit("")
		must(t, err)
		before := 0
		for one := range fruit {
			if one.AlongM < 13 {
				before++
			}
		}
		errors = append(errors, math.Abs(float64(before-field.Count(0, 13, side)))/field.FruitPerM)
	}
	if mean := stat.Mean(errors, nil); mean > 0.35 {
		t.Errorf("places are out by %.2f m on average; GPS alone is out by 0.85 m", mean)
	}
}

func TestBareTreesAreFlownAndBearNothing(t *testing.T) {
	field := north()
	field.PickBare(10, 25, left(1))
	field.PickBare(0, 8, left(2))
	path := field.Whole(left(1)).To(field.Facing(left(2), 42), 3).To(field.Facing(left(2), -2), 2)
	f := current(t, Plan(field), field.Fly(FlightSpec{ID: "flight", Path: path, GPSErrorM: 0.5}))
	near(t, "coverage", f.Survey.Coverage, 0.25, 0.02)
	near(t, "visible", f.Survey.Visible, field.Count(0, 40, left(1), left(2)), 0.01)
	if one, two := f.Blocks[0].Rows[0].Left.PerMetre, f.Blocks[0].Rows[1].Left.PerMetre; one[8] != 0 || two[2] != 0 || two[5] == 0 {
		t.Errorf("the bare stretches are not where they were: %v, %v", one, two)
	}
}

func TestTheRowBehindAddsNothingWhereItIsTheOnlyOneInView(t *testing.T) {
	field := north()
	r := field.Fly(FlightSpec{ID: "flight", Path: field.Pass(left(1), -4, 42)})
	for _, pose := range r.Tallies[0].Path[:4] {
		pose.FruitSize = 0.007
	}
	for id := range uint32(50) {
		r.Tallies[0].Changed = append(r.Tallies[0].Changed, &schemas.Fruit{Id: 1e6 + id, Counted: true, TimeMs: 400, Right: -0.4, Size: 0.007})
	}
	if f := current(t, Plan(field), r); f.Survey.Visible != field.Count(0, 40, left(1)) || f.Flights[0].Transit != 50 {
		t.Errorf("got %+v", f.Flights[0])
	}
	plan := Plan(field)
	r.Telemetry.Fixes = nil
	must(t, plan.NameRow("flight", orchard.Naming{Row: "1", Side: "left"}))
	if use := current(t, plan, r).Flights[0]; use.Transit != 50 || use.Unplaced != 0 || use.Why != "" {
		t.Errorf("named, without telemetry: %+v", use)
	}
}

func TestAPassKeepsFruitThatTheTrackerTookForAnotherRows(t *testing.T) {
	field := north()
	first := field.Whole(right(1))
	r := field.Fly(FlightSpec{ID: "flight", Path: first.To(field.Facing(left(2), 42), 3).To(field.Facing(left(2), -2), 2)})
	known := uint32(field.Count(0, 40, right(1)))
	for _, tally := range r.Tallies {
		var changed []*schemas.Fruit
		for _, one := range tally.Changed {
			if one.Id > known && one.Id%2 == 0 && one.Id < 2*known {
				one.Id -= known
				tally.Revisited = append(tally.Revisited, one, one)
			} else {
				changed = append(changed, one)
			}
		}
		tally.Changed = changed
	}
	near(t, "visible", current(t, Plan(field), r).Survey.Visible, field.Count(0, 40, right(1), left(2)), 0.001)
}

func TestFlyingHomeAlongAnUnflownRowAddsNothing(t *testing.T) {
	field := north()
	for name, over := range map[string]struct{ heightM, pitch, speed float64 }{"high": {6, -40, 3}, "fast": {1.7, 0, 10}, "looking down": {4, -90, 2}} {
		from, to := field.Facing(left(3), 42), field.Facing(left(3), -2)
		from.At.Z, from.PitchDegrees, to.At.Z, to.PitchDegrees = over.heightM, over.pitch, over.heightM, over.pitch
		f := current(t, Plan(field), field.Fly(FlightSpec{ID: "flight", Path: field.Whole(left(2)).To(from, 2).To(to, over.speed)}))
		if got := passesOf(f); got != "2 left" || f.Survey.Unplaced > 0 {
			t.Errorf("%s: passes are %q, with %d unplaced", name, got, f.Survey.Unplaced)
		}
	}
}

func TestAPassRunsOnIntoTheNextBlock(t *testing.T) {
	field := north()
	plan, half := Plan(field), *field
	half.LengthM = 20
	south := Plan(&half).Orchard.Blocks[0]
	south.ID, south.Name = "South", "South"
	for i, row := range south.Rows {
		plan.Orchard.Blocks[0].Rows[i].Line[0] = row.Line[1]
	}
	plan.Orchard.Blocks = append(plan.Orchard.Blocks, south)
	f := current(t, plan, field.Fly(FlightSpec{ID: "flight", Path: field.Whole(right(2))}))
	near(t, "North", f.Blocks[0].Visible, field.Count(20, 40, right(2)), 0.04)
	near(t, "South", f.Blocks[1].Visible, field.Count(0, 20, right(2)), 0.04)
	near(t, "both", f.Survey.Visible, field.Count(0, 40, right(2)), 0.001)
}

func TestARowDrawnBackwardsSwapsItsSides(t *testing.T) {
	field := north()
	plan := Plan(field)
	plan.Orchard.Blocks[0].Rows[1].Line.Reverse()
	row := current(t, plan, field.Fly(FlightSpec{ID: "flight", Path: field.Pass(right(2), -2, 10)})).Blocks[0].Rows[1]
	if row.Right.Visible != 0 || len(row.Left.Gaps) != 1 || math.Abs(row.Left.Gaps[0][1]-28.7) > 0.5 {
		t.Errorf("got %+v", row)
	}
}

func TestMissingVideoIsAGapToFly(t *testing.T) {
	field := north()
	r := field.Fly(FlightSpec{ID: "flight", Path: field.Whole(left(1))})
	for _, tally := range r.Tallies[8:14] {
		tally.Path = nil
	}
	if gaps := current(t, Plan(field), r).Blocks[0].Rows[0].Left.Gaps; len(gaps) != 1 || math.Abs(gaps[0][0]-15) > 1 || math.Abs(gaps[0][1]-24.5) > 1 {
		t.Errorf("gaps are %v", gaps)
	}
}

func TestTheOrchardDecidesWhichIsLatitude(t *testing.T) {
	field := north()
	r := eachFix(field.Fly(FlightSpec{ID: "flight", Path: field.Whole(left(3))}), func(fix *schemas.Fix) { fix.Latitude, fix.Longitude = fix.Longitude, fix.Latitude })
	r.Telemetry.OrderAssumed = true
	if got := passesOf(current(t, Plan(field), r)); got != "3 left" {
		t.Errorf("passes are %q", got)
	}
}

func TestWhatCannotBePlacedIsShownWithItsCauseUntilItIsNamed(t *testing.T) {
	field := north()
	for why, spoil := range map[string]func(Recorded){
		"no telemetry":                  func(r Recorded) { r.Telemetry.Fixes = nil },
		"far from the orchard, 11.1 km": func(r Recorded) { eachFix(r, func(fix *schemas.Fix) { fix.Latitude += 0.1 }) },
		"are swapped": func(r Recorded) {
			eachFix(r, func(fix *schemas.Fix) { fix.Latitude, fix.Longitude = fix.Longitude, fix.Latitude })
		},
		"keeps outside the orchard's rows": func(r Recorded) { eachFix(r, func(fix *schemas.Fix) { fix.Longitude += 0.0008 }) },
		"to 4 decimals":                    func(r Recorded) { r.Telemetry.Decimals = 4 },
		"with the camera facing it":        func(r Recorded) { eachFix(r, func(fix *schemas.Fix) { *fix.PitchDegrees = -88 }) },
		"times do not match":               func(r Recorded) { eachFix(r, func(fix *schemas.Fix) { *fix.TimeMs += 600_000 }) },
	} {
		r, want := field.Fly(FlightSpec{ID: "flight", Path: field.Pass(left(3), 42, -2)}), field.Count(0, 40, left(3))
		spoil(r)
		plan := Plan(field)
		if f := current(t, plan, r); f.Survey.Unplaced != want || f.Survey.Coverage != 0 || !strings.Contains(f.Notes[0], why) {
			t.Errorf("%s: %d of %d are unplaced, with notes %q", why, f.Survey.Unplaced, want, f.Notes)
		}
		must(t, plan.NameRow("flight", orchard.Naming{Row: "3", Side: "Left"}))
		f := current(t, plan, r)
		if row := f.Blocks[0].Rows[2]; row.Left.Visible != want || row.Coverage != 0.5 || f.Survey.Unplaced != 0 {
			t.Errorf("%s, then named: %d of %d, coverage %g", why, row.Left.Visible, want, row.Coverage)
		}
		near(t, why+", then named: the first stretch", f.Blocks[0].Rows[2].Left.PerMetre[0], float64(field.Count(0, 2, left(3)))/2, 0.15)
	}
}

func TestNamingPartsOfAVideoWithoutTelemetry(t *testing.T) {
	field := north()
	out := field.Whole(left(1))
	turn := out.To(field.Facing(left(2), 42), 3)
	r := field.Fly(FlightSpec{ID: "flight", Path: turn.To(field.Facing(left(2), 25), 2)})
	r.Telemetry.Fixes = nil
	plan := Plan(field)
	must(t, plan.NameRow("flight", orchard.Naming{Row: "1", Side: "left", EndSeconds: out.Seconds()}))
	if f := current(t, plan, r); passesOf(f) != "1 left" || f.Survey.Unplaced < field.Count(24, 40, left(2)) {
		t.Errorf("with one part named: %q, %d unplaced", passesOf(f), f.Survey.Unplaced)
	}
	for _, naming := range []orchard.Naming{{}, {FromM: 23.4, ToM: 40}} {
		naming.Row, naming.Side, naming.StartSeconds = "2", "left", turn.Seconds()
		must(t, plan.NameRow("flight", naming))
		if gaps := current(t, plan, r).Blocks[0].Rows[1].Left.Gaps; len(gaps) != 1 || gaps[0][0] != 0 || math.Abs(gaps[0][1]-23.4) > 2 {
			t.Errorf("%+v leaves the gaps %v", naming, gaps)
		}
	}
}
