package yield_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"bushel/eval/sim"
	. "bushel/eval/yieldtest"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// wide is the height of a 16:9 picture. From the middle of the alley, it shows 1.7 m of the trees.
const wide = 9.0 / 16

// tall has fruit from 0.9 to 3.5 m, which takes two wide pictures: one at lowM and one at highM.
func tall(seed uint64) Field {
	return Field{Name: "North", Rows: 4, LengthM: 30, SpacingM: 4.5, FruitPerM: 30, TallerM: 1, Clustered: 0.25, Seed: seed}
}

const lowM, highM = 1.6, 2.8

func joined(first sim.Path, others ...sim.Path) sim.Path {
	for _, path := range others {
		first = first.To(path[0].Pose, 1).To(path[1].Pose, 2)
	}
	return first
}

func notesOf(f *schemas.Forecast) string { return strings.Join(f.Notes, " ") }

// twoBands is a way to fly a low and a high pass. Each seed picks their order and directions, and whether the tracker
// knows fruit again or gives depths.
type twoBands struct {
	name              string
	oneFlight, tilted bool
	// heightErrorM is the standard deviation of each flight's barometer.
	heightErrorM, slope, fruitPerM float64
}

func waysToFlyTwoBands() []twoBands {
	return []twoBands{
		{name: "one flight", oneFlight: true, heightErrorM: 0.3, fruitPerM: 30},
		{name: "one flight, tilted", oneFlight: true, tilted: true, heightErrorM: 0.3, fruitPerM: 30},
		{name: "two flights", heightErrorM: 0.3, fruitPerM: 30},
		{name: "two flights, tilted", tilted: true, heightErrorM: 0.3, fruitPerM: 30},
		{name: "two take-offs on a slope", heightErrorM: 2, slope: 0.15, fruitPerM: 30},
		{name: "a heavy crop", heightErrorM: 0.3, fruitPerM: 100},
		{name: "a light crop", heightErrorM: 0.3, fruitPerM: 8},
	}
}

// fly returns the visible fruit over that of one pass whose picture holds the whole trees. Each pass misses a tenth.
func (w twoBands) fly(t tester, seed uint64) float64 {
	random, layout := rand.New(rand.NewPCG(seed, 4)), tall(seed)
	layout.Slope, layout.FruitPerM = w.slope, w.fruitPerM
	field, side := layout.Plant(), Sides(2, 3)[random.IntN(4)]
	var paths []sim.Path
	for _, band := range random.Perm(2) {
		ends, heightM, pitch := []float64{-sim.HeadlandM, field.LengthM + sim.HeadlandM}, []float64{lowM, highM}[band], 0.0
		if random.IntN(2) == 0 {
			slices.Reverse(ends)
		}
		if w.tilted {
			heightM, pitch = 2, []float64{-12, 20}[band]
		}
		paths = append(paths, field.Band(side, ends[0], ends[1], heightM, pitch))
	}
	if w.oneFlight {
		paths = []sim.Path{joined(paths[0], paths[1])}
	}
	var flights []Recorded
	forgetful, depths := random.IntN(2) == 0, random.IntN(2) == 0
	for i, path := range paths {
		flights = append(flights, field.Fly(FlightSpec{
			ID: fmt.Sprint(i), Path: path, Began: after(3 * i), Seed: random.Uint64N(1e9), PictureHeight: wide, Misses: 0.1,
			GPSErrorM: 1.5, HeightErrorM: w.heightErrorM * random.NormFloat64(), Forgetful: forgetful, Revisits: true, Depths: depths,
		}))
	}
	return float64(current(t, Plan(field), flights...).Survey.Visible) / (0.9 * float64(field.Count(0, field.LengthM, side)))
}

// score returns the percentage of seeds within 5 %, and the median error in percent.
func (w twoBands) score(t tester, firstSeed, seeds uint64) (within, median float64) {
	var errors []float64
	for seed := range seeds {
		if errors = append(errors, 100*(w.fly(t, firstSeed+seed)-1)); math.Abs(errors[seed]) <= 5 {
			within += 100 / float64(seeds)
		}
	}
	slices.Sort(errors)
	return within, stat.Quantile(0.5, stat.Empirical, errors, nil)
}

