package sim

import "math"

// Vec is a place or a displacement in metres: X along the rows from their start, Y to the right of row 1, and Z up.
type Vec struct{ X, Y, Z float64 }

func (v Vec) Plus(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

func (v Vec) Minus(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

func (v Vec) Times(k float64) Vec { return Vec{v.X * k, v.Y * k, v.Z * k} }

func (v Vec) Dot(w Vec) float64 { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }

func (v Vec) Length() float64 { return math.Sqrt(v.Dot(v)) }

func (v Vec) unit() Vec { return v.Times(1 / v.Length()) }

func (v Vec) cross(w Vec) Vec {
	return Vec{v.Y*w.Z - v.Z*w.Y, v.Z*w.X - v.X*w.Z, v.X*w.Y - v.Y*w.X}
}

func sinCos(degrees float64) (sin, cos float64) { return math.Sincos(degrees * math.Pi / 180) }
