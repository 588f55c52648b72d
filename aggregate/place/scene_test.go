package place_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"bushel/aggregate/place"
	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

const widescreen = 9.0 / 16

func block(spacingM, diameterMM float64, seed uint64) site {
	field := Field{Name: "North", Rows: 12, LengthM: 30, SpacingM: spacingM, FruitPerM: 6, Seed: seed, DiameterMM: diameterMM, WindfallsPerM: 1}.Plant()
	return site{field, orchard.NewGround(Plan(field).Orchard)}
}

func rightOf(row int) sim.RowSide { return sim.RowSide{Row: row, Side: sim.Right} }

// onRightRow returns the percentage of the placed fruit that is on its own row, over flights of some rows.
func onRightRow(t testing.TB, f Filming, spacingM float64, flights int, rows ...int) float64 {
	var right, all float64
	for seed := range uint64(flights) {
		s := block(spacingM, []float64{60, 70, 80}[seed%3], seed)
		r := f.Fly(s.Field, seed, 1.5, rows...)
		found, passes := s.placed(r)
		if len(passes) < len(rows) {
			t.Errorf("%s, seed %d: the passes are %q, because %q", f.Name, seed, sidesOf(passes), found.Why)
		}
		for _, p := range passes {
			if counts, _ := p.Diameters(); p.View != f.View || len(counts) > 0 && f.View != schemas.ViewSide {
				t.Errorf("%s, seed %d: a pass from %s has %d diameters", f.Name, seed, p.View, len(counts))
			}
			if p.Row == place.NoRow {
				all += float64(p.Seen)
				continue
			}
			for one := range p.Fruit(0, s.LengthM) {
				if all++; r.RowOf(one.ID) == p.Row+1 {
					right++
				}
			}
		}
	}
	return 100 * right / all
}

func TestEachWayOfFilmingPutsFruitOnItsRowThroughGPSError(t *testing.T) {
	for _, f := range Filmings() {
		if right := onRightRow(t, f, 4.5, 12, 5, 6, 7); right < 90 {
			t.Errorf("%s: %.0f %% is on the right row", f.Name, right)
		}
	}
}

// BenchmarkViews gives the shares in docs/accuracy.md.
func BenchmarkViews(b *testing.B) {
	for _, f := range Filmings() {
		b.Run(f.Name, func(b *testing.B) {
			b.ReportMetric(onRightRow(b, f, 4.5, 100, 5, 6, 7), "%right4.5m")
			b.ReportMetric(onRightRow(b, f, 4.5, 100, 6), "%rightAlone")
			b.ReportMetric(onRightRow(b, f, 3.5, 100, 5, 6, 7), "%right3.5m")
		})
	}
}

func TestEachPassHasItsRowsFruitOnceAndInPlace(t *testing.T) {
	for _, f := range Filmings() {
		s := block(4.5, 70, 1)
		_, passes := s.placed(f.Fly(s.Field, 2, 0.5, 6))
		ids := map[uint32]bool{}
		for _, p := range passes {
			side := sim.RowSide{Row: p.Row + 1, Side: sim.Side(p.Side)}
			for _, toM := range []float64{10, 20, 30} {
				if got, want := p.Count(max(p.FromM, 0), toM), s.Count(max(p.FromM, 0), toM, side); math.Abs(float64(got-want)) > 0.02*float64(want)+s.FruitPerM {
					t.Errorf("%s: %d fruit in the first %g m of %v, want %d", f.Name, got, toM, side, want)
				}
			}
			for one := range p.Fruit(0, s.LengthM) {
				if ids[one.ID] {
					t.Errorf("%s: fruit %d is in two passes", f.Name, one.ID)
				}
				ids[one.ID] = true
			}
			if fallen := p.Windfalls().Count(0, s.LengthM); fallen > 30 {
				t.Errorf("%s: %d windfalls of 30", f.Name, fallen)
			}
		}
		if len(ids) == 0 {
			t.Errorf("%s: nothing is placed", f.Name)
		}
	}
}

