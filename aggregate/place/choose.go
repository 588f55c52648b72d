package place

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/orchard"
)

// step is a choice for one pass, and the best choices before it.
type step struct {
	before *step
	pass   *Pass
	flight int
	// option is nil for a pass that shows no row on the map.
	option *option
	cost   float64
	// errorM is the GPS error along heading at clockMS, and variance how well it is known.
	errorM, variance float64
	heading          r2.Vec
	clockMS          int64
}

// Choose gives a row to each pass of flights that one drone made in turn, and returns each flight's placed passes.
//
// An error of 2 m would put a lone pass on the wrong row, but it changes slowly, and pilots fly rows in order. So this
// finds the likeliest sequence of rows by Viterbi's method, with a Kalman filter of the error on each path.
func Choose(flights []*PlacedFlight, g *orchard.Ground) [][]PlacedPass {
	paths := []*step{{variance: gpsSigmaM * gpsSigmaM}}
	for i, flight := range flights {
		for _, p := range flight.Passes {
			var options []*option
			for o := range p.options {
				options = append(options, &p.options[o])
			}
			if !p.Named {
				options = append(options, nil)
			}
			next := make([]*step, len(options))
			for o, option := range options {
				for _, before := range paths {
					if s := before.then(p, i, option, g); next[o] == nil || s.cost < next[o].cost {
						next[o] = &s
					}
				}
			}
			paths = next
		}
	}
	best := paths[0]
	for _, s := range paths {
		if s.cost < best.cost {
			best = s
		}
	}
	placed := make([][]PlacedPass, len(flights))
	for s := best; s.pass != nil; s = s.before {
		placed[s.flight] = append([]PlacedPass{newPlacedPass(s.pass, s.option, g)}, placed[s.flight]...)
	}
	return placed
}

func (s *step) then(p *Pass, flight int, o *option, g *orchard.Ground) step {
	next := *s
	next.before, next.pass, next.flight, next.option = s, p, flight, o
	switch {
	case p.Named:
	case p.abreast && s.option != nil:
		next.cost += s.abreastCost(p, o)
	case o == nil && p.fruitPerM() < bareFruitPerM:
		next.cost += bareNoRowCost
	case o == nil:
		next.cost += noRowCost
	default:
		next.observe(o.residualM)
		next.cost += next.habitCost(g)
	}
	return next
}

// abreastCost is that of a choice for a pass beside this step's. GPS errs alike for both, so the one decides the other.
func (s *step) abreastCost(p *Pass, o *option) float64 {
	residualM := s.option.residualM * r2.Dot(s.pass.heading, p.heading)
	fits := func(o option) bool { return math.Abs(o.residualM-residualM) < o.spacingM/3 }
	bare := p.fruitPerM() < max(bareFruitPerM, strayShare*s.pass.fruitPerM())
	switch {
	case o == nil && slices.ContainsFunc(p.options, fits), o != nil && !fits(*o):
		return math.Inf(1)
	case o == nil && !bare:
		return noRowCost
	case o != nil && bare:
		return bareNoRowCost
	}
	return 0
}

// observe updates the GPS error with the pass's residual, and adds the residual's surprise to the cost.
func (s *step) observe(residualM float64) {
	const lasting, own = gpsSigmaM * gpsSigmaM, passSigmaM * passSigmaM
	middleMS := (s.pass.startClockMS + s.pass.endClockMS) / 2
	kept := r2.Dot(s.heading, s.pass.heading) * math.Exp(-math.Abs(float64(middleMS-s.clockMS))/gpsMemoryMS)
	surprise := func(errorM, variance, chance float64) float64 {
		return (residualM-errorM)*(residualM-errorM)/(2*(variance+own)) + math.Log((variance+own)/(lasting+own))/2 - math.Log(chance)
	}
	errorM, variance := kept*s.errorM, kept*kept*s.variance+(1-kept*kept)*lasting
	cost := surprise(errorM, variance, 1-gpsJump)
	if jumped := surprise(0, lasting, gpsJump); jumped < cost {
		errorM, variance, cost = 0, lasting, jumped
	}
	gain := variance / (variance + own)
	s.errorM, s.variance, s.heading, s.clockMS, s.cost = errorM+gain*(residualM-errorM), (1-gain)*variance, s.pass.heading, middleMS, s.cost+cost
}

// habitCost is how unlike a pilot the choice is.
func (s *step) habitCost(g *orchard.Ground) (cost float64) {
	o, p := s.option, s.pass
	if before := s.before.option; p.sameLane && before != nil && s.before.flight == s.flight && before.sign == o.sign {
		if before.row == o.row {
			return 0
		}
		return noRowCost
	}
	later := func(other *step, now, later float64) float64 {
		if other.flight == s.flight {
			return now
		}
		return later
	}
	for other, n := s.before, 0; other != nil && n < historyPasses; other, n = other.before, n+1 {
		if other.option != nil && other.option.row == o.row && other.option.sign == o.sign {
			low, high := o.span(p)
			theirLow, theirHigh := other.option.span(other.pass)
			if overlapM := min(high, theirHigh) - max(low, theirLow); overlapM > max(high-low, theirHigh-theirLow)/2 {
				if cost = later(other, repeatCost, laterRepeatCost); other.pass.stacksWith(p) {
					cost = stackCost
				}
				break
			}
		}
	}
	last := s.before
	if last.option == nil {
		return cost
	}
	row, lastRow := g.Rows[o.row], g.Rows[last.option.row]
	stoppedM := last.option.along(last.pass.endM)
	stopped, _ := lastRow.At(stoppedM)
	alongM, apartM, _ := row.Locate(stopped)
	if math.Abs(apartM) > 1.5*o.spacingM {
		cost += later(last, skipCost, laterSkipCost)
	}
	midRow := stoppedM > endSlackM && stoppedM < lastRow.LengthM()-endSlackM
	onward := (p.endM-p.startM)*(last.pass.endM-last.pass.startM)*o.scale*last.option.scale > 0
	if midRow && onward && r2.Dot(p.heading, last.pass.heading) > 0 && math.Abs(o.along(p.startM)-alongM) < resumeM && o.row != last.option.row {
		cost += strayCost
	}
	return cost
}

func (o *option) along(placeM float64) float64 { return o.offsetM + o.scale*placeM }

func (o *option) span(p *Pass) (lowM, highM float64) {
	return min(o.along(p.lowM), o.along(p.highM)), max(o.along(p.lowM), o.along(p.highM))
}
