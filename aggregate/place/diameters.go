package place

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
	"gonum.org/v1/gonum/stat"

	"bushel/internal/orchard"
)

// scale is the mean diameter of a pass's fruit, and its relative standard deviation. It is zero if unknown.
type scale struct{ meanM, sigma float64 }

// scale compares the metres that telemetry gives with the fruit diameters that the camera strode. Nothing assumed enters it.
func (c candidate) scale(axis orchard.Course) scale {
	var flownM, heightsM, weights []float64
	var strode [3][]float64
	var sum r3.Vec
	var alongM, heightM, seconds, beforeM float64
	for i, s := range c.samples {
		atM, _, _ := axis.Locate(s.at)
		stride, before, stepM := s.strode(), c.samples[max(i-1, 0)], atM-beforeM
		if beforeM = atM; i == 0 || !s.located || !before.located || s.afterGap || s.fruitSize == 0 || math.IsNaN(r3.Norm(stride)) {
			continue
		}
		if swing := s.swing(before); !math.IsNaN(swing) {
			stride.X -= swing * s.level() * s.focal / float64(s.fruitSize)
		}
		if climbM := s.heightM - before.heightM; !math.IsNaN(climbM) {
			heightM += climbM
		}
		sum, alongM, seconds = r3.Add(sum, stride), alongM+stepM, seconds+math.Abs(float64(s.clockMS-before.clockMS))/1000
		// Hovers say nothing of the scale, so samples weigh by the way made.
		flownM, heightsM, weights = append(flownM, alongM), append(heightsM, heightM), append(weights, r3.Norm(stride))
		strode = [3][]float64{append(strode[0], sum.X), append(strode[1], sum.Y), append(strode[2], sum.Z)}
	}
	if len(flownM) < 3 {
		return scale{}
	}
	slope := func(x, y []float64) float64 {
		_, beta := stat.LinearRegression(x, y, weights, false)
		return beta
	}
	// Only the movement along the row counts. Sway across it would add to every stride's length.
	forward := r3.Unit(r3.Vec{X: slope(flownM, strode[0]), Y: slope(flownM, strode[1]), Z: slope(flownM, strode[2])})
	diameters, residualsM := make([]float64, len(flownM)), make([]float64, len(flownM))
	for i := range diameters {
		diameters[i] = r3.Dot(forward, r3.Vec{X: strode[0][i], Y: strode[1][i], Z: strode[2][i]})
	}
	levelM := slope(diameters, flownM)
	for i := range residualsM {
		residualsM[i] = flownM[i] - levelM*diameters[i]
	}
	errorM := math.Hypot(wanderRate*math.Sqrt(seconds), tiltPerResidual*stat.PopStdDev(residualsM, weights))
	spanM := levelM * (slices.Max(diameters) - slices.Min(diameters))
	// A scale that is less sure than the usual fruit's size is of no use.
	if meanM := math.Hypot(levelM, slope(diameters, heightsM)); spanM >= minPassM && errorM < fruitSigma*spanM && leastMeanM < meanM && meanM < largestMeanM {
		return scale{meanM, errorM / spanM}
	}
	return scale{}
}

func (p *Pass) diameterMM(one fruit) float64 {
	return 1000 * p.scale.meanM * diameterUnit * float64(one.diameter)
}

func (p *Pass) setScale(s scale) {
	p.scale = s
	halfStepMM, wellSeen := p.diameterMM(fruit{sizes: sizes{diameter: 1}})/2, 0.0
	for _, at := range p.hanging {
		if mm := p.diameterMM(p.run.hanging.visit(at.index)); mm > 0 {
			wellSeen++
			// Each is spread over its step, or some millimetres would hold more steps than others.
			from, to := mm-halfStepMM, mm+halfStepMM
			p.diameters = append(p.diameters, make([]float32, max(int(to)+1-len(p.diameters), 0))...)
			for i := math.Floor(from); i < to; i++ {
				p.diameters[int(i)] += float32((min(i+1, to) - max(i, from)) / (to - from))
			}
		}
	}
	if wellSeen == 0 || wellSeen < leastWellSeen*float64(len(p.hanging)) {
		p.scale, p.diameters = scale{}, nil
	}
}

// Diameters returns the well-seen fruit of each whole millimetre, which the caller must not change, and the relative
// standard deviation of the scale that they share. Without a scale there are none.
func (p *Pass) Diameters() (counts []float32, scaleSigma float64) {
	return p.diameters, p.scale.sigma
}
