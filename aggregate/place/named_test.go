package place_test

import (
	"math"
	"strings"
	"testing"

	"bushel/aggregate/place"
	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// eachWay names a flight as row 2's left side: with and without telemetry, and with and without a stretch.
func (s site) eachWay(r Recorded, toM float64, check func(way string, found *place.PlacedFlight)) {
	for _, telemetry := range []string{"with telemetry", "without telemetry"} {
		naming := orchard.Naming{Row: "2", Side: schemas.SideLeft}
		check(telemetry, s.find(r, naming))
		naming.ToM = toM
		check(telemetry+", as a stretch", s.find(r, naming))
		r.Telemetry = &schemas.Telemetry{}
	}
}

func (s site) serpentine(sides ...sim.RowSide) sim.Path {
	path, fromM, toM := sim.Start(s.Facing(sides[0], -2)), -2.0, 42.0
	for _, side := range sides {
		path, fromM, toM = path.To(s.Facing(side, fromM), 3).To(s.Facing(side, toM), 2), toM, fromM
	}
	return path
}

func TestANamingThatTheVideoContradictsPlacesNothing(t *testing.T) {
	for _, mm := range []float64{40, 65, 90} {
		s, sides := newSite(Field{DiameterMM: mm}), Sides(1, 3)
		turned := func(degrees float64) sim.Path {
			path := s.Whole(sides[2])
			path[0].YawDegrees, path[1].YawDegrees = degrees, degrees
			return path
		}
		mission, _ := s.Mission(Sides(1, 4))
		for name, c := range map[string]struct {
			path sim.Path
			why  string
			// released says that the first release's tallies show it too.
			released bool
		}{
			"both sides":             {s.serpentine(sides[2], sides[3]), "several passes", true},
			"one alley":              {s.serpentine(sides[2], sides[1]), "several passes", true},
			"a mission":              {mission, "several passes", true},
			"along the alley":        {turned(0), "along the alley", true},
			"backwards along it":     {turned(180), "along the alley", true},
			"nearly along the alley": {turned(25), "along the alley", false},
		} {
			r := s.Fly(FlightSpec{Path: c.path, GPSErrorM: 1, Revisits: true})
			refused := func(way string, found *place.PlacedFlight) {
				count := int(r.Tallies[len(r.Tallies)-1].Count)
				if u := found.Uses(nil, nil); len(found.Passes) > 0 || u.Unplaced != count || !strings.Contains(u.Why, c.why) {
					t.Errorf("%g mm, %s, %s: %d passes, and %+v of %d", mm, name, way, len(found.Passes), u, count)
				}
			}
			if s.eachWay(r, 40, refused); c.released {
				asReleased(r)
				s.eachWay(r, 40, refused)
			}
		}
	}
}

func TestGPSTellsTwoRowsThatWereFilmedFacingOneWay(t *testing.T) {
	s, sides := newSite(Field{}), Sides(2, 3)
	s.eachWay(s.Fly(FlightSpec{Path: s.serpentine(sides[0], sides[2])}), 40, func(way string, found *place.PlacedFlight) {
		if strings.HasPrefix(way, "with ") {
			if len(found.Passes) > 0 || !strings.Contains(found.Why, "another row side") {
				t.Errorf("%s: %+v", way, found)
			}
		} else if got, want := s.visible(found), s.Count(0, 40, sides[0]); math.Abs(float64(got-want)) > 0.05*float64(want) {
			t.Errorf("%s: %d fruit, where the first pass has %d", way, got, want)
		}
	})
}

func (s site) visible(found *place.PlacedFlight) (most int) {
	for _, pass := range place.Choose([]*place.PlacedFlight{found}, s.ground)[0] {
		most = max(most, pass.Count(0, 40))
	}
	return most
}

func TestANamedStretchMustBeAboutAsLongAsTheVideo(t *testing.T) {
	s, side := newSite(Field{}), Sides(2, 2)[0]
	for _, c := range []struct {
		flownM, namedM float64
		why            string
	}{{42, 20, "too long for 20 m"}, {42, 6, "too long for 6 m"}, {10, 40, "too short for 40 m"}} {
		s.eachWay(s.Fly(FlightSpec{Path: s.Pass(side, -2, c.flownM)}), c.namedM, func(way string, found *place.PlacedFlight) {
			if wrong := strings.HasSuffix(way, "stretch"); wrong != (len(found.Passes) == 0) || wrong != strings.Contains(found.Why, c.why) {
				t.Errorf("%+v, %s: %+v", c, way, found)
			}
		})
	}
}

func TestGoodGPSChecksAStretchMoreCloselyAndPoorGPSDoesNot(t *testing.T) {
	s, side := newSite(Field{DiameterMM: 100}), Sides(2, 2)[0]
	naming := orchard.Naming{Row: "2", Side: schemas.SideLeft, ToM: 25}
	if found := s.find(s.Fly(FlightSpec{Path: s.Whole(side), GPSErrorM: 1}), naming); !strings.Contains(found.Why, "by GPS") {
		t.Errorf("40 m named as 25: %+v", found)
	}
	naming.ToM = 40
	for seed := range uint64(20) {
		if found := s.find(s.Fly(FlightSpec{Path: s.Whole(side), GPSErrorM: 8, Seed: seed}), naming); found.Why != "" {
			t.Errorf("seed %d: %s", seed, found.Why)
		}
	}
}

func TestAnHonestNamingCountsOnePassWhateverTheFruitsSize(t *testing.T) {
	for _, mm := range []float64{35, 65, 110} {
		s, side := newSite(Field{DiameterMM: mm}), Sides(2, 2)[0]
		away := s.Facing(side, 42)
		away.YawDegrees += 180
		for name, path := range map[string]sim.Path{
			"one pass":         s.Whole(side),
			"there and back":   s.Pass(side, -2, 42, -2),
			"with a hover":     s.Pass(side, -2, 20).Hover(20).To(s.Facing(side, 42), 2),
			"and a look round": s.Whole(side).To(away, 1),
		} {
			s.eachWay(s.Fly(FlightSpec{Path: path, Forgetful: true}), 40, func(way string, found *place.PlacedFlight) {
				if got, want := s.visible(found), s.Count(0, 40, side); math.Abs(float64(got-want)) > 0.03*float64(want) {
					t.Errorf("%g mm, %s, %s: %d fruit, want %d: %s", mm, name, way, got, want, found.Why)
				} else if pass := place.Choose([]*place.PlacedFlight{found}, s.ground)[0][0]; pass.ToM-pass.FromM < 38 {
					t.Errorf("%g mm, %s, %s: it covers %.0f to %.0f m", mm, name, way, pass.FromM, pass.ToM)
				}
			})
		}
	}
}
