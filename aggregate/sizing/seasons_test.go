package sizing

import (
	"math"
	"math/rand/v2"
	"testing"
)

// world is a season of an orchard. Its errors are about as large as the model's, but follow other laws: even or
// heavy-tailed where the model's are normal, with skewed sizes, a mass that is no power law, and no Gompertz curve.
type world struct {
	*rand.Rand
	bias, density, growth float64
}

func (w world) even(sigma float64) float64 { return sigma * math.Sqrt(12) * (w.Float64() - 0.5) }

func (w world) laplace(sigma float64) float64 {
	return sigma / math.Sqrt2 * (w.ExpFloat64() - w.ExpFloat64())
}

func newWorld(seed uint64) world {
	w := world{Rand: rand.New(rand.NewPCG(seed, 14))}
	w.bias, w.density, w.growth = w.laplace(0.025), w.laplace(0.028), w.even(0.025)
	return w
}

type block struct {
	world
	finalMM, spread, bend float64
	law                   int
}

func (w world) block() block {
	w.bias, w.density, w.growth = w.bias+w.even(0.01), w.density+w.even(0.028), w.growth+w.even(0.025)
	return block{w, 75 + w.even(6.5), 0.09 + w.even(0.015), w.even(0.1), w.IntN(3)}
}

// meanMM is so many days before picking.
func (b block) meanMM(days int) float64 {
	weeks6, was := float64(days)/42, math.Exp(-0.1-b.growth)
	switch b.law {
	case 0: // the diameter's rise slows evenly
		return b.finalMM * (1 - (1-was)*weeks6*(0.8+0.2*weeks6))
	case 1: // mass rises in a straight line, after a start that is exponential
		loss := (1 - was*was*was) * weeks6
		return b.finalMM * math.Cbrt(math.Log1p(math.Exp(12*(1-loss)))/12)
	}
	const floor = 0.08 // logistic
	return b.finalMM * (1 + floor) / (1 + floor*math.Pow(((1+floor)/was-1)/floor, weeks6))
}

// fruit gives diameters with a long tail of small ones.
func (b block) fruit(meanMM float64) float64 {
	return meanMM * max(1+b.spread*(0.8*b.NormFloat64()-0.6*(b.ExpFloat64()-1)), 0.3)
}

// massG is a sphere's, of flesh that is lighter in large fruit.
func (b block) massG(mm float64) float64 {
	return math.Pi / 6000 * mm * mm * mm * 0.9 * (1 + b.density) * (1 - (0.19+b.bend)*(mm/70-1))
}

func (b block) trueG(days int) (g float64) {
	const n = 2000
	mm := b.meanMM(days)
	for range n {
		g += b.massG(b.fruit(mm)) / n
	}
	return g
}

func (b block) fly(days int) Survey {
	s, light, mm := Survey{Day: day(-days)}, b.laplace(0.01), b.meanMM(days)
	for range 2 + b.IntN(10) {
		p := Pass{Day: s.Day, Counts: make([]float32, 160), Fruit: 200 + 400*b.Float64(), ScaleSigma: 0.01 + 0.04*b.Float64()}
		seen := mm * (1 + b.even(0.02)) * (1 + b.bias + light + b.laplace(p.ScaleSigma))
		for range 60 {
			p.Counts[int(b.fruit(seen)*(1+b.even(0.03)))]++
		}
		s.Passes = append(s.Passes, p)
	}
	return s
}

// pick calipers and weighs fruit that a person chose.
func (b block) pick(days, n int) Sample {
	s, mm := Sample{Day: day(-days)}, b.meanMM(days)*(1+b.even(0.007))
	for range n {
		d := b.fruit(mm)
		s.DiametersMM, s.MassesG = append(s.DiametersMM, math.Round(d)), append(s.MassesG, b.massG(d)*(1+b.laplace(0.08)))
	}
	return s
}

func (b block) caliper(days int) Sample {
	s := b.pick(days, 10+b.IntN(110))
	s.MassesG = nil
	return s
}

func (b block) weigh(days int) []Weight {
	s := b.pick(days, 20+b.IntN(100))
	w := Weight{Day: s.Day, Fruit: len(s.MassesG)}
	for _, g := range s.MassesG {
		w.MassG += g
	}
	return []Weight{w}
}

