package odometry

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"bushel/internal/geometry"
)

const (
	// sizeDeviation is how far a fruit's apparent size misleads about its distance, as a share: fruit differs, and leaves hide it.
	sizeDeviation = 0.3
	// Triangulated is the share of its distance to which parallax must have placed a landmark.
	Triangulated = 0.08
)

// Landmark is a point that the camera has observed. It lies along Direction from Origin, at one over InverseDepth, which
// stays well behaved for a point at the horizon, or without parallax. The zero value has not been observed.
type Landmark struct {
	Origin, Direction r3.Vec
	InverseDepth      float64
	Deviation         float64 // of InverseDepth
	// Prior is the inverse depth that it is expected to have before any parallax, times the focal length, and
	// PriorDeviation is a share of that.
	Prior, PriorDeviation float64
	// Resumed says that the prior is a place that earlier observations gave it, and not a guess.
	Resumed      bool
	Observations []observation
	// Latest is the window's Kept when it was last observed.
	Latest int
}

// observation is a landmark's place in a keyframe's picture, with its deviation.
type observation struct {
	Keyframe    uint32
	X, Y, Noise float32
}

func (o observation) at() geometry.Point { return geometry.Point{X: float64(o.X), Y: float64(o.Y)} }

// from returns the way from a camera to a point on the landmark's ray, in the camera's frame, times the inverse depth.
func (l *Landmark) from(p *pose, inverseDepth float64) r3.Vec {
	return p.toCamera(r3.Add(l.Direction, r3.Scale(inverseDepth, r3.Sub(l.Origin, p.At))))
}

func (l *Landmark) inverseDistance(p *pose) float64 {
	return l.InverseDepth / r3.Norm(l.from(p, l.InverseDepth))
}

func (l *Landmark) triangulated() bool { return l.Deviation < Triangulated*l.InverseDepth }

// last is the zero value if no observation is left in the window.
func (l *Landmark) last() observation {
	if len(l.Observations) == 0 {
		return observation{}
	}
	return l.Observations[len(l.Observations)-1]
}

// start puts the landmark on the ray of a first observation.
func (l *Landmark) start(k *keyframe, at geometry.Point, noise, focal, prior, deviation float64) {
	*l = Landmark{Origin: k.Pose.At, Direction: k.Pose.ray(at, focal), InverseDepth: prior, Deviation: deviation * prior, Prior: prior * focal, PriorDeviation: deviation}
	l.observe(k, at, noise)
}

func (l *Landmark) observe(k *keyframe, at geometry.Point, noise float64) {
	l.Observations = append(l.Observations, observation{k.Number, float32(at.X), float32(at.Y), float32(noise)})
}

func (l *Landmark) forget(keyframe uint32) {
	l.Observations = slices.DeleteFunc(l.Observations, func(o observation) bool { return o.Keyframe == keyframe })
}

// move takes a step across the ray and along it.
func (l *Landmark) move(step r3.Vec) {
	first, second := across(l.Direction)
	l.Direction = r3.Unit(r3.Add(l.Direction, r3.Add(r3.Scale(step.X, first), r3.Scale(step.Y, second))))
	l.InverseDepth = math.Max(l.InverseDepth+step.Z, l.Prior/1000)
}
