package motion

import (
	"math/cmplx"

	"bushel/internal/geometry"
)

type point = geometry.Point

// Similarity is a shift, turn and zoom of the picture: z goes to z + Bend*z + Shift. The zero value changes nothing.
type Similarity struct{ Shift, Bend complex128 }

func complexOf(p point) complex128 { return complex(p.X, p.Y) }
func pointOf(z complex128) point   { return point{X: real(z), Y: imag(z)} }

// Apply moves a point.
func (s Similarity) Apply(p point) point { return pointOf(complexOf(p)*(1+s.Bend) + s.Shift) }

// Then returns s followed by t.
func (s Similarity) Then(t Similarity) Similarity {
	return Similarity{s.Shift*(1+t.Bend) + t.Shift, (1+s.Bend)*(1+t.Bend) - 1}
}

// Inverse returns the way back.
func (s Similarity) Inverse() Similarity {
	return Similarity{-s.Shift / (1 + s.Bend), 1/(1+s.Bend) - 1}
}

// Times returns a small motion repeated k times.
func (s Similarity) Times(k float64) Similarity {
	return Similarity{s.Shift * complex(k, 0), s.Bend * complex(k, 0)}
}

// Zoom is the factor by which lengths grow.
func (s Similarity) Zoom() float64 { return cmplx.Abs(1 + s.Bend) }

// Travel is roughly how far the picture's points move, in picture widths.
func (s Similarity) Travel() float64 { return cmplx.Abs(s.Shift) + cmplx.Abs(s.Bend)/2 }