// about gives a day within five of another.
func (b block) about(days int) int { return days - 5 + b.IntN(11) }

type practice struct {
	name string
	// evidence is of a last survey so many days before picking.
	evidence func(b block, days int) Evidence
}

func practices() []practice {
	one := func(s Survey) Evidence { return Evidence{Surveys: []Survey{s}} }
	calipered := func(b block, days int) Survey {
		s := b.fly(days)
		s.Samples = []Sample{b.caliper(b.about(days))}
		return s
	}
	weighed := func(b block, days int) Survey {
		s := b.fly(days)
		s.Weights = b.weigh(b.about(days))
		return s
	}
	return []practice{
		{"cameras", func(b block, days int) Evidence { return one(b.fly(days)) }},
		{"cameras and calipers", func(b block, days int) Evidence { return one(calipered(b, days)) }},
		{"cameras and a weight", func(b block, days int) Evidence { return one(weighed(b, days)) }},
		{"cameras and pairs", func(b block, days int) Evidence {
			s := b.fly(days)
			s.Samples = []Sample{b.pick(b.about(days), 50)}
			return one(s)
		}},
		{"a weight alone", func(b block, days int) Evidence { return one(Survey{Day: day(-days), Weights: b.weigh(days)}) }},
		{"calipers on three days", func(b block, days int) Evidence {
			return Evidence{Samples: []Sample{b.caliper(days + 28), b.caliper(days + 14), b.caliper(days)}}
		}},
		{"three surveys, the first calipered", func(b block, days int) Evidence {
			return Evidence{Surveys: []Survey{calipered(b, days+40), b.fly(days + 20), b.fly(days)}}
		}},
		{"two surveys, the first weighed", func(b block, days int) Evidence {
			return Evidence{Surveys: []Survey{weighed(b, days+30), b.fly(days)}}
		}},
	}
}

func checkCoverage(t *testing.T, name string, season func(w world) (miss, sigma float64)) {
	const seasons = 1000
	var held, squares, sum float64
	for seed := range uint64(seasons) {
		miss, sigma := season(newWorld(seed))
		if squares, sum = squares+miss*miss, sum+miss; math.Abs(miss) <= 1.96*sigma {
			held++
		}
	}
	t.Logf("%-50s held %.1f %%, bias %+.1f %%, root mean square %.1f %%", name, 100*held/seasons, 100*sum/seasons, 100*math.Sqrt(squares/seasons))
	near(t, name+": the share held", held/seasons, 0.95, 0.03)
}

func TestIntervalHoldsTheMass(t *testing.T) {
	for _, p := range practices() {
		checkCoverage(t, p.name+", as surveyed", func(w world) (float64, float64) {
			b, days := w.block(), 7+w.IntN(50)
			r := Of(p.evidence(b, days))
			return math.Log(r.MassG / b.trueG(days)), math.Hypot(r.OwnSigma, r.SharedSigma)
		})
		checkCoverage(t, p.name+", at picking", func(w world) (float64, float64) {
			b := w.block()
			e := p.evidence(b, 7+w.IntN(50))
			e.Picking = day(0)
			r := Of(e)
			return math.Log(r.MassG / b.trueG(0)), math.Hypot(r.OwnSigma, r.SharedSigma)
		})
	}
}

// The grower treats all blocks alike, so that the errors they share are the same ones.
func TestIntervalHoldsTheSumOfBlocks(t *testing.T) {
	all := practices()
	checkCoverage(t, "eight blocks, at picking", func(w world) (float64, float64) {
		var sum, truth, own, shared float64
		p := all[w.IntN(len(all))]
		for range 8 {
			b := w.block()
			e := p.evidence(b, 7+w.IntN(50))
			e.Picking = day(0)
			r := Of(e)
			sum, truth, own, shared = sum+r.MassG, truth+b.trueG(0), own+square(r.MassG*r.OwnSigma), shared+r.MassG*r.SharedSigma
		}
		return math.Log(sum / truth), math.Sqrt(own+square(shared)) / sum
	})
}
