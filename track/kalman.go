package track

import "math"

// spread is the covariance of a point.
type spread struct{ XX, XY, YY float64 }

// round returns the spread with the same deviation in every direction.
func round(deviation float64) spread { return spread{XX: square(deviation), YY: square(deviation)} }

// outer returns the symmetric part of the outer product of two vectors.
func outer(p, q point) spread { return spread{p.X * q.X, (p.X*q.Y + p.Y*q.X) / 2, p.Y * q.Y} }

func (s spread) plus(t spread) spread   { return spread{s.XX + t.XX, s.XY + t.XY, s.YY + t.YY} }
func (s spread) times(k float64) spread { return spread{s.XX * k, s.XY * k, s.YY * k} }
func (s spread) determinant() float64   { return s.XX*s.YY - s.XY*s.XY }
func (s spread) inverse() spread        { return spread{s.YY, -s.XY, s.XX}.times(1 / s.determinant()) }
func (s spread) apply(p point) point    { return point{X: s.XX*p.X + s.XY*p.Y, Y: s.XY*p.X + s.YY*p.Y} }

// deviation bounds the deviation in any direction.
func (s spread) deviation() float64 { return math.Sqrt(s.XX + s.YY) }

// mahalanobis returns an offset's squared length in deviations.
func (s spread) mahalanobis(offset point) float64 { return offset.Dot(s.inverse().apply(offset)) }

// filter is a Kalman filter on a fruit's place in the picture and its relief. Relief stands where DeepSort has a
// velocity: it is how much nearer than the row's plane the fruit is, as the share by which it outruns that plane.
// Unlike a velocity it stays true when the drone stops or turns back.
type filter struct {
	At     point
	Relief float64

	AtSpread       spread
	ReliefVariance float64
	Cross          point // the covariance of At with Relief
}

// predict moves the place by shift. Parallax is the part of that shift that each unit of relief adds.
func (f filter) predict(shift, parallax point, noise spread, reliefNoise float64) filter {
	f.At = f.At.Plus(shift)
	f.AtSpread = f.AtSpread.plus(outer(parallax, f.Cross).times(2)).plus(outer(parallax, parallax).times(f.ReliefVariance)).plus(noise)
	f.Cross = f.Cross.Plus(parallax.Times(f.ReliefVariance))
	f.ReliefVariance += reliefNoise
	return f
}

func (f filter) update(measured point, noise spread) filter {
	p, precision := f.AtSpread, f.AtSpread.plus(noise).inverse()
	pull, reliefGain := precision.apply(measured.Minus(f.At)), precision.apply(f.Cross)
	f.At = f.At.Plus(p.apply(pull))
	f.Relief += f.Cross.Dot(pull)
	x, y := point{X: p.XX, Y: p.XY}, point{X: p.XY, Y: p.YY}
	f.AtSpread = spread{p.XX - x.Dot(precision.apply(x)), p.XY - x.Dot(precision.apply(y)), p.YY - y.Dot(precision.apply(y))}
	f.ReliefVariance -= f.Cross.Dot(reliefGain)
	f.Cross = f.Cross.Minus(p.apply(reliefGain))
	return f
}
