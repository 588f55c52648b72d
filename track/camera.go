package track

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// The terms of the picture's motion. The first eight move a plane under any turn and shift of the camera. The last
// three are the parallax of what lies off that plane: sideways, up and down, and away from the point flown towards.
const (
	shiftX = iota
	shiftY
	zoom
	roll
	stretch
	shear
	keystoneX
	keystoneY
	parallaxX
	parallaxY
	parallaxOut
	terms
)

// camera is a belief about how fruit moved between two pictures.
type camera struct {
	mean       [terms]float64
	covariance [terms][terms]float64
	// scatter is the variance that the terms leave unexplained: wind, lens distortion and relief not yet learnt.
	scatter float64
}

// pair is one fruit in two pictures.
type pair struct {
	from filter
	to   point
	// noise is the spread of to, and size the fruit's diameter there.
	noise spread
	size  float64
	// growth is that diameter over the one before.
	growth float64
}

// expect returns the belief that a rough motion gives, with the given deviation of its shift. It assumes that the
// camera moved rather than turned, and leaves room for the fruit to show otherwise. Circling is the parallax
// expected beyond that: a camera that circles a tree keeps it in place, so parallax can come without travel.
func expect(rough similarity, circling point, deviation, seconds float64) camera {
	var c camera
	c.mean[shiftX], c.mean[shiftY] = real(rough.Shift), imag(rough.Shift)
	c.mean[zoom], c.mean[roll] = real(rough.Bend), imag(rough.Bend)
	c.mean[parallaxX], c.mean[parallaxY], c.mean[parallaxOut] = c.mean[shiftX]+circling.X, c.mean[shiftY]+circling.Y, rough.zoom()-1
	travel := rough.travel() + circling.Length()
	bend, skew := 0.002+0.1*travel+deviation/3, 0.001+0.15*travel
	keystone := 0.001 + 0.5*travel
	parallax := 0.5*travel + 0.1*min(seconds, 1) + 1e-4
	for term, d := range [terms]float64{deviation, deviation, bend, bend, skew, skew, keystone, keystone, parallax, parallax, parallax / 2} {
		c.covariance[term][term] = d * d
	}
	return c
}

// basis returns what each term adds to the shift of a fruit.
func basis(at point, relief float64) [terms]point {
	// The squares would run away for fruit that is carried along beyond the picture's edge.
	in := point{X: min(max(at.X, -0.6), 0.6), Y: min(max(at.Y, -0.9), 0.9)}
	return [terms]point{
		{X: 1}, {Y: 1}, at, {X: -at.Y, Y: at.X}, {X: at.X, Y: -at.Y}, {X: at.Y, Y: at.X},
		in.Times(in.X), in.Times(in.Y), {X: relief}, {Y: relief}, at.Times(relief),
	}
}

func (c *camera) shift(f filter) (shift point) {
	for term, b := range basis(f.At, f.Relief) {
		shift = shift.Plus(b.Times(c.mean[term]))
	}
	return shift
}

func (c *camera) parallax(at point) point {
	return point{X: c.mean[parallaxX], Y: c.mean[parallaxY]}.Plus(at.Times(c.mean[parallaxOut]))
}

// plane returns the motion of the row's plane near the picture's centre.
func (c *camera) plane() similarity {
	return similarity{complex(c.mean[shiftX], c.mean[shiftY]), complex(c.mean[zoom], c.mean[roll])}
}

// growth returns how much a fruit's diameter grows.
func (c *camera) growth(f filter) float64 {
	keystone := 1.5 * (c.mean[keystoneX]*f.At.X + c.mean[keystoneY]*f.At.Y)
	return min(max(c.plane().zoom()+keystone+c.mean[parallaxOut]*f.Relief, 0.25), 4)
}

