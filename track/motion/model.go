// Package motion is camera motion compensation: how fruit moves between two pictures, as a plane and the parallax off it.
// RANSAC finds a rough similarity among matches, Expect makes a prior of it, and Refine fits the whole model.
package motion

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"bushel/internal/geometry"
	"bushel/track/kalman"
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

// Unknown is the deviation, in picture widths, of a shift about which nothing is known.
const Unknown = 0.5

// Model is a belief about how fruit moved between two pictures. The zero value is no motion.
type Model struct {
	mean       [terms]float64
	covariance [terms][terms]float64
	// scatter is the variance that the terms leave unexplained: wind, lens distortion and depth not yet learnt.
	scatter float64
}

// Match is one fruit in two pictures.
type Match struct {
	From  kalman.Filter
	To    point
	Noise kalman.Covariance // of To
	// Size is the fruit's diameter there, and Growth is that over the one before.
	Size, Growth float64
}

// Expect returns the belief that a rough motion gives, with the given deviation of its shift. It assumes that the
// camera moved rather than turned, and lets the fruit show otherwise. Circling is the parallax expected beyond
// that: a camera that circles a tree keeps it in place, so parallax can come without travel.
func Expect(rough Similarity, circling point, deviation, seconds float64) (m Model) {
	m.mean[shiftX], m.mean[shiftY] = real(rough.Shift), imag(rough.Shift)
	m.mean[zoom], m.mean[roll] = real(rough.Bend), imag(rough.Bend)
	m.mean[parallaxX], m.mean[parallaxY], m.mean[parallaxOut] = m.mean[shiftX]+circling.X, m.mean[shiftY]+circling.Y, rough.Zoom()-1
	travel := rough.Travel() + circling.Length()
	bend, skew := 0.002+0.1*travel+deviation/3, 0.001+0.15*travel
	keystone := 0.001 + 0.5*travel
	parallax := 0.5*travel + 0.1*min(seconds, 1) + 1e-4
	for term, d := range [terms]float64{deviation, deviation, bend, bend, skew, skew, keystone, keystone, parallax, parallax, parallax / 2} {
		m.covariance[term][term] = d * d
	}
	return m
}

// basis returns what each term adds to the shift of a fruit.
func basis(at point, inverseDepth float64) [terms]point {
	// The squares would run away for fruit that is carried along beyond the picture's edge.
	in := point{X: min(max(at.X, -0.6), 0.6), Y: min(max(at.Y, -0.9), 0.9)}
	return [terms]point{
		{X: 1}, {Y: 1}, at, {X: -at.Y, Y: at.X}, {X: at.X, Y: -at.Y}, {X: at.Y, Y: at.X},
		in.Times(in.X), in.Times(in.Y), {X: inverseDepth}, {Y: inverseDepth}, at.Times(inverseDepth),
	}
}

// Shift returns how far a fruit moves.
func (m *Model) Shift(f kalman.Filter) (shift point) {
	for term, b := range basis(f.At, f.InverseDepth) {
		shift = shift.Plus(b.Times(m.mean[term]))
	}
	return shift
}

func (m *Model) parallax(at point) point {
	return point{X: m.mean[parallaxX], Y: m.mean[parallaxY]}.Plus(at.Times(m.mean[parallaxOut]))
}

// Plane returns the motion of the row's plane near the picture's centre.
func (m *Model) Plane() Similarity {
	return Similarity{complex(m.mean[shiftX], m.mean[shiftY]), complex(m.mean[zoom], m.mean[roll])}
}

// Growth returns how much a fruit's diameter grows.
func (m *Model) Growth(f kalman.Filter) float64 {
	keystone := 1.5 * (m.mean[keystoneX]*f.At.X + m.mean[keystoneY]*f.At.Y)
	return min(max(m.Plane().Zoom()+keystone+m.mean[parallaxOut]*f.InverseDepth, 0.25), 4)
}