func TestALowAndAHighPassCountAsAWholeOne(t *testing.T) {
	for _, w := range waysToFlyTwoBands() {
		if within, median := w.score(t, 0, 40); within < 89 || math.Abs(median) > 1.5 {
			t.Errorf("%s: %.0f %% are within 5 %%, with a median error of %+.1f %%", w.name, within, median)
		}
	}
}

// BenchmarkTwoBands gives the shares in docs/accuracy.md.
func BenchmarkTwoBands(b *testing.B) {
	for _, w := range waysToFlyTwoBands() {
		b.Run(w.name, func(b *testing.B) {
			within, median := w.score(b, 1000, 200)
			b.ReportMetric(within, "%within5")
			b.ReportMetric(median, "%medianError")
		})
	}
}

func TestRepeatsOfABandAddNothingWhateverTheirBarometersSay(t *testing.T) {
	for seed := range uint64(30) {
		layout, random := tall(seed), rand.New(rand.NewPCG(seed, 5))
		layout.FruitPerM, layout.Slope = []float64{5, 30, 80}[seed%3], 0.1*float64(seed%2)
		field, heightM := layout.Plant(), []float64{lowM, 2.2}[seed/2%2]
		plan, most := Plan(field), 0
		var flights []Recorded
		for i := range 5 {
			flights = append(flights, field.Fly(FlightSpec{
				ID: fmt.Sprint(i), Path: field.Band(left(2), -2, 32, heightM, 0), Began: after(3 * i), Seed: random.Uint64N(1e9),
				PictureHeight: wide, Misses: 0.15, GPSErrorM: 1, HeightErrorM: random.NormFloat64(), Depths: seed%5 > 1,
			}))
			must(t, plan.NameRow(fmt.Sprint(i), orchard.Naming{Row: "2", Side: "left"}))
			most = max(most, int(flights[i].Tallies[len(flights[i].Tallies)-1].Count))
		}
		if got := current(t, plan, flights...).Survey.Visible; got > most {
			t.Errorf("seed %d: five passes give %d, and the best alone %d", seed, got, most)
		}
	}
}

func TestOtherWaysOfFlyingBands(t *testing.T) {
	field, side := tall(1).Plant(), right(2)
	taller := tall(2)
	taller.TallerM = 2.3
	band := func(fromM, toM, heightM float64) sim.Path { return field.Band(side, fromM, toM, heightM, 0) }
	low, high := band(-2, 32, lowM), band(32, -2, highM)
	for name, c := range map[string]struct {
		field *Field
		paths []sim.Path
		// bare leaves out telemetry, and names the row.
		bare bool
	}{
		"each twice":                    {field, []sim.Path{low, high, low, high}, false},
		"climbing at the last tree":     {field, []sim.Path{joined(band(-2, 29.5, lowM), band(29.5, -2, highM))}, false},
		"half the row at a time":        {field, []sim.Path{joined(band(-2, 15, lowM), band(15, -2, highM)), joined(band(32, 14, highM), band(14, 32, lowM))}, false},
		"the high band in two flights":  {field, []sim.Path{low, band(-2, 18, highM), band(32, 12, highM)}, false},
		"with a pass between them":      {field, []sim.Path{low, high, band(-2, 32, 2.2)}, false},
		"three bands":                   {taller.Plant(), []sim.Path{joined(low, high, band(-2, 32, 4.1))}, false},
		"two flights without telemetry": {field, []sim.Path{low, high}, true},
		"one flight without telemetry":  {field, []sim.Path{joined(band(-0.5, 30.5, lowM), band(30.5, -0.5, highM))}, true},
	} {
		for _, forgetful := range []bool{false, true} {
			plan := Plan(c.field)
			var flights []Recorded
			for i, path := range c.paths {
				r := c.field.Fly(FlightSpec{
					ID: fmt.Sprint(i), Path: path, Began: after(3 * i), Seed: uint64(i), PictureHeight: wide,
					GPSErrorM: 0.7, HeightErrorM: 0.4 - 0.5*float64(i), Forgetful: forgetful, Revisits: true,
				})
				if flights = append(flights, r); c.bare {
					r.Telemetry.Fixes = nil
					must(t, plan.NameRow(r.Record.ID, orchard.Naming{Row: "2", Side: "right"}))
				}
			}
			f := current(t, plan, flights...)
			near(t, fmt.Sprint(name, ", forgetful ", forgetful), f.Survey.Visible, c.field.Count(0, 30, side), 0.03)
			near(t, name+": coverage", f.Survey.Coverage, 0.125, 0.01)
			if strings.Contains(notesOf(f), "runs out") {
				t.Errorf("%s: %q", name, f.Notes)
			}
		}
	}
}

