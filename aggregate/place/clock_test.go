package place_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"

	"bushel/aggregate/place"
	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
)

func sidesOf(passes []place.PlacedPass) (sides string) {
	for _, p := range passes {
		sides += fmt.Sprint(p.Row+1, p.Side, " ")
	}
	return sides
}

func (s site) placed(r Recorded) (*place.PlacedFlight, []place.PlacedPass) {
	found := s.find(r)
	return found, place.Choose([]*place.PlacedFlight{found}, s.ground)[0]
}

// logged gives a flight the log of a longer one, which hovers before and after it, by a clock that is ahead.
func (s site) logged(spec FlightSpec, ahead time.Duration) Recorded {
	const hover = 80
	r := s.Fly(spec)
	whole := sim.Start(spec.Path[0].Pose).Hover(hover)
	for _, waypoint := range spec.Path[1:] {
		waypoint.Seconds += hover
		whole = append(whole, waypoint)
	}
	spec.Path = whole.Hover(hover)
	r.Telemetry = s.Fly(spec).Telemetry
	r.Telemetry.ByClock = true
	for _, fix := range r.Telemetry.Fixes {
		fix.TimeMs, fix.HeadingDegrees = new(fix.GetTimeMs()-1000*hover+ahead.Milliseconds()), nil
	}
	return r
}

func TestALogsClockIsFoundFromTheMotion(t *testing.T) {
	for _, diameterMM := range []float64{0, 45, 85} { // the first has no strides
		s := newSite(Field{DiameterMM: diameterMM})
		mission, _ := s.Mission(Sides(1, 4))
		for name, path := range map[string]sim.Path{"a pass": s.Whole(Sides(2, 2)[0]), "a short pass": s.Pass(Sides(2, 2)[1], -2, 12), "a mission": mission} {
			spec := FlightSpec{Path: path, GPSErrorM: 0.7, Seed: 3}
			_, want := s.placed(s.logged(spec, 0))
			for _, seconds := range []float64{0, 3, -6, 6, 17.4, -34, 55} {
				found, got := s.placed(s.logged(spec, time.Duration(seconds*float64(time.Second))))
				if math.Abs(float64(found.ClockOffsetMS)/1000-seconds) > 0.6 || seconds == 0 && found.ClockOffsetMS != 0 || sidesOf(got) != sidesOf(want) || len(got) == 0 {
					t.Errorf("%s over %g mm, %g s ahead: found %d ms and %q, want %q", name, diameterMM, seconds, found.ClockOffsetMS, sidesOf(got), sidesOf(want))
				}
			}
		}
	}
}

func TestALogThatFitsNowhereIsNotMoved(t *testing.T) {
	s := newSite(Field{})
	r := s.logged(FlightSpec{Path: s.Whole(Sides(2, 2)[0])}, 78*time.Second)
	if found := s.find(r); found.ClockOffsetMS != 0 || len(found.Passes) > 0 || found.Unplaced == 0 {
		t.Errorf("got %+v", found)
	}
}

func TestAHeadingThatContradictsTheCourseIsTurned(t *testing.T) {
	for _, diameterMM := range []float64{0, 70} {
		s := newSite(Field{DiameterMM: diameterMM})
		path, _ := s.Mission(Sides(1, 4))
		spec := FlightSpec{Path: path, GPSErrorM: 0.7}
		_, want := s.placed(s.Fly(spec))
		for _, degrees := range []float32{165, 180, 90, -70, 0} {
			r := s.Fly(spec)
			for i, fix := range r.Telemetry.Fixes {
				if *fix.HeadingDegrees += degrees; degrees == 0 && i > 0 { // the aircraft's nose, which points the way it flies
					before := r.Telemetry.Fixes[max(i-5, 0)]
					*fix.HeadingDegrees = float32(geo.Bearing(orb.Point{before.Longitude, before.Latitude}, orb.Point{fix.Longitude, fix.Latitude}))
				}
			}
			_, got := s.placed(r)
			if !slices.EqualFunc(got, want, func(a, b place.PlacedPass) bool {
				return a.Row == b.Row && a.Side == b.Side && math.Abs(float64(a.Count(0, 40))/float64(b.Count(0, 40))-1) < 0.05
			}) {
				t.Errorf("%g degrees out, over %g mm: got %q, want %q", degrees, diameterMM, sidesOf(got), sidesOf(want))
			}
		}
	}
}