func TestOnlyRowsThatAreWhollyAndWellInViewCount(t *testing.T) {
	s := block(4.5, 70, 1)
	s.PickBare(0, 30, sim.RowSide{Row: 10, Side: sim.Left})
	aimedBetween := s.Oblique(rightOf(6), -6, 36, 9, -45)
	for i := range aimedBetween {
		aimedBetween[i].At.Y += 2
	}
	for name, c := range map[string]struct {
		spec      FlightSpec
		want, why string
	}{
		"the next row is small":  {spec: FlightSpec{Path: s.Above(rightOf(6), -6, 36), WidthPx: 2400}, want: "6right"},
		"the next row is clear":  {spec: FlightSpec{Path: s.Above(rightOf(6), -6, 36), WidthPx: 5400}, want: "5right 6right"},
		"from outside the block": {spec: FlightSpec{Path: s.Oblique(rightOf(12), -6, 36, 15, -40), WidthPx: 3840, FocalMM: 90}, want: "12right"},
		"both are cut":           {spec: FlightSpec{Path: aimedBetween, WidthPx: 3840, FocalMM: 60}, why: "wholly in the picture"},
		"all is small":           {spec: FlightSpec{Path: s.Above(rightOf(6), -6, 36), WidthPx: 1300}, why: "too small"},
		"straight down":          {spec: FlightSpec{Path: s.Alley(6, -6, 36, 7, -90), WidthPx: 3840}, why: "straight down"},
		"an alley":               {spec: FlightSpec{Path: s.Alley(6, -6, 36, 1.7, 0), WidthPx: 1920}, want: "6right 7left"},
		"a bare side":            {spec: FlightSpec{Path: s.Alley(9, -6, 36, 1.7, 0), WidthPx: 1920}, want: "10left 9right"},
		"the block's edge":       {spec: FlightSpec{Path: s.Alley(12, -6, 36, 1.7, 0), WidthPx: 1920}, want: "12right"},
		"an old tally":           {spec: FlightSpec{Path: s.Alley(6, -6, 36, 1.7, 0), Placeless: true}, why: "facing it"},
	} {
		c.spec.PictureHeight = widescreen
		found, passes := s.placed(s.Fly(c.spec))
		passes = slices.DeleteFunc(passes, func(p place.PlacedPass) bool { return p.Row == place.NoRow })
		got := strings.Join(slices.Sorted(strings.FieldsSeq(sidesOf(passes))), " ")
		if got != c.want || !strings.Contains(found.Why, c.why) || (found.Unplaced > 0) != (c.why != "") {
			t.Errorf("%s: got %q, with %d unplaced because %q", name, got, found.Unplaced, found.Why)
		}
	}
}

func TestTheWayOutAndHomeAddNothingToAnyWayOfFilming(t *testing.T) {
	s := block(4.5, 70, 1)
	side, alley, above := s.Whole(rightOf(3)), s.Alley(3, -6, 36, 1.7, 0), s.Above(rightOf(3), -6, 36)
	across := sim.Start(s.Facing(rightOf(11), 36)).To(s.Facing(rightOf(1), 15), 3)
	for i := range across {
		across[i].At.Z, across[i].PitchDegrees = 7, -45
	}
	for name, c := range map[string]struct{ work, home sim.Path }{
		"side-on, then down an alley":    {side, s.Alley(8, 36, -6, 1.7, 0)},
		"side-on, then over the rows":    {side, s.Above(rightOf(8), 36, -6)},
		"side-on, then nose first above": {side, s.Alley(8, 36, -6, 6, -40)},
		"an alley, then over the rows":   {alley, s.Alley(8, 36, -6, 6, -40)},
		"above, then nose first":         {above, s.Alley(8, 36, -6, 7, -45)},
		"above, then higher":             {above, s.Oblique(rightOf(8), 36, -6, 10, -45)},
		"above, then across the rows":    {above, across},
	} {
		spec := FlightSpec{Path: c.work, WidthPx: 3840, PictureHeight: widescreen, Forgetful: true}
		_, want := s.placed(s.Fly(spec))
		takeOff := sim.Start(sim.Pose{At: sim.Vec{X: -10, Y: 2, Z: 0.2}}).To(sim.Pose{At: sim.Vec{X: -10, Y: 2, Z: 6}, PitchDegrees: -40}, 1)
		spec.Path = Join(takeOff, c.work, c.home)
		if found, got := s.placed(s.Fly(spec)); sidesOf(got) != sidesOf(want) || len(want) == 0 || found.Unplaced > 0 || found.Transit == 0 {
			t.Errorf("%s: got %q, want %q; %d unplaced and %d in transit", name, sidesOf(got), sidesOf(want), found.Unplaced, found.Transit)
		}
	}
}

