// Package geometry holds points, boxes and neighbour search in the plane.
package geometry

import "math"

// Point is a position or a displacement.
type Point struct{ X, Y float64 }

func (p Point) Plus(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

func (p Point) Minus(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

func (p Point) Times(k float64) Point { return Point{p.X * k, p.Y * k} }

func (p Point) Dot(q Point) float64 { return p.X*q.X + p.Y*q.Y }

func (p Point) Length() float64 { return math.Sqrt(p.Dot(p)) }

func Square(x float64) float64 { return x * x }
