package sizing

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"bushel/schemas"
)

// day counts from a usual picking day.
func day(n int) schemas.Day { return schemas.DayOf(time.Date(2026, 9, 25+n, 0, 0, 0, 0, time.UTC)) }

type failer interface {
	Helper()
	Errorf(string, ...any)
}

func near(t failer, what string, got, want, tolerance float64) {
	t.Helper()
	if !within(got, want-tolerance, want+tolerance) {
		t.Errorf("%s is %.4f, want %.4f within %g", what, got, want, tolerance)
	}
}

// sample is spread evenly over a normal distribution, whose standard deviation is 8 % of its mean.
func sample(on, n int, meanMM float64) Sample {
	s := Sample{Day: day(on)}
	for i := range n {
		s.DiametersMM = append(s.DiametersMM, distuv.Normal{Mu: meanMM, Sigma: 0.08 * meanMM}.Quantile((float64(i)+0.5)/float64(n)))
	}
	return s
}

// flown has a pass for each mean.
func flown(on int, scaleSigma float64, meansMM ...float64) Survey {
	s := Survey{Day: day(on)}
	for _, mean := range meansMM {
		p := Pass{Day: s.Day, Counts: make([]float32, 150), Fruit: 1000, ScaleSigma: scaleSigma}
		for _, mm := range sample(on, 400, mean).DiametersMM {
			p.Counts[int(mm)]++
		}
		s.Passes = append(s.Passes, p)
	}
	return s
}

func steady(on int, mm float64, samples ...Sample) Survey {
	s := flown(on, 0.01, mm, mm, mm, mm)
	s.Samples = samples
	return s
}

func of(picking schemas.Day, surveys ...Survey) Result {
	return Of(Evidence{Surveys: surveys, Picking: picking})
}

func spread(d Distribution) float64 {
	return math.Sqrt(d.meanOf(square)-square(d.Mean())) / d.Mean()
}

func TestNothingMeasuredGivesNothing(t *testing.T) {
	earlier := Survey{Day: day(-60), Passes: steady(-60, 50).Passes, Weights: []Weight{{day(-60), 10, 600}}}
	for _, r := range []Result{of(""), of(day(0), Survey{Day: day(-9)}), of("", earlier, Survey{Day: day(-9)})} {
		var c Crop
		if c.Add(r, 100, 1, 60); !reflect.DeepEqual(r, Result{}) || c.Packout() != nil || c.Measured().Classes() != nil {
			t.Errorf("got %+v", r)
		}
	}
}

func TestScaleErrorsDoNotWidenButRowsDo(t *testing.T) {
	means := []float64{62, 64, 67, 70, 70, 73, 76, 78}
	r := of("", flown(0, 0.08, means...))
	near(t, "mean", r.Measured.Mean(), 70, 0.1)
	near(t, "spread with doubtful scales", spread(r.Measured), 0.08, 0.003)
	near(t, "spread with sure scales", spread(of("", flown(0, 0.005, means...)).Measured), math.Hypot(0.08, 0.075), 0.003)
}

func TestPassesCountByTheirFruit(t *testing.T) {
	s := flown(0, 0.01, 60, 80)
	s.Passes[0].Fruit *= 3
	near(t, "mean", of("", s).Measured.Mean(), 65, 0.1)
}

func TestCalipersCorrectCamerasAsFarAsTheyAreSure(t *testing.T) {
	mean := func(samples ...Sample) float64 { return of("", steady(0, 73, samples...)).Measured.Mean() }
	near(t, "no sample", mean(), 73, 0.05)
	near(t, "3 fruit", mean(sample(0, 3, 70)), 72.2, 0.3)
	near(t, "200 fruit", mean(sample(0, 200, 70)), 70.2, 0.2)
	near(t, "two samples of 100", mean(sample(0, 100, 70), sample(0, 100, 70)), mean(sample(0, 200, 70)), 0.01)
	near(t, "cameras a fifth out", mean(sample(0, 100, 60)), 60, 0.3)
	near(t, "calipers alone", of("", Survey{Day: day(0), Samples: []Sample{sample(-3, 50, 66)}}).Measured.Mean(), 66, 0.01)
	near(t, "calipers and no survey", Of(Evidence{Samples: []Sample{sample(-3, 50, 66), sample(-30, 50, 60)}}).Measured.Mean(), 66, 0.01)
}

