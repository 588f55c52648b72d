package tracker

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"bushel/eval/sim"
	"bushel/schemas"
)

// identities counts the fruit that has so many observations.
func identities(observations []*schemas.Observation, least int) (n uint32) {
	seen := map[uint32]int{}
	for _, s := range observations {
		if seen[s.Fruit]++; seen[s.Fruit] == least {
			n++
		}
	}
	return n
}

func warns(tally *schemas.Tally, of string) bool {
	return slices.ContainsFunc(tally.Warnings, func(warning string) bool { return strings.Contains(warning, of) })
}

// littered is two rows with as much fruit on the ground as one side shows, and the rest from 0.4 m up.
func littered() sim.Layout {
	return sim.Layout{Seed: 8, Rows: 2, Trees: 8, GapEvery: 4, WindfallsPerTree: 25, LowestFruitM: 0.4}
}

func TestWindfallsAreLeftOutThroughAnyCamera(t *testing.T) {
	type camera struct {
		focalMM, pitch, roll float64
		portrait             bool
	}
	for name, c := range map[string]struct {
		camera
		from   sim.Vantage
		route  string
		change func(*sim.Layout)
		share  float64
	}{
		"tilted down":   {camera: camera{pitch: -18}},
		"portrait":      {camera: camera{focalMM: 33, pitch: -12, portrait: true}},
		"rolled":        {camera: camera{pitch: -18, roll: 8}},
		"50 mm":         {camera: camera{focalMM: 50, pitch: -8, portrait: true}, from: sim.Vantage{DistanceM: 3.6}},
		"70 mm":         {camera: camera{focalMM: 70, pitch: -14, portrait: true}, from: sim.Vantage{DistanceM: 3.8}},
		"from above":    {camera: camera{pitch: -40}, from: sim.Vantage{HeightM: 3}},
		"and back":      {camera: camera{pitch: -18}, route: "return"},
		"with a pause":  {camera: camera{pitch: -18}, route: "hover"},
		"oblique":       {camera: camera{pitch: -15}, route: "oblique", share: 0.1},
		"uphill":        {camera: camera{pitch: -18}, change: func(l *sim.Layout) { l.SlopeAlongDegrees = 12 }},
		"on a hillside": {camera: camera{pitch: -12}, change: func(l *sim.Layout) { l.SlopeAcrossDegrees = -12 }},
		"tall and deep": {camera: camera{pitch: -8, portrait: true}, change: func(l *sim.Layout) { l.TreeHeightM, l.CanopyDepthM = 3.5, 1.8 }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			layout := littered()
			if c.change != nil {
				c.change(&layout)
			}
			c.from.Row = layout.Rows
			flight := planned(t, layout, c.from, cmp.Or(c.route, "sideways"))
			flight.FocalMM, flight.PitchDegrees, flight.RollDegrees = c.focalMM, c.pitch, c.roll
			if c.portrait {
				flight.Width, flight.Height, flight.FPS = flight.Height, flight.Width, 12
			}
			s := detected(flight)
			tally := s.expect(t, cmp.Or(c.share, 0.07))
			plain, glimpsed := identities(s.windfalls, 3), identities(s.windfalls, 1)
			if plain < 40 || tally.Windfalls < plain*85/100 || tally.Windfalls > glimpsed*110/100 || warns(tally, "windfalls") {
				t.Errorf("want %d to %d windfalls, got %d; %q", plain, glimpsed, tally.Windfalls, tally.Warnings)
			}
		})
	}
}

func TestLowFruitIsNoWindfall(t *testing.T) {
	for name, pitch := range map[string]float64{"over clean ground": -18, "with the ground out of the picture": 8} {
		t.Run(name, func(t *testing.T) {
			layout := littered()
			layout.WindfallsPerTree, layout.LowestFruitM = 0, 0.35
			flight := planned(t, layout, sim.Vantage{Row: layout.Rows}, "sideways")
			flight.PitchDegrees = pitch
			if tally := detected(flight).expect(t, 0.03); tally.Windfalls > 0 || warns(tally, "windfalls") {
				t.Errorf("%d windfalls; %q", tally.Windfalls, tally.Warnings)
			}
		})
	}
}

func TestGroundFoundLateTellsEarlierWindfalls(t *testing.T) {
	flight := planned(t, littered(), sim.Vantage{Row: 2}, "sideways")
	flight.PitchDegrees = -18
	s := detected(flight)
	for _, frame := range s.frames[:len(s.frames)/2] {
		frame.Corners = slices.DeleteFunc(frame.Corners, func(c *schemas.Corner) bool { return c.Y > 500 }) // as under weeds
	}
	s.expect(t, 0.04)
}

func TestWithoutParallaxWindfallsAreSaidToBeUnknown(t *testing.T) {
	flight := planned(t, littered(), sim.Vantage{Row: 2}, "sideways")
	flight.PitchDegrees, flight.Path = -18, sim.Start(sim.Vantage{Row: 2}.Facing(sim.RowSide{Row: 2, Side: sim.Right}, 4)).Hover(1)
	for name, s := range map[string]scenario{"a hover": detected(flight), "a still": detected(flight).stills(99)} {
		if tally, _ := s.run(nil); !warns(tally, "windfalls") || tally.Windfalls > 0 {
			t.Errorf("%s: %d windfalls; %q", name, tally.Windfalls, tally.Warnings)
		}
	}
}

func TestACanopyThatRunsOutOfThePictureIsNamed(t *testing.T) {
	for want, from := range map[string]sim.Vantage{"top": {HeightM: 1.2}, "bottom": {HeightM: 2.9}, "": {HeightM: 1.9, DistanceM: 4.2}} {
		tally, _ := detected(planned(t, sim.Layout{Seed: 8, Rows: 1, Trees: 8, TreeHeightM: 3.5}, from, "sideways")).run(nil)
		for _, edge := range []string{"top", "bottom"} {
			if warns(tally, edge) != (edge == want) {
				t.Errorf("from %+v: %q", from, tally.Warnings)
			}
		}
	}
}
