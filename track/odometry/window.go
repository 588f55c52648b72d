// Package odometry finds the camera's poses, the fruit's places and the ground, from video alone.
//
// It is monocular visual odometry over a sliding window of keyframes (window.go). Tracked fruit and matched corners
// (corners.go) are its landmarks (landmark.go). They locate each new frame (locate.go), and bundle adjustment then fits
// them, the poses and the focal length together (refine.go, adjust.go). The ground is a plane among the corners (ground.go).
//
// Lengths in a picture are in picture widths from its centre. Lengths in the world are in diameters of the usual fruit, so
// a fruit's apparent size gives it a first depth, and no start from two views is needed.
package odometry

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"bushel/internal/geometry"
)

const (
	// windowKeyframes spans about the time for which a fruit is in view. More cost time with their square.
	windowKeyframes = 10
	// driftKeyframes is how long the ground, or a fruit's place, holds without being seen again.
	driftKeyframes = 25
	// leastBaseline, as a share of the distance to the trees, is the move that earns a frame its place in the window.
	// A hover then does not push out the frames that have parallax.
	leastBaseline = 0.03
	// fewestViews confirm a corner. Any false match on the epipolar line fits two.
	fewestViews = 3
	// An unknown focal length is expected to be usualFocal long sides, to a factor whose logarithm is focalDeviation.
	// That is narrower than lenses are, because the errors in a window are not independent, and claim more than they know.
	usualFocal, focalDeviation = 0.9, 0.15
	// usualDistance, in fruit diameters, stands for the trees' until fruit is seen.
	usualDistance = 35
)

// Frame is what one picture shows.
type Frame struct {
	// Height is the picture's.
	Height float64
	// FocalMM is for 36 mm across the long side, or 0 if unknown.
	FocalMM float64
	Corners []Corner
	// Fruit is all that is tracked, seen on this frame or not.
	Fruit []Fruit

	// rankings keeps each feature's search among Corners, since a frame may be recognised again when it is added.
	rankings []ranking
}

func (f *Frame) longSide() float64 { return max(1, f.Height) }

// Fruit is a track's landmark, and its detection in a frame.
type Fruit struct {
	*Landmark
	At geometry.Point
	// Size is the diameter, or 0 if it was not detected. Noise is the deviation of At.
	Size, Noise float64
	// Sure says that it is likely a fruit, so that its size gives the scale.
	Sure bool
}

// Window is the latest keyframes and what they show. The zero value has seen nothing.
type Window struct {
	Keyframes []keyframe
	// Kept counts the keyframes that earned their place, which measures the camera's travel.
	Kept     int
	Features []feature
	Ground   ground
	// HasParallax says that enough corners have parallax for a ground in view to be found.
	HasParallax bool
	// Focal is the focal length as estimated.
	Focal float64
	// Calibrated says that the lens was given, or that the camera has turned enough to show it.
	Calibrated bool
	// Lens is what is known of the focal length beforehand.
	Lens lens
	// InverseDepth is the trees', roughly.
	InverseDepth float64
	// Stretch is the logarithm of how much the unit has grown as the fruit's size changed along the row.
	Stretch float64
	// SureFruit is how many sure fruit the last frame showed.
	SureFruit int
	// Swung is the turn from the keyframe before the newest that Turn has already told.
	Swung float64

	// points passes the triangulated corners from Add to Start.
	points []scenePoint
}

type keyframe struct {
	Number uint32
	Pose   pose
}

type lens struct{ Focal, Deviation float64 }

func (w *Window) newest() *keyframe { return w.back(0) }

// back returns the keyframe n before the newest, or else the oldest.
func (w *Window) back(n int) *keyframe { return &w.Keyframes[max(0, len(w.Keyframes)-1-n)] }

func (w *Window) indexOf(number uint32) int {
	index := len(w.Keyframes) - 1
	for w.Keyframes[index].Number != number {
		index--
	}
	return index
}

// Due says that a frame is worth adding, after so many picture widths of travel. Where only some frames have corners,
// those are; where none has, a few in each picture width.
func (w *Window) Due(corners int, travel float64) bool {
	return len(w.Keyframes) == 0 || corners > 0 || len(w.Features) == 0 && travel >= leastBaseline
}

// Cut forgets the poses and the landmarks, since the next frame may be anywhere.
func (w *Window) Cut(fruit []Fruit) {
	*w = Window{Focal: w.Focal, Calibrated: w.Calibrated, Stretch: w.Stretch}
	for _, f := range fruit {
		*f.Landmark = Landmark{}
	}
}

