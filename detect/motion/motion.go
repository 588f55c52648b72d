// Package motion measures how the camera moved between two frames, by sparse optical flow on their thumbnails.
package motion

import (
	"cmp"
	"math"
	"slices"

	"gocv.io/x/gocv"

	"bushel/internal/geometry"
)

const (
	// thumbnailSide is the long side of the picture that motion is measured on. The tracker refines it on the fruit.
	thumbnailSide = 240
	// maxFeatures is how many fruit, and how many corners, are followed.
	maxFeatures = 40
	// flowWindow is the side of the patch that is followed around each point.
	flowWindow = 11
	// fewestInliers is the fewest points that make a motion believable.
	fewestInliers = 8
	// ransacPixels is how far parallax may carry a point from the common motion, in the thumbnail's pixels.
	ransacPixels = 2
)

// Motion is how the picture moved between two frames.
type Motion struct {
	Affine []float32 // as in schemas.Frame; nil if unknown
	// Share is how far the faster points moved, as a share of the picture's side in that direction.
	Share       float64
	Featureless bool
	// Parallax is how far fruit typically moved against the other fruit, as a share of the long side.
	Parallax float64
	// Shift is the move of the faster points, in the thumbnail's pixels.
	Shift geometry.Point
}

// Measure follows points from one thumbnail to the next, starting from the shift expected.
func Measure(before, now *Thumbnail, expected geometry.Point) (Motion, error) {
	if before == nil || before.grey.Rows() != now.grey.Rows() || before.grey.Cols() != now.grey.Cols() {
		return Motion{}, nil
	}
	points, err := before.points()
	if err != nil || len(points) < fewestInliers {
		return Motion{Featureless: true}, err
	}
	from, to, err := followPoints(before.grey, now.grey, points, expected)
	if err != nil || len(from) < max(fewestInliers, len(points)/5) {
		return Motion{}, err
	}
	moved := Motion{Affine: fitAffine(from, to, before.scale, now.scale)}
	moved.Shift, moved.Share = fastShift(from, to, now.grey)
	moved.Parallax = before.parallax(from, to)
	return moved, nil
}

// fitAffine returns the shift, turn and zoom that RANSAC finds, in source pixels, or nil.
func fitAffine(from, to []gocv.Point2f, scaleBefore, scaleNow float64) []float32 {
	a, b, inliers := gocv.NewPoint2fVectorFromPoints(from), gocv.NewPoint2fVectorFromPoints(to), gocv.NewMat()
	defer a.Close()
	defer b.Close()
	defer inliers.Close()
	fitted := gocv.EstimateAffinePartial2DWithParams(a, b, inliers, int(gocv.HomographyMethodRANSAC), ransacPixels, 200, 0.99, 5)
	defer fitted.Close()
	if fitted.Empty() || gocv.CountNonZero(inliers) < fewestInliers {
		return nil
	}
	var affine []float32
	for row := range 2 {
		for _, value := range []float64{fitted.GetDoubleAt(row, 0) * scaleBefore, fitted.GetDoubleAt(row, 1) * scaleBefore, fitted.GetDoubleAt(row, 2)} {
			affine = append(affine, float32(value/scaleNow))
		}
	}
	return affine
}

// parallax compares each fruit's shift with its nearest neighbour's, which cancels the motion that they share.
func (t *Thumbnail) parallax(from, to []gocv.Point2f) float64 {
	var at, shifts []geometry.Point
	for i, p := range from {
		if slices.Contains(t.fruit, p) {
			at, shifts = append(at, pointOf(p)), append(shifts, pointOf(to[i]).Minus(pointOf(p)))
		}
	}
	if len(at) < fewestInliers {
		return 0
	}
	differences := make([]float64, len(at))
	for i := range at {
		nearest := math.Inf(1)
		for j := range at {
			// Closer points share the flow's window, and so move alike whatever their depth.
			if d := at[j].Minus(at[i]).Length(); d > flowWindow && d < nearest {
				nearest, differences[i] = d, shifts[j].Minus(shifts[i]).Length()
			}
		}
	}
	slices.Sort(differences)
	return differences[len(differences)/2] / thumbnailSide
}

func pointOf(p gocv.Point2f) geometry.Point { return geometry.Point{X: float64(p.X), Y: float64(p.Y)} }

// fastShift returns the shift at the upper quartile, because the nearest things move fastest and fruit is among
// them, and its length as a share of the picture's side in that direction.
func fastShift(from, to []gocv.Point2f, picture gocv.Mat) (geometry.Point, float64) {
	shifts := make([]geometry.Point, len(from))
	for i := range shifts {
		shifts[i] = pointOf(to[i]).Minus(pointOf(from[i]))
	}
	width, height := float64(picture.Cols()), float64(picture.Rows())
	share := func(p geometry.Point) float64 { return math.Hypot(p.X/width, p.Y/height) }
	slices.SortStableFunc(shifts, func(a, b geometry.Point) int { return cmp.Compare(share(a), share(b)) })
	fast := shifts[len(shifts)*3/4]
	return fast, share(fast)
}
