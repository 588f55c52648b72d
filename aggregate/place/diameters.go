package place

import "math"

// diameter is a fruit's in picture widths, in logarithmic steps. It is 0 unless the fruit was well seen.
type diameter uint8

// The steps reach from a fruitlet seen from 8 m to a large apple through a long lens.
const leastDiameter, diameterStep = 0.002, 0.02

// largestMM is beyond any apple.
const largestMM = 150

func diameterOf(widths float32) diameter {
	if step := math.Round(math.Log(float64(widths)/leastDiameter) / diameterStep); step >= 1 && step <= math.MaxUint8 {
		return diameter(step)
	}
	return 0
}

// scale is the metres in a picture's width by telemetry alone, and its relative standard deviation; 0 if unknown.
type scale struct{ widthM, sigma float64 }

func (p *Pass) diameterMM(one fruit) float64 {
	if mm := 1000 * p.scale.widthM * leastDiameter * math.Exp(float64(one.diameter)*diameterStep); one.diameter > 0 && mm < largestMM {
		return mm
	}
	return 0
}

func (p *Pass) setScale(s scale) {
	p.scale = s
	for _, at := range p.hanging {
		if mm := p.diameterMM(p.run.hanging.visit(at.index)); mm > 0 {
			// Each is spread over its step, or some millimetres would hold two steps and others none.
			from, to := mm*(1-diameterStep/2), mm*(1+diameterStep/2)
			p.diameters = append(p.diameters, make([]float32, max(int(to)+1-len(p.diameters), 0))...)
			for i := math.Floor(from); i < to; i++ {
				p.diameters[int(i)] += float32((min(i+1, to) - max(i, from)) / (to - from))
			}
		}
	}
}

// Diameters returns the well-seen fruit of each whole millimetre, which the caller must not change, and the relative
// standard deviation of the scale that they share. Without a scale there are none.
func (p *Pass) Diameters() (counts []float32, scaleSigma float64) {
	if p.diameters == nil {
		return nil, 0
	}
	return p.diameters, p.scale.sigma
}
