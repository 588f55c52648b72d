package verdict

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"bushel/schemas"
)

const (
	// wayDiameters of travel, about 2 m, outlast a sway or a jolt. Under leastWay, the camera is going nowhere.
	wayDiameters, leastWay = 30, 5
	// wideFocal, in picture widths, stands for the lens. A longer one makes travel ahead seem less than it is.
	wideFocal = 0.67
	// leastAhead is the share of the travel down the picture that must be ahead. A climb has none.
	leastAhead = 0.2
)

// way is the camera's latest travel along its own axes, in fruit diameters.
type way r3.Vec

// Stride adds to the camera's way.
func (j *Judge) Stride(s *schemas.Stride) {
	step := r3.Vec{X: float64(s.GetRight()), Y: float64(s.GetDown()), Z: wideFocal * float64(s.GetAhead())}
	j.Way = way(r3.Add(r3.Scale(math.Exp(-r3.Norm(step)/wayDiameters), r3.Vec(j.Way)), step))
}

// Lengthways says that the camera looks the way that it moves, or the opposite way, at any tilt.
func (w way) Lengthways() bool {
	return math.Hypot(w.Y, w.Z) > max(math.Abs(w.X), leastWay) && math.Abs(w.Z) > leastAhead*math.Abs(w.Y)
}
