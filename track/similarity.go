package track

import "math/cmplx"

// similarity is a shift, turn and zoom of the picture: z goes to z + Bend*z + Shift. The zero value changes nothing.
type similarity struct{ Shift, Bend complex128 }

func complexOf(p point) complex128 { return complex(p.X, p.Y) }
func pointOf(z complex128) point   { return point{X: real(z), Y: imag(z)} }

func (s similarity) apply(p point) point { return pointOf(complexOf(p)*(1+s.Bend) + s.Shift) }

// then returns s followed by t.
func (s similarity) then(t similarity) similarity {
	return similarity{s.Shift*(1+t.Bend) + t.Shift, (1+s.Bend)*(1+t.Bend) - 1}
}

func (s similarity) inverse() similarity {
	return similarity{-s.Shift / (1 + s.Bend), 1/(1+s.Bend) - 1}
}

func (s similarity) times(k float64) similarity {
	return similarity{s.Shift * complex(k, 0), s.Bend * complex(k, 0)}
}

func (s similarity) zoom() float64 { return cmplx.Abs(1 + s.Bend) }

// travel is roughly how far the picture's points move, in picture widths.
func (s similarity) travel() float64 { return cmplx.Abs(s.Shift) + cmplx.Abs(s.Bend)/2 }
