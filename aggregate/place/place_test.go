package place_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"bushel/aggregate/place"
	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

type site struct {
	*Field
	ground *orchard.Ground
}

func newSite(f Field) site {
	f.Name, f.Rows, f.LengthM, f.SpacingM, f.FruitPerM = "North", 4, 40, 4, 20
	field := f.Plant()
	return site{field, orchard.NewGround(Plan(field).Orchard)}
}

func collect(r Recorded) (*place.Run, *place.Telemetry) {
	run, telemetry := &place.Run{}, &place.Telemetry{}
	for _, tally := range r.Tallies {
		run.Add(tally)
	}
	telemetry.Add(r.Telemetry)
	return run, telemetry
}

func (s site) find(r Recorded, namings ...orchard.Naming) *place.PlacedFlight {
	run, telemetry := collect(r)
	return place.Find(run, telemetry, s.ground, namings)
}

func (s site) passes(spec FlightSpec) []place.PlacedPass {
	return place.Choose([]*place.PlacedFlight{s.find(s.Fly(spec))}, s.ground)[0]
}

func TestARunTakesEachTallyOnceAndFollowsLaterVerdicts(t *testing.T) {
	var run place.Run
	first := &schemas.Tally{Changed: []*schemas.Fruit{{Id: 1, Counted: true}, {Id: 2, Counted: true}, {Id: 3, Windfall: true}}}
	for i, step := range []struct {
		tally *schemas.Tally
		count int
	}{
		{first, 2},
		{&schemas.Tally{Segment: 1, Changed: []*schemas.Fruit{{Id: 1}, {Id: 2, Windfall: true}}}, 0},
		{first, 0},
		{&schemas.Tally{Segment: 2, Changed: []*schemas.Fruit{{Id: 3, Counted: true}}, Revisited: []*schemas.Fruit{{Id: 3, Counted: true}}}, 1},
	} {
		if run.Add(step.tally); run.Count() != step.count {
			t.Errorf("step %d: the count is %d, want %d", i, run.Count(), step.count)
		}
	}
}

func TestAFlightBeginsByItsOwnClock(t *testing.T) {
	s := newSite(Field{})
	for _, live := range []bool{false, true} {
		run, telemetry := collect(s.Fly(FlightSpec{Path: s.Whole(Sides(1, 1)[0]), Live: live}))
		if late := time.UnixMilli(place.BeganUnixMS(run, telemetry)).Sub(Morning()); late < 0 || late > 700*time.Millisecond {
			t.Errorf("live %v: it began %v late", live, late)
		}
	}
}

func TestEachFruitOfAMissionIsInOnePassOrInTransit(t *testing.T) {
	s := newSite(Field{})
	path, _ := s.Mission(Sides(1, 4))
	r := s.Fly(FlightSpec{Path: path, GPSErrorM: 1})
	found, seen := s.find(r), 0
	for _, pass := range found.Passes {
		seen += pass.Seen
	}
	if count := int(r.Tallies[len(r.Tallies)-1].Count); len(found.Passes) != 5 || found.Unplaced != 0 || found.Transit < 0 || seen+found.Transit != count {
		t.Errorf("%d passes saw %d of %d fruit, with %d in transit and %d unplaced", len(found.Passes), seen, count, found.Transit, found.Unplaced)
	}
}

func TestRowsAreChosenThroughGPSErrorWhateverTheFruitsSize(t *testing.T) {
	sides, wrong := Sides(1, 4), 0
	const missions = 40
	for seed := range uint64(missions) {
		s := newSite(Field{DiameterMM: []float64{40, 65, 90}[seed%3]})
		path := s.serpentine(sides...)
		if !slices.EqualFunc(s.passes(FlightSpec{Path: path, Seed: seed, GPSErrorM: 1.5}), sides, func(p place.PlacedPass, want sim.RowSide) bool {
			return p.Row == want.Row-1 && (p.Side == schemas.SideLeft) == (want.Side == sim.Left)
		}) {
			wrong++
		}
	}
	if wrong > 0 {
		t.Errorf("%d of %d missions have a pass on the wrong row side", wrong, missions)
	}
}

func TestFruitIsPlacedAlongItsRow(t *testing.T) {
	s, side := newSite(Field{WindfallsPerM: 2}), Sides(2, 2)[1]
	for _, path := range []sim.Path{s.Whole(side), s.Pass(side, 42, -2)} {
		pass := s.passes(FlightSpec{Path: path, GPSErrorM: 1, PictureHeight: 2.2, Depths: true})[0]
		for toM := 5.0; toM <= 40; toM += 5 {
			got, want := pass.Count(0, toM), s.Count(0, toM, side)
			if math.Abs(float64(got-want)) > 0.15*s.FruitPerM || len(slices.Collect(pass.Fruit(0, toM))) != got {
				t.Errorf("%d fruit in the first %g m, want %d", got, toM, want)
			}
		}
		if fallen := pass.Windfalls().Count(0, 40); fallen < 79 || fallen > 80 || pass.Astray() != 0 {
			t.Errorf("%d windfalls, and %d fruit astray", fallen, pass.Astray())
		}
	}
}

func TestASeamDividesTwoBandsAndNotARepeat(t *testing.T) {
	s, side := newSite(Field{TallerM: 1.2}), Sides(2, 2)[0]
	band := func(heightM float64, seed uint64) *place.PlacedPass {
		return &s.passes(FlightSpec{Path: s.Band(side, -2, 42, heightM, 0), PictureHeight: 0.75, Depths: true, Seed: seed, HeightErrorM: 0.3 * float64(seed)})[0]
	}
	low, high := band(1.6, 0), band(3, 1)
	if !low.RunsOut(place.Top, 0, 40) || !high.RunsOut(place.Bottom, 0, 40) {
		t.Error("the canopy does not run out between the bands")
	}
	seam, want := low.Seams(high)[place.Top], s.Count(0, 40, side)
	got := seam.Ours(low).Count(0, 40) + seam.Theirs(high).Count(0, 40)
	if math.Abs(float64(got-want)) > 0.015*float64(want) || seam.Apart {
		t.Errorf("the bands hold %d fruit, want %d", got, want)
	}
	if seams := low.Seams(band(1.6, 2)); len(seams[place.Top].Spans)+len(seams[place.Bottom].Spans) > 0 {
		t.Errorf("a repeat has the seams %v and %v", seams[place.Top].Spans, seams[place.Bottom].Spans)
	}
}

func TestAFlightWithoutTelemetryIsPlacedOnceItIsNamed(t *testing.T) {
	s, side := newSite(Field{}), Sides(3, 3)[0]
	r, want := s.Fly(FlightSpec{Path: s.Whole(side)}), s.Count(0, 40, side)
	r.Telemetry.Fixes = nil
	if found := s.find(r); found.Unplaced != want || !strings.Contains(found.Why, "no telemetry") {
		t.Errorf("got %+v", found)
	}
	named := s.find(r, orchard.Naming{Row: "3", Side: schemas.SideLeft})
	pass := place.Choose([]*place.PlacedFlight{named}, s.ground)[0][0]
	if got := fmt.Sprint(pass.Named, pass.Row, pass.Side, pass.Count(0, 40)); got != fmt.Sprint(true, 2, schemas.SideLeft, want) {
		t.Errorf("got %s of %d fruit", got, want)
	}
}