func TestBandsThatShareNoFruitAddByTelemetry(t *testing.T) {
	layout := tall(3)
	layout.TallerM = 2.3
	field := layout.Plant()
	low := field.Fly(FlightSpec{ID: "low", Path: field.Band(left(2), -2, 32, lowM, 0), PictureHeight: wide})
	high := field.Fly(FlightSpec{ID: "high", Path: field.Band(left(2), 32, -2, 4.1, 0), PictureHeight: wide, Began: after(3), HeightErrorM: -0.3})
	f := current(t, Plan(field), low, high)
	if f.Survey.Visible != f.Flights[0].Count+f.Flights[1].Count || !strings.Contains(notesOf(f), "runs out") {
		t.Errorf("%d visible of %+v, with the notes %q", f.Survey.Visible, f.Flights, f.Notes)
	}
}

func TestANoteSaysWhereTheCanopyRunsOutOfThePicture(t *testing.T) {
	field := tall(4).Plant()
	fly := func(toM, heightM, pictureHeight float64) Recorded {
		return field.Fly(FlightSpec{ID: fmt.Sprint(heightM), Path: field.Band(left(2), -2, toM, heightM, 0), PictureHeight: pictureHeight})
	}
	for name, c := range map[string]struct {
		flights     []Recorded
		bottom, top string
	}{
		"low":               {[]Recorded{fly(32, lowM, wide)}, "", "30 m of row sides, first on row 2 left"},
		"high":              {[]Recorded{fly(32, highM, wide)}, "30 m", ""},
		"middle":            {[]Recorded{fly(32, 2.2, wide)}, "30 m", "30 m"},
		"whole":             {[]Recorded{fly(32, 2.2, 1)}, "", ""},
		"high only in part": {[]Recorded{fly(32, lowM, wide), fly(18.5, highM, wide)}, "", "10 m"},
	} {
		notes := notesOf(current(t, Plan(field), c.flights...))
		for edge, want := range map[string]string{"bottom": c.bottom, "top": c.top} {
			if strings.Contains(notes, "out of the "+edge+" of the picture on "+want) != (want != "") {
				t.Errorf("%s: want %q at the %s, got %q", name, want, edge, notes)
			}
		}
	}
}

// The yield, and each flight's used fruit, are those of the release whose tallies had no picture's height.
func TestTalliesWithoutAPicturesHeightKeepTheirFigures(t *testing.T) {
	field := tall(5).Plant()
	first, second := field.Mission(Sides(1, 2))
	var flights []Recorded
	for i, path := range []sim.Path{first, second, joined(field.Band(left(3), -2, 32, lowM, 0), field.Band(left(3), 32, -2, highM, 0)), field.Band(left(2), -2, 20, highM, 0)} {
		r := field.Fly(FlightSpec{ID: fmt.Sprint(i), Path: path, Began: after(5 * i), Seed: uint64(i), PictureHeight: wide, GPSErrorM: 1, Revisits: true})
		for _, tally := range r.Tallies {
			for _, pose := range tally.Path {
				pose.PictureHeight = 0
			}
		}
		flights = append(flights, r)
	}
	f := current(t, Plan(field), flights...)
	got := fmt.Sprint(f.Survey.Visible, f.Survey.Coverage, f.Survey.FruitLow, f.Survey.FruitHigh, len(f.Notes))
	for _, use := range f.Flights {
		got += fmt.Sprint("; ", use.Used, use.Repeated, use.Transit, use.Unplaced)
	}
	if want := "3242 0.625 2924 8521 1; 1706 428 694 0; 722 117 985 0; 445 257 0 0; 369 27 0 0"; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}