// carry predicts a fruit in the second picture. The doubt about the camera joins the fruit's own, so a fruit far
// from any that was matched gets a wide gate. The focal length is in picture widths.
func (c *camera) carry(f filter, sway, focal float64) filter {
	noise := spread{XX: c.scatter + sway, YY: c.scatter + sway}
	b := basis(f.At, f.Relief)
	for i, row := range &c.covariance {
		var mixed point
		for j, covariance := range &row {
			mixed = mixed.Plus(b[j].Times(covariance))
		}
		noise = noise.plus(outer(b[i], mixed))
	}
	parallax := c.parallax(f.At)
	// Relief changes as the viewpoint does, by about this much for each picture width of parallax.
	const reliefDrift = 0.05
	f = f.predict(c.shift(f), parallax, noise, square(reliefDrift)*parallax.Length())
	// A camera that circles a tree turns the plane with it; otherwise it would soon see the plane edge-on.
	f.Relief -= f.At.Dot(c.circling()) / square(focal)
	return f
}

// circling returns the parallax that comes without a shift, where that is most of it.
func (c *camera) circling() point {
	parallax, shift := c.parallax(point{}), pointOf(c.plane().Shift)
	if parallax.Length() < 2*shift.Length() {
		return point{}
	}
	return parallax.Minus(shift)
}

// travel returns how far the viewpoint has changed, in picture widths.
func (c *camera) travel() float64 { return c.plane().travel() + c.circling().Length()/2 }

// refine returns the belief after seeing pairs, some of which may be wrong: Bayesian least squares, reweighted.
func (c *camera) refine(pairs []pair) camera {
	const rounds, outlierChi2 = 3, 6
	fitted := *c
	for pass := 0; pass < rounds && len(pairs) > 0; pass++ {
		information, pull := mat.NewSymDense(terms, nil), mat.NewVecDense(terms, nil)
		upper, right := information.RawSymmetric().Data, pull.RawVector().Data
		for term := range terms {
			upper[term*terms+term], right[term] = 1/c.covariance[term][term], c.mean[term]/c.covariance[term][term]
		}
		for _, p := range pairs {
			miss, expected := fitted.miss(p)
			precision := expected.plus(spread{XX: fitted.scatter, YY: fitted.scatter}).inverse()
			if pass > 0 {
				precision = precision.times(1 / (1 + miss.Dot(precision.apply(miss))/outlierChi2))
			}
			b := basis(p.from.At, p.from.Relief)
			for i := range terms {
				weighted := precision.apply(b[i])
				right[i] += weighted.Dot(p.to.Minus(p.from.At))
				for j := i; j < terms; j++ {
					upper[i*terms+j] += weighted.Dot(b[j])
				}
			}
		}
		if !fitted.solve(information, pull) {
			return *c
		}
		fitted.scatter = fitted.unexplained(pairs)
	}
	return fitted
}

func (c *camera) solve(information *mat.SymDense, pull *mat.VecDense) bool {
	var factors mat.Cholesky
	var covariance mat.SymDense
	if !factors.Factorize(information) || factors.InverseTo(&covariance) != nil {
		return false
	}
	for i := range terms {
		c.mean[i] = 0
		for j := range terms {
			c.covariance[i][j] = covariance.At(i, j)
			c.mean[i] += c.covariance[i][j] * pull.AtVec(j)
		}
	}
	return true
}

// miss returns how far a pair is from the mean motion, and how far its own doubts would explain.
func (c *camera) miss(p pair) (point, spread) {
	moved := p.from.predict(c.shift(p.from), c.parallax(p.from.At), p.noise, 0)
	return p.to.Minus(moved.At), moved.AtSpread
}

// unexplained returns the variance to add so that half of the pairs lie within their median gate.
func (c *camera) unexplained(pairs []pair) float64 {
	const medianChi2 = 1.39
	excess := make([]float64, len(pairs))
	for i, p := range pairs {
		if miss, expected := c.miss(p); expected.mahalanobis(miss) > medianChi2 {
			excess[i] = miss.Dot(miss) * (1/medianChi2 - 1/expected.mahalanobis(miss))
		}
	}
	slices.Sort(excess)
	return excess[(len(excess)-1)/2]
}
