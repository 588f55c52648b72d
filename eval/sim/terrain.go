package sim

// Terrain is the ground: a plane through the start of row 1. Its zero value is level.
type Terrain struct {
	// The rise for each metre of X, and of Y.
	along, across float64
}

func (l Layout) terrain() Terrain {
	tan := func(degrees float64) float64 {
		sin, cos := sinCos(degrees)
		return sin / cos
	}
	return Terrain{tan(l.SlopeAlongDegrees), tan(l.SlopeAcrossDegrees)}
}

// HeightM is the Z of the ground straight beneath a place.
func (t Terrain) HeightM(at Vec) float64 { return t.along*at.X + t.across*at.Y }

// ClearanceM is how far a place is above the ground, measured vertically.
func (t Terrain) ClearanceM(at Vec) float64 { return at.Z - t.HeightM(at) }

// Normal is the unit vector that stands square on the ground.
func (t Terrain) Normal() Vec { return Vec{-t.along, -t.across, 1}.unit() }

// lift turns a place whose Z is a height above the ground into a true one.
func (t Terrain) lift(at Vec) Vec { return Vec{at.X, at.Y, at.Z + t.HeightM(at)} }