func TestGrowthBetweenSampleAndSurveyIsNoBias(t *testing.T) {
	// Fruit of 50 mm gains about 0.4 mm a day in July, which is January in the south.
	near(t, "north", of("", steady(-80, 50, sample(-86, 200, 47.5))).Measured.Mean(), 50, 0.3)
	south := Evidence{Surveys: []Survey{steady(102, 50, sample(96, 200, 47.5))}, Southern: true}
	near(t, "south", Of(south).Measured.Mean(), 50, 0.3)
	near(t, "small ripe fruit", of("", steady(15, 50, sample(9, 200, 49.5))).Measured.Mean(), 50, 0.1)
}

func TestCameraBiasCarriesOn(t *testing.T) {
	near(t, "mean", of("", steady(-40, 66, sample(-40, 200, 60)), steady(-5, 77)).Measured.Mean(), 70, 0.6)
}

func TestWeightsArePooled(t *testing.T) {
	weights := []Weight{{day(-2), 10, 1800}, {day(1), 30, 4200}}
	for _, s := range []Survey{{Day: day(0)}, steady(0, 80)} {
		s.Weights = weights
		r := of("", s)
		if r.MassG != 150 || !r.Weighed || (r.Measured == nil) != (s.Passes == nil) {
			t.Errorf("got %+v", r)
		}
		near(t, "mass a day later", of(day(2), s).MassG, 152, 2)
	}
}

func TestWeighedRelationCarriesOn(t *testing.T) {
	first := steady(-30, 65)
	first.Weights = []Weight{{day(-30), 200, 200 * 1.2 * of("", first).MassG}}
	r := of("", first, steady(0, 72))
	near(t, "mass over the default", r.MassG/of("", steady(0, 72)).MassG, 1.2, 0.01)
	near(t, "diameter", r.Measured.Mean(), 72, 0.05)
	if !r.Weighed {
		t.Error("not weighed")
	}
}

func TestPairsFitTheRelation(t *testing.T) {
	cube := func(mm float64) float64 { return 0.0004 * mm * mm * mm }
	s := sample(0, 300, 70)
	for _, mm := range s.DiametersMM {
		s.MassesG = append(s.MassesG, cube(mm))
	}
	r := of("", steady(0, 70, s))
	for _, mm := range []int{58, 70, 82} {
		near(t, "mass over the cube's", r.MassesG[mm]/cube(float64(mm)+0.5), 1, 0.005)
	}
}

func TestProjection(t *testing.T) {
	s := steady(-42, 67)
	r := of(day(0), s)
	near(t, "growth by the default curve", r.Picked.Mean()/r.Measured.Mean(), 1.11, 0.005)
	near(t, "slow fruit", of(day(0), steady(-90, 64), steady(-66, 66), s).Picked.Mean(), 68.5, 1)
	later := Of(Evidence{Surveys: []Survey{s}, Samples: []Sample{sample(-2, 200, 80)}, Picking: day(0)})
	near(t, "with late calipers", later.Picked.Mean(), 80, 0.6)
	near(t, "200 days ahead", of(day(158), s).Picked.Mean(), 76, 3)
	near(t, "large fruit 200 days ahead", of(day(158), steady(-42, 88)).Picked.Mean(), 88, 0.1)
	if unprojected := of("", s); !reflect.DeepEqual(of(day(-50), s), unprojected) || !reflect.DeepEqual(later.Measured, unprojected.Measured) {
		t.Error("a past picking day changed the figures, or a later one the measured sizes")
	}
}

func TestPackout(t *testing.T) {
	// All weigh about 181 g, which is 100 to a box.
	even := of("", Survey{Day: day(0), Samples: []Sample{{DiametersMM: []float64{72.5, 73.5}}}})
	var c Crop
	c.Add(even, 3000, 0.54, 73)
	c.Add(of("", Survey{Day: day(0), Samples: []Sample{{DiametersMM: []float64{50.5}}}}), 1000, 0.06, 73)
	c.Add(Result{}, 4000, 0.6, 73)
	p := c.Packout()
	want := map[string][2]float64{"70 to 75 mm": {0.75, 1.08}, "under 55 mm": {0.25, 0.12}, "100": {0.75, 1.08}, "smaller": {0.25, 0.12}}
	for _, g := range append(p.Grades, p.Counts...) {
		near(t, "share of "+g.Name, g.Share, want[g.Name][0], 1e-9)
		near(t, "tonnes of "+g.Name, g.Tonnes, want[g.Name][1], 1e-9)
	}
	near(t, "undersize", p.Undersize.Share, 0.625, 1e-9)
	near(t, "diameter", p.DiameterMM, 67.375, 1e-9)
	near(t, "measured", c.Measured().Mean(), 67.375, 1e-9)
}