// Add takes the next frame, and updates its fruit's landmarks. It returns the places in frame.Fruit of the detections that
// cannot be the fruit that they were matched to, and has left those out.
func (w *Window) Add(frame *Frame) (mismatched []int) {
	w.advance(frame)
	now := w.newest()
	var known []*Landmark
	for _, f := range frame.Fruit {
		if f.Size > 0 && len(f.Observations) > 0 {
			f.observe(now, f.At, f.Noise)
			if f.Sure {
				known = append(known, f.Landmark)
			}
		}
	}
	w.locate(frame, known)
	unmatched := w.matchCorners(frame)
	w.refine(frame, len(known))
	if len(w.Keyframes) > 1 && !w.sound(frame) {
		w.Focal, w.Calibrated = w.Lens.Focal, false
		w.Cut(frame.Fruit)
		return w.Add(frame)
	}
	w.renewFeatures(frame, unmatched)
	mismatched = w.mismatches(frame)
	w.Ground.carry(&w.back(1).Pose, &now.Pose)
	w.points = w.scenePoints()
	w.findGround(w.points)
	w.Calibrated = w.Calibrated || frame.FocalMM > 0 || w.HasParallax && w.turns()
	return mismatched
}

// advance drops a keyframe if need be, and adds one where the camera would be if it had kept its speed.
func (w *Window) advance(frame *Frame) {
	const filmMM, exifDeviation = 36, 0.02
	w.Lens = lens{usualFocal * frame.longSide(), focalDeviation}
	if frame.FocalMM > 0 {
		w.Lens = lens{frame.FocalMM / filmMM * frame.longSide(), exifDeviation}
	}
	if w.Focal == 0 || frame.FocalMM > 0 && len(w.Keyframes) == 0 {
		w.Focal = w.Lens.Focal
	}
	n := len(w.Keyframes)
	if n == 0 {
		w.Keyframes, w.InverseDepth = []keyframe{{1, firstPose()}}, 1.0/usualDistance
		return
	}
	last, before := w.Keyframes[n-1], w.Keyframes[max(0, n-2)]
	next, moved := keyframe{last.Number + 1, last.Pose}, r3.Sub(last.Pose.At, before.Pose.At)
	if n > 1 && r3.Norm(moved)*w.InverseDepth < leastBaseline {
		w.Ground.carry(&last.Pose, &before.Pose)
		w.drop(n-1, frame)
	} else {
		next.Pose.At, w.Swung = r3.Add(next.Pose.At, moved), 0
		w.Kept, w.Ground.Left = w.Kept+1, max(w.Ground.Left-1, 0)
		if n == windowKeyframes {
			w.drop(0, frame)
		}
	}
	w.Keyframes = append(w.Keyframes, next)
}

func (w *Window) drop(index int, frame *Frame) {
	number := w.Keyframes[index].Number
	for i := range w.Features {
		w.Features[i].Landmark.forget(number)
	}
	for _, f := range frame.Fruit {
		// A hidden fruit keeps the place that all its observations gave it, which the last few alone would spoil.
		if index == 0 && f.Size == 0 && len(f.Observations) > 0 && f.Observations[0].Keyframe == number && f.triangulated() {
			f.Observations = nil
		}
		f.forget(number)
	}
	w.Keyframes = slices.Delete(w.Keyframes, index, index+1)
}

// Start follows Add. It gives new fruit the depth that its size suggests, and takes the trees' from the nearer corners
// or, without those, from the sure fruit.
func (w *Window) Start(fruit []Fruit) {
	now := w.newest()
	var depths []geometry.Weighted
	for _, f := range fruit {
		if f.Size == 0 {
			continue
		}
		if len(f.Observations) == 0 && f.triangulated() {
			f.start(now, f.At, f.Noise, w.Focal, f.inverseDistance(&now.Pose), f.Deviation/f.InverseDepth)
			f.Resumed = true
		} else if len(f.Observations) == 0 {
			f.start(now, f.At, f.Noise, w.Focal, f.Size/math.Hypot(w.Focal, f.At.Length()), sizeDeviation)
		}
		f.Latest = w.Kept
		if f.Sure {
			depths = append(depths, geometry.Weighted{Value: f.inverseDistance(&now.Pose), Weight: geometry.Square(f.Size)})
		}
	}
	if points := w.points; len(points) >= leastSupport {
		slices.SortFunc(points, func(a, b scenePoint) int { return cmp.Compare(r3.Norm2(a.at), r3.Norm2(b.at)) })
		w.InverseDepth = 1 / r3.Norm(points[len(points)/4].at)
	} else if len(depths) >= fewestFruit {
		w.InverseDepth = geometry.Median(depths)
	}
}
