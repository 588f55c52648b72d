package odometry

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"bushel/internal/geometry"
)

// pose is a camera's place and axes in the world. In a camera's own frame, X is right, Y down and Z ahead.
type pose struct {
	At                 r3.Vec
	Right, Down, Ahead r3.Vec
}

func firstPose() pose { return pose{Right: r3.Vec{X: 1}, Down: r3.Vec{Y: 1}, Ahead: r3.Vec{Z: 1}} }

// toCamera turns a direction from the world's frame into the camera's.
func (p *pose) toCamera(v r3.Vec) r3.Vec {
	return r3.Vec{X: r3.Dot(p.Right, v), Y: r3.Dot(p.Down, v), Z: r3.Dot(p.Ahead, v)}
}

func (p *pose) toWorld(v r3.Vec) r3.Vec {
	return r3.Add(r3.Add(r3.Scale(v.X, p.Right), r3.Scale(v.Y, p.Down)), r3.Scale(v.Z, p.Ahead))
}

// moved returns the pose after a turn, as a rotation vector, and a shift, both in its own frame.
func (p *pose) moved(turn, shift r3.Vec) pose {
	next := *p
	next.At = r3.Add(p.At, p.toWorld(shift))
	if angle := r3.Norm(turn); angle > 0 {
		rotation := r3.NewRotation(angle, p.toWorld(turn))
		next.Ahead = r3.Unit(rotation.Rotate(p.Ahead))
		next.Right = r3.Unit(r3.Cross(rotation.Rotate(p.Down), next.Ahead))
		next.Down = r3.Cross(next.Ahead, next.Right)
	}
	return next
}

// ray returns the unit direction, in the world, of a point of the picture.
func (p *pose) ray(at geometry.Point, focal float64) r3.Vec {
	return r3.Unit(p.toWorld(r3.Vec{X: at.X, Y: at.Y, Z: focal}))
}

// project returns where a direction in the camera's frame lies in the picture, if it is well ahead.
func project(v r3.Vec, focal float64) (at geometry.Point, ahead bool) {
	return geometry.Point{X: v.X, Y: v.Y}.Times(focal / v.Z), v.Z > math.Abs(v.X)/10+math.Abs(v.Y)/10
}

// across returns two unit vectors at right angles to a third, and to each other.
func across(v r3.Vec) (first, second r3.Vec) {
	other := r3.Vec{X: 1}
	if math.Abs(v.X) > math.Abs(v.Y) {
		other = r3.Vec{Y: 1}
	}
	first = r3.Unit(r3.Cross(v, other))
	return first, r3.Cross(v, first)
}
