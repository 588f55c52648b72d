// Package kalman is each track's Kalman filter. Fruit stands still, so where DeepSort's state has a velocity, this one has
// an inverse depth, which stays true when the drone stops or turns back. The camera's motion does the predicting.
package kalman

import (
	"math"

	"bushel/internal/geometry"
)

type point = geometry.Point

// Covariance is that of a point in the picture.
type Covariance struct{ XX, XY, YY float64 }

// Isotropic returns the covariance with the same variance in every direction.
func Isotropic(variance float64) Covariance { return Covariance{XX: variance, YY: variance} }

// Outer returns the symmetric part of the outer product of two vectors.
func Outer(p, q point) Covariance { return Covariance{p.X * q.X, (p.X*q.Y + p.Y*q.X) / 2, p.Y * q.Y} }

// Plus returns the covariance of the sum of two independent errors.
func (c Covariance) Plus(d Covariance) Covariance {
	return Covariance{c.XX + d.XX, c.XY + d.XY, c.YY + d.YY}
}

// Times scales the variances.
func (c Covariance) Times(k float64) Covariance { return Covariance{c.XX * k, c.XY * k, c.YY * k} }

// Determinant is the square of the error ellipse's area, over pi squared.
func (c Covariance) Determinant() float64 { return c.XX*c.YY - c.XY*c.XY }

// Inverse returns the precision.
func (c Covariance) Inverse() Covariance {
	return Covariance{c.YY, -c.XY, c.XX}.Times(1 / c.Determinant())
}

func (c Covariance) Apply(p point) point {
	return point{X: c.XX*p.X + c.XY*p.Y, Y: c.XY*p.X + c.YY*p.Y}
}

// Deviation bounds the deviation in any direction.
func (c Covariance) Deviation() float64 { return math.Sqrt(c.XX + c.YY) }

// Mahalanobis returns an offset's squared length in deviations.
func (c Covariance) Mahalanobis(offset point) float64 { return offset.Dot(c.Inverse().Apply(offset)) }

// Filter is a belief about a fruit's place in the picture, and its inverse depth.
type Filter struct {
	At point
	// InverseDepth is relative to the row's plane: the share by which the fruit outruns that plane in the picture.
	InverseDepth float64

	Covariance           Covariance // of At
	InverseDepthVariance float64
	Cross                point // the covariance of At with InverseDepth
}

// Predict moves the place by shift. Parallax is the part of that shift that each unit of inverse depth adds.
func (f Filter) Predict(shift, parallax point, noise Covariance, inverseDepthNoise float64) Filter {
	f.At = f.At.Plus(shift)
	f.Covariance = f.Covariance.Plus(Outer(parallax, f.Cross).Times(2)).Plus(Outer(parallax, parallax).Times(f.InverseDepthVariance)).Plus(noise)
	f.Cross = f.Cross.Plus(parallax.Times(f.InverseDepthVariance))
	f.InverseDepthVariance += inverseDepthNoise
	return f
}

// Update takes a measurement of the place.
func (f Filter) Update(measured point, noise Covariance) Filter {
	p, precision := f.Covariance, f.Covariance.Plus(noise).Inverse()
	innovation, depthGain := precision.Apply(measured.Minus(f.At)), precision.Apply(f.Cross)
	f.At = f.At.Plus(p.Apply(innovation))
	f.InverseDepth += f.Cross.Dot(innovation)
	x, y := point{X: p.XX, Y: p.XY}, point{X: p.XY, Y: p.YY}
	f.Covariance = Covariance{p.XX - x.Dot(precision.Apply(x)), p.XY - x.Dot(precision.Apply(y)), p.YY - y.Dot(precision.Apply(y))}
	f.InverseDepthVariance -= f.Cross.Dot(depthGain)
	f.Cross = f.Cross.Minus(p.Apply(depthGain))
	return f
}
