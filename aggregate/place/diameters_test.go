package place_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"bushel/aggregate/place"
	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// measured returns the mean and the deviation of a pass's diameters, and its scale's. The first two are NaN without a scale.
func measured(p *place.Pass) (meanMM, deviationMM, sigma float64) {
	counts, sigma := p.Diameters()
	mm, weights := make([]float64, len(counts)), make([]float64, len(counts))
	for i, count := range counts {
		mm[i], weights[i] = float64(i)+0.5, float64(count)
	}
	meanMM, deviationMM = stat.PopMeanStdDev(mm, weights)
	return meanMM, deviationMM, sigma
}

func TestDiametersFollowTheFruitHoweverItIsFlown(t *testing.T) {
	side := Sides(2, 2)[1]
	for _, mm := range []float64{40, 90} {
		s := newSite(Field{DiameterMM: mm, DiameterCV: 0.1, Slope: (mm - 40) / 250})
		oblique, swinging := s.Whole(side), s.Pass(side, 2, 10)
		for i := range oblique {
			oblique[i].YawDegrees, oblique[i].PitchDegrees = oblique[i].YawDegrees+30, -15
		}
		swinging[1].YawDegrees += 12
		for name, spec := range map[string]FlightSpec{
			"sideways":       {Path: s.Whole(side)},
			"back and forth": {Path: s.Pass(side, 42, 10, 20).Hover(5).To(s.Facing(side, -2), 3)},
			"oblique":        {Path: oblique},
			"8 m, swinging":  {Path: swinging},
			"live":           {Path: s.Whole(side), Live: true},
		} {
			pass := s.passes(spec)[0]
			meanMM, deviationMM, _ := measured(pass.Pass)
			var singleMM []float64
			for one := range pass.Fruit(0, 40) {
				singleMM = append(singleMM, one.DiameterMM)
			}
			if !(math.Abs(meanMM/mm-1) < 0.02 && math.Abs(deviationMM/mm-0.1) < 0.012 && math.Abs(stat.Mean(singleMM, nil)-meanMM) < 0.1) {
				t.Errorf("%g mm, %s: %.1f ± %.1f mm, and %.1f singly", mm, name, meanMM, deviationMM, stat.Mean(singleMM, nil))
			}
		}
	}
}

func TestTheScaleIsAsSureAsItSays(t *testing.T) {
	s, side := newSite(Field{DiameterMM: 60}), Sides(2, 2)[1]
	for _, lengthM := range []float64{8, 40} {
		var scores []float64
		for seed := range uint64(60) {
			if found := s.find(s.Fly(FlightSpec{Path: s.Pass(side, 0, lengthM), Seed: seed, GPSErrorM: 1.5})); len(found.Passes) > 0 {
				meanMM, _, sigma := measured(found.Passes[0])
				scores = append(scores, (meanMM/60-1)/sigma)
			}
		}
		if bias, deviation := stat.MeanStdDev(scores, nil); len(scores) < 55 || !(math.Abs(bias) < 0.3 && deviation > 0.6 && deviation < 1.2) {
			t.Errorf("%g m: the errors of %d passes are %.2f ± %.2f of their deviations", lengthM, len(scores), bias, deviation)
		}
	}
}

func TestOnlyTelemetryGivesAScale(t *testing.T) {
	s, side := newSite(Field{DiameterMM: 60}), Sides(2, 2)[1]
	whole, stretch := FlightSpec{Path: s.Whole(side)}, orchard.Naming{Row: "2", Side: schemas.SideRight, ToM: 40}
	spread := func(factor float64) func(Recorded) {
		return func(r Recorded) {
			middle := r.Telemetry.Fixes[len(r.Telemetry.Fixes)/2]
			latitude, longitude := middle.Latitude, middle.Longitude
			for _, fix := range r.Telemetry.Fixes {
				fix.Latitude, fix.Longitude = latitude+factor*(fix.Latitude-latitude), longitude+factor*(fix.Longitude-longitude)
			}
		}
	}
	row := []orchard.Naming{{Row: "2", Side: schemas.SideRight}}
	for name, c := range map[string]struct {
		spec    FlightSpec
		change  func(Recorded)
		namings []orchard.Naming
		wantMM  float64
	}{
		"positions a fifth further apart": {whole, spread(1.2), nil, 72},
		"a named stretch":                 {whole, spread(1.2), []orchard.Naming{stretch}, 72},
		"no telemetry":                    {whole, func(r Recorded) { r.Telemetry.Fixes = nil }, []orchard.Naming{stretch}, 0},
		"a position that is stuck":        {whole, spread(0), row, 0},
		"a hover":                         {FlightSpec{Path: sim.Start(s.Facing(side, 9)).Hover(120), GPSErrorM: 3}, spread(1), row, 0},
		"unrelated stills":                {FlightSpec{Stills: []sim.Pose{s.Facing(side, 5), s.Facing(side, 11), s.Facing(side, 17), s.Facing(side, 23)}}, spread(1), nil, 0},
		"tallies without diameters":       {whole, asReleased, nil, 0},
	} {
		r := s.Fly(c.spec)
		c.change(r)
		passes := s.find(r, c.namings...).Passes
		if len(passes) != 1 {
			t.Fatalf("%s: %d passes", name, len(passes))
		}
		counts, _ := passes[0].Diameters()
		if meanMM, _, sigma := measured(passes[0]); (counts == nil || sigma == 0) != (c.wantMM == 0) || math.Abs(meanMM-c.wantMM) > 0.5 {
			t.Errorf("%s: %.1f mm, want %g", name, meanMM, c.wantMM)
		}
	}
}

// asReleased leaves a flight's tallies without the fields that the first release lacked.
func asReleased(r Recorded) {
	for _, tally := range r.Tallies {
		for _, pose := range tally.Path {
			pose.Stride, pose.Turn = nil, nil
		}
		for _, one := range slices.Concat(tally.Changed, tally.Revisited) {
			one.Diameter = 0
		}
	}
}