func TestAnyEvidenceGivesSoundFigures(t *testing.T) {
	value := func(least, greatest float64) *rapid.Generator[float64] {
		usual := rapid.Float64Range(least, greatest)
		return rapid.OneOf(usual, usual, usual, rapid.SampledFrom([]float64{0, -1, 1e-300, 1e11, 1e300, math.Inf(1), math.NaN()}))
	}
	days := rapid.OneOf(rapid.Map(rapid.IntRange(-400, 400), day), rapid.Map(rapid.IntRange(-60, 0), day),
		rapid.SampledFrom([]schemas.Day{"", "soon", "0001-01-02", "9999-12-31"}))
	samples := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Sample {
		mm := rapid.SliceOfN(value(1, 220), 0, 6).Draw(t, "mm")
		return Sample{days.Draw(t, "day"), mm, rapid.SliceOfN(value(0, 6000), len(mm), len(mm)+1).Draw(t, "g")}
	}), 0, 3)
	passes := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Pass {
		counts := make([]float32, 260)
		for mm, n := range rapid.MapOfN(rapid.IntRange(0, 259), value(0, 500), 0, 4).Draw(t, "counts") {
			counts[mm] = float32(n)
		}
		return Pass{days.Draw(t, "day"), counts, value(0, 1e4).Draw(t, "fruit"), value(0, 1).Draw(t, "sigma")}
	}), 0, 4)
	weights := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Weight {
		return Weight{days.Draw(t, "day"), rapid.IntRange(-1, 200).Draw(t, "fruit"), value(0, 5e4).Draw(t, "g")}
	}), 0, 2)
	surveys := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Survey {
		return Survey{days.Draw(t, "day"), passes.Draw(t, "passes"), samples.Draw(t, "samples"), weights.Draw(t, "weights")}
	}), 0, 4)
	rapid.Check(t, func(t *rapid.T) {
		r := Of(Evidence{surveys.Draw(t, "surveys"), samples.Draw(t, "samples"), days.Draw(t, "picking"), rapid.Bool().Draw(t, "southern")})
		var c Crop
		tonnes := value(0, 1e3).Draw(t, "tonnes")
		c.Add(r, value(0, 1e6).Draw(t, "fruit"), tonnes, value(0, 300).Draw(t, "least"))
		p, classes := c.Packout(), c.Measured().Classes()
		if _, err := json.Marshal([]any{r, p, classes}); err != nil { // refuses NaN and infinities
			t.Fatal(err)
		}
		if (r.MassG > 0) != (r.OwnSigma > 0) || (p == nil) != (r.Picked == nil) || (classes == nil) != (r.Measured == nil) {
			t.Fatalf("got %+v, %+v", r, p)
		}
		if classes != nil {
			var sum float64
			for _, class := range classes {
				sum += class.Share
				near(t, "a class's offset", math.Mod(class.FromMM, 5), 0, 0)
			}
			near(t, "the classes' shares", sum, 1, 1e-9)
		}
		if p == nil {
			return
		}
		var massG float64
		for i, share := range r.Picked {
			massG += share * r.MassesG[i]
		}
		near(t, "the millimetres' mass over the mean", massG/r.MassG, 1, 1e-6)
		for _, grades := range [][]schemas.Grade{p.Grades, p.Counts} {
			var shares, sum float64
			for _, g := range grades {
				shares, sum = shares+g.Share, sum+g.Tonnes
			}
			near(t, "the grades' shares", shares, 1, 1e-9)
			near(t, "the grades' tonnes", sum, orLeast(tonnes, 0), 1e-6*(1+sum))
		}
	})
}

func BenchmarkOf300Passes(b *testing.B) {
	e := Evidence{Picking: day(0)}
	for _, on := range []int{-80, -50, -20} {
		s := steady(on, 80+float64(on)/3, sample(on-2, 100, 78+float64(on)/3))
		for len(s.Passes) < 100 {
			s.Passes = append(s.Passes, s.Passes[:4]...)
		}
		e.Surveys = append(e.Surveys, s)
	}
	for b.Loop() {
		var c Crop
		c.Add(Of(e), 1e5, 20, 65)
		c.Packout()
	}
}