func TestTheVideoTellsWhatTelemetryFromAboveLeavesOut(t *testing.T) {
	s := block(4.5, 70, 1)
	for name, c := range map[string]struct {
		focalMM float64
		forget  func(*schemas.Fix)
	}{
		"a long lens": {70, func(fix *schemas.Fix) { fix.FocalMm = 0 }},
		"the gimbal":  {24, func(fix *schemas.Fix) { fix.HeadingDegrees, fix.PitchDegrees = nil, nil }},
		"the height":  {24, func(fix *schemas.Fix) { fix.HeightM = nil }},
		"a hill":      {24, func(fix *schemas.Fix) { *fix.HeightM += 9 }},
	} {
		r := s.Fly(FlightSpec{Path: s.Oblique(rightOf(6), -6, 36, 10, -45), WidthPx: 3840, PictureHeight: widescreen, FocalMM: c.focalMM})
		_, want := s.placed(r)
		for _, fix := range r.Telemetry.Fixes {
			c.forget(fix)
		}
		if _, got := s.placed(r); sidesOf(got) != sidesOf(want) || !strings.Contains(sidesOf(got), "6right") {
			t.Errorf("%s: got %q, want %q", name, sidesOf(got), sidesOf(want))
		}
	}
}

func TestStillsFromAboveShowTheirRows(t *testing.T) {
	for _, diameterMM := range []float64{50, 70, 90} {
		for _, stepM := range []float64{3, 14} {
			s := block(4.5, diameterMM, 1)
			spec := FlightSpec{WidthPx: 5280, PictureHeight: 0.75, GPSErrorM: 0.5, Forgetful: stepM > 5}
			for alongM := 1.0; alongM < s.LengthM; alongM += stepM {
				spec.Stills = append(spec.Stills, s.Above(rightOf(6), alongM, 99)[0].Pose)
			}
			r := s.Fly(spec)
			_, passes := s.placed(r)
			if !strings.Contains(sidesOf(passes), "6right") {
				t.Errorf("%g mm, every %g m: the passes are %q", diameterMM, stepM, sidesOf(passes))
			}
			for _, p := range passes {
				var got, want, strays int
				for _, span := range p.Spans {
					want += s.Count(span[0], span[1], rightOf(p.Row+1))
					for one := range p.Fruit(span[0], span[1]) {
						if got++; r.RowOf(one.ID) != p.Row+1 {
							strays++
						}
					}
				}
				if math.Abs(float64(got-want)) > 0.12*float64(want) || 20*strays > got || p.View != schemas.ViewAbove {
					t.Errorf("%g mm, every %g m: row %d has %d from %s, want %d; %d are strays", diameterMM, stepM, p.Row+1, got, p.View, want, strays)
				}
			}
		}
	}
}

func TestANamedRowFromAboveTakesNoFruitOfItsNeighbours(t *testing.T) {
	s := block(4.5, 70, 1)
	for _, telemetry := range []bool{true, false} {
		r := s.Fly(FlightSpec{Path: s.Above(rightOf(6), -6, 36), WidthPx: 5400, PictureHeight: widescreen, GPSErrorM: 3})
		if !telemetry {
			r.Telemetry.Fixes = nil
		}
		passes := place.Choose([]*place.PlacedFlight{s.find(r, orchard.Naming{Row: "6", Side: schemas.SideRight})}, s.ground)[0]
		if len(passes) != 1 {
			t.Fatalf("telemetry %v: the passes are %q", telemetry, sidesOf(passes))
		}
		got, want := passes[0].Count(0, 30), s.Count(0, 30, rightOf(6))
		if fmt.Sprint(sidesOf(passes), passes[0].View) != "6right above" || math.Abs(float64(got-want)) > 0.05*float64(want) {
			t.Errorf("telemetry %v: %s from %s has %d fruit, want %d", telemetry, sidesOf(passes), passes[0].View, got, want)
		}
	}
}
