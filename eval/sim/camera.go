package sim

import (
	"math"

	"bushel/internal/geometry"
)

const (
	// usualFocalMM is the lens of most DJI drones.
	usualFocalMM = 24
	// filmMM is the picture's long side on the film for which focal lengths are given.
	filmMM = 36
)

// Pose is a camera's place and attitude. Yaw 0 looks along the rows and 90 to their right; pitch is positive upward.
type Pose struct {
	At                                    Vec
	YawDegrees, PitchDegrees, RollDegrees float64
}

func (p Pose) plus(q Pose, weight float64) Pose {
	return Pose{
		p.At.Plus(q.At.Times(weight)),
		p.YawDegrees + weight*q.YawDegrees, p.PitchDegrees + weight*q.PitchDegrees, p.RollDegrees + weight*q.RollDegrees,
	}
}

// Camera is a pinhole camera.
type Camera struct {
	Pose
	Width, Height int
	FocalPx       float64

	right, down, forward Vec
}

// NewCamera returns a camera whose pictures have the given size in pixels.
func NewCamera(pose Pose, focalMM float64, width, height int) *Camera {
	sinYaw, cosYaw := sinCos(pose.YawDegrees)
	sinPitch, cosPitch := sinCos(pose.PitchDegrees)
	sinRoll, cosRoll := sinCos(pose.RollDegrees)
	right, down := Vec{-sinYaw, cosYaw, 0}, Vec{cosYaw * sinPitch, sinYaw * sinPitch, -cosPitch}
	return &Camera{
		Pose: pose, Width: width, Height: height, FocalPx: focalMM / filmMM * float64(max(width, height)),
		right:   right.Times(cosRoll).Plus(down.Times(sinRoll)),
		down:    down.Times(cosRoll).Minus(right.Times(sinRoll)),
		forward: Vec{cosYaw * cosPitch, sinYaw * cosPitch, sinPitch},
	}
}

// Ray returns the way from the camera through a point of the picture, as far as a depth of one metre.
func (c *Camera) Ray(p geometry.Point) Vec {
	p = p.Minus(c.centre()).Times(1 / c.FocalPx)
	return c.forward.Plus(c.right.Times(p.X)).Plus(c.down.Times(p.Y))
}

// Project returns a place's pixel and its depth. The pixel means nothing unless the depth is positive.
func (c *Camera) Project(at Vec) (pixel geometry.Point, depthM float64) {
	v := c.locate(at)
	pixel, _ = c.project(v)
	return pixel, v.Z
}

func (c *Camera) centre() geometry.Point {
	return geometry.Point{X: float64(c.Width) / 2, Y: float64(c.Height) / 2}
}

// turn expresses a displacement as right, down and depth.
func (c *Camera) turn(v Vec) Vec { return Vec{v.Dot(c.right), v.Dot(c.down), v.Dot(c.forward)} }

// locate expresses a place as right, down and depth.
func (c *Camera) locate(at Vec) Vec { return c.turn(at.Minus(c.At)) }

// maySee says whether a sphere at a located place could reach into the picture.
func (c *Camera) maySee(v Vec, radiusM float64) bool {
	const slant = 1.3 // a sphere reaches further across the view's slanting sides
	half := c.centre().Times(v.Z / c.FocalPx)
	return v.Z > -radiusM && math.Abs(v.X) < half.X+slant*radiusM && math.Abs(v.Y) < half.Y+slant*radiusM
}

// project returns the pixel of a located place, and the pixels in a metre at its depth.
func (c *Camera) project(v Vec) (geometry.Point, float64) {
	zoom := c.FocalPx / v.Z
	return c.centre().Plus(geometry.Point{X: v.X, Y: v.Y}.Times(zoom)), zoom
}

// projectAxis returns a short displacement from a located place, in pixels.
func (c *Camera) projectAxis(v, axis Vec) geometry.Point {
	a := c.turn(axis)
	return geometry.Point{X: a.X*v.Z - v.X*a.Z, Y: a.Y*v.Z - v.Y*a.Z}.Times(c.FocalPx / (v.Z * v.Z))
}