// Predict carries a fruit into the second picture, where it has swayed by a variance. The camera's uncertainty joins the
// fruit's own, so a fruit far from any that was matched gets a wide gate. The focal length is in picture widths.
func (m *Model) Predict(f kalman.Filter, sway, focal float64) kalman.Filter {
	noise, b := kalman.Isotropic(m.scatter+sway), basis(f.At, f.InverseDepth)
	for i, row := range &m.covariance {
		var mixed point
		for j, covariance := range &row {
			mixed = mixed.Plus(b[j].Times(covariance))
		}
		noise = noise.Plus(kalman.Outer(b[i], mixed))
	}
	parallax := m.parallax(f.At)
	// Inverse depth changes as the viewpoint does, by about this much for each picture width of parallax.
	const drift = 0.05
	f = f.Predict(m.Shift(f), parallax, noise, geometry.Square(drift)*parallax.Length())
	// A camera that circles a tree turns the plane with it; otherwise it would soon see the plane edge-on.
	f.InverseDepth -= f.At.Dot(m.Circling()) / geometry.Square(focal)
	return f
}

// Circling returns the parallax that comes without a shift, where that is most of it.
func (m *Model) Circling() point {
	parallax, shift := m.parallax(point{}), pointOf(m.Plane().Shift)
	if parallax.Length() < 2*shift.Length() {
		return point{}
	}
	return parallax.Minus(shift)
}

// Travel returns how far the viewpoint has changed, in picture widths.
func (m *Model) Travel() float64 { return m.Plane().Travel() + m.Circling().Length()/2 }

// Lost says that the shift is unknown.
func (m *Model) Lost() bool { return m.covariance[shiftX][shiftX] >= Unknown*Unknown }

// Refine returns the belief after seeing matches, some of which may be wrong: Bayesian least squares, reweighted.
func (m *Model) Refine(matches []Match) Model {
	const rounds, outlierChi2 = 3, 6
	fitted := *m
	for round := 0; round < rounds && len(matches) > 0; round++ {
		information, right := make([]float64, terms*terms), [terms]float64{}
		for term := range terms {
			information[term*terms+term], right[term] = 1/m.covariance[term][term], m.mean[term]/m.covariance[term][term]
		}
		for _, match := range matches {
			residual, expected := fitted.residual(match)
			precision := expected.Plus(kalman.Isotropic(fitted.scatter)).Inverse()
			if round > 0 {
				precision = precision.Times(1 / (1 + residual.Dot(precision.Apply(residual))/outlierChi2))
			}
			b := basis(match.From.At, match.From.InverseDepth)
			for i := range terms {
				weighted := precision.Apply(b[i])
				right[i] += weighted.Dot(match.To.Minus(match.From.At))
				for j := i; j < terms; j++ {
					information[i*terms+j] += weighted.Dot(b[j])
				}
			}
		}
		var factors mat.Cholesky
		var covariance mat.SymDense
		if !factors.Factorize(mat.NewSymDense(terms, information)) || factors.InverseTo(&covariance) != nil {
			return *m
		}
		fitted = Model{}
		for i := range terms {
			for j := range terms {
				fitted.covariance[i][j] = covariance.At(i, j)
				fitted.mean[i] += fitted.covariance[i][j] * right[j]
			}
		}
		fitted.scatter = fitted.unexplained(matches)
	}
	return fitted
}

// residual returns how far a match is from the mean motion, and how far its own uncertainty would explain.
func (m *Model) residual(match Match) (point, kalman.Covariance) {
	moved := match.From.Predict(m.Shift(match.From), m.parallax(match.From.At), match.Noise, 0)
	return match.To.Minus(moved.At), moved.Covariance
}

// unexplained returns the variance to add so that half of the matches lie within their median gate.
func (m *Model) unexplained(matches []Match) float64 {
	const medianChi2 = 1.39
	excess := make([]float64, len(matches))
	for i, match := range matches {
		if residual, expected := m.residual(match); expected.Mahalanobis(residual) > medianChi2 {
			excess[i] = residual.Dot(residual) * (1/medianChi2 - 1/expected.Mahalanobis(residual))
		}
	}
	slices.Sort(excess)
	return excess[(len(excess)-1)/2]
}
