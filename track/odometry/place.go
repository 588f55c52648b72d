package odometry

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"bushel/internal/geometry"
)

// Place is where a fruit is, as seen from the newest camera.
type Place struct {
	// Depth is along the camera's axis, and Distance is level with the ground, if that is known. Both are divided by the
	// focal length, and keep their unit along a row whatever the fruit's size.
	Depth, Distance float64
	// Diameter is the usual fruit's, in their unit.
	Diameter float64
	// Deviation is theirs, as a share.
	Deviation float64
	// InPicture is where it lies in the picture, or beyond its edge.
	InPicture geometry.Point
	// Triangulated says that parallax placed it, and not only its size.
	Triangulated bool
	// Sharp says that it is known to within a fruit, by poses that corners support, and lately enough for them not to have drifted.
	Sharp bool
	// Height is above the ground, in diameters of the usual fruit. Its deviation is 0 if no ground is known.
	Height, HeightDeviation float64
}

// Place returns a landmark's. It is zero if it has not been observed, and has only a height if it is not ahead.
func (w *Window) Place(l *Landmark) Place {
	if l.InverseDepth == 0 {
		return Place{}
	}
	now := &w.newest().Pose
	at, unit := r3.Scale(1/l.InverseDepth, l.from(now, l.InverseDepth)), math.Exp(w.Stretch)/w.Focal
	p := Place{Depth: unit * at.Z, Distance: unit * at.Z, Diameter: unit, Deviation: l.Deviation / l.InverseDepth, Triangulated: l.triangulated()}
	p.InPicture, _ = project(at, w.Focal)
	p.Sharp = w.HasParallax && p.Deviation < l.InverseDepth && w.Holds(l)
	if g := w.Ground.Plane; w.Grounded() {
		p.Distance = unit * r3.Dot(at, r3.Unit(r3.Sub(r3.Vec{Z: 1}, r3.Scale(g.Up.Z, g.Up))))
		p.Height = g.height(at)
		p.HeightDeviation = math.Hypot(roughness/2, p.Deviation/l.InverseDepth*r3.Dot(g.Up, now.toCamera(l.Direction)))
	}
	if p.Depth <= 0 || p.Distance <= 0 {
		return Place{Height: p.Height, HeightDeviation: p.HeightDeviation}
	}
	return p
}

func (w *Window) Grounded() bool { return w.Ground.Believed && w.Ground.Left > 0 }

// Holds says that a landmark is in the window's world, and was observed lately enough for the poses not to have drifted.
func (w *Window) Holds(l *Landmark) bool {
	return l.InverseDepth > 0 && w.Kept-l.Latest < driftKeyframes
}

// Coincides says that two places are sharp, and too close for two fruit. Size is the fruit's in the picture.
func (p Place) Coincides(q Place, size float64) bool {
	return p.Sharp && q.Sharp && p.InPicture.Minus(q.InPicture).Length() < strayDiameters*size &&
		math.Abs(p.Depth-q.Depth) < p.Diameter+2*p.Depth*math.Hypot(p.Deviation, q.Deviation)
}

// Turning says that the camera has swung round over the last few keyframes, by more than a hand that holds it does.
func (w *Window) Turning() bool {
	const keyframes, radians = 3, 0.27
	return r3.Norm(r3.Sub(w.newest().Pose.Ahead, w.back(keyframes).Pose.Ahead)) > radians
}

// Turn returns the radians by which the camera has swung to the right since the last call, unless the window has only
// just begun.
func (w *Window) Turn() (radians float64, known bool) {
	if len(w.Keyframes) < 2 {
		return 0, false
	}
	ahead, told := w.back(1).Pose.toCamera(w.newest().Pose.Ahead), w.Swung
	w.Swung = math.Atan2(ahead.X, ahead.Z)
	return math.Remainder(w.Swung-told, 2*math.Pi), true
}
