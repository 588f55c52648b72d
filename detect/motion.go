package detect

import (
	"cmp"
	"image"
	"math"
	"slices"

	"gocv.io/x/gocv"

	"bushel/internal/geometry"
	"bushel/internal/media/decode"
	"bushel/schemas"
)

const (
	// glanceSide is the long side of the picture that motion is measured on. The tracker refines it on the fruit.
	glanceSide = 240
	// landmarks is how many fruit, and how many corners, are followed.
	landmarks = 40
	// flowWindow is the side of the patch that is followed around each point.
	flowWindow = 11
	// leastAgreeing is the fewest points that make a motion believable.
	leastAgreeing = 8
	// agreePixels is how far parallax may carry a point from the common motion, in the glance's pixels.
	agreePixels = 2
)

// glance is a small grey copy of a frame, with the points to follow from it.
type glance struct {
	grey          gocv.Mat
	width, height int // of the source
	fruit         []gocv.Point2f
}

func glanceAt(frame *decode.Frame) (*glance, error) {
	width, height := frame.Size()
	size := fit(width, height, glanceSide)
	grey, err := frame.Grey(size.X, size.Y)
	if err != nil {
		return nil, err
	}
	g := &glance{grey: grey, width: width, height: height}
	// Optical flow takes brightness as constant, and cameras change their exposure.
	if err := gocv.EqualizeHist(grey, &g.grey); err != nil {
		g.close()
		return nil, err
	}
	return g, nil
}

func (g *glance) close() {
	if g != nil {
		g.grey.Close()
	}
}

// shrink returns the glance's pixels for each of the source's.
func (g *glance) shrink() float64 { return glanceSide / float64(max(g.width, g.height)) }

// follow adds the frame's best fruit to the points, so that the motion is the row's rather than the background's.
func (g *glance) follow(looked *schemas.Frame) {
	for _, d := range looked.Detections[:min(landmarks, len(looked.Detections))] {
		if d.Score >= looked.Threshold {
			at := geometry.Centre(d.Box).Times(g.shrink())
			g.fruit = append(g.fruit, gocv.Point2f{X: float32(at.X), Y: float32(at.Y)})
		}
	}
}

// motion is how the picture moved between two frames.
type motion struct {
	affine []float32 // as in schemas.Frame; nil if unknown
	// share is how far the faster points moved, as a share of the picture's side in that direction.
	share       float64
	featureless bool
	// parallax is how far fruit typically moved against the other fruit, as a share of the long side.
	parallax float64
	// shift is that move in the glance's pixels.
	shift geometry.Point
}

// measureMotion follows points from one glance to the next, starting from the shift expected.
func measureMotion(before, now *glance, expected geometry.Point) (motion, error) {
	if before == nil || before.grey.Rows() != now.grey.Rows() || before.grey.Cols() != now.grey.Cols() {
		return motion{}, nil
	}
	points, err := before.points()
	if err != nil || len(points) < leastAgreeing {
		return motion{featureless: true}, err
	}
	from, to, err := followPoints(before.grey, now.grey, points, expected)
	if err != nil || len(from) < max(leastAgreeing, len(points)/5) {
		return motion{}, err
	}
	moved := motion{affine: fitAffine(from, to, before.shrink(), now.shrink())}
	moved.shift, moved.share = fastShift(from, to, now.grey)
	moved.parallax = before.parallax(from, to)
	return moved, nil
}

func (g *glance) points() ([]gocv.Point2f, error) {
	corners := gocv.NewMat()
	defer corners.Close()
	if err := gocv.GoodFeaturesToTrack(g.grey, &corners, landmarks, 0.02, glanceSide/16); err != nil {
		return nil, err
	}
	return append(pointsOf(corners), g.fruit...), nil
}

// followPoints returns the points that optical flow takes to the next picture and back to where they were.
func followPoints(before, now gocv.Mat, points []gocv.Point2f, expected geometry.Point) (from, to []gocv.Point2f, err error) {
	there, err := flow(before, now, points, expected)
	if err != nil {
		return nil, nil, err
	}
	back, err := flow(now, before, there, expected.Times(-1))
	if err != nil {
		return nil, nil, err
	}
	for i, p := range points {
		if pointOf(back[i]).Minus(pointOf(p)).Length() < 1 {
			from, to = append(from, p), append(to, there[i])
		}
	}
	return from, to, nil
}

// flow moves points by pyramidal Lucas-Kanade. A point that it loses ends far outside the picture.
func flow(before, now gocv.Mat, points []gocv.Point2f, expected geometry.Point) ([]gocv.Point2f, error) {
	from, to, found, residual := matOf(points, geometry.Point{}), matOf(points, expected), gocv.NewMat(), gocv.NewMat()
	defer from.Close()
	defer to.Close()
	defer found.Close()
	defer residual.Close()
	const levels, useInitialFlow = 3, 4
	stop := gocv.NewTermCriteria(gocv.Count|gocv.EPS, 10, 0.03)
	if err := gocv.CalcOpticalFlowPyrLKWithParams(before, now, from, to, &found, &residual, image.Pt(flowWindow, flowWindow), levels, stop, useInitialFlow, 1e-4); err != nil {
		return nil, err
	}
	moved := pointsOf(to)
	for i := range moved {
		if found.GetUCharAt(i, 0) == 0 {
			moved[i] = gocv.Point2f{X: -10 * glanceSide}
		}
	}
	return moved, nil
}

func matOf(points []gocv.Point2f, shift geometry.Point) gocv.Mat {
	m := gocv.NewMatWithSize(len(points), 1, gocv.MatTypeCV32FC2)
	values, _ := m.DataPtrFloat32() // fails only for another type
	for i, p := range points {
		values[2*i], values[2*i+1] = p.X+float32(shift.X), p.Y+float32(shift.Y)
	}
	return m
}

func pointsOf(m gocv.Mat) []gocv.Point2f {
	points := make([]gocv.Point2f, m.Rows())
	for i := range points {
		points[i] = gocv.Point2f{X: m.GetFloatAt(i, 0), Y: m.GetFloatAt(i, 1)}
	}
	return points
}

// fitAffine returns the shift, turn and zoom that most points agree on, in source pixels, or nil.
func fitAffine(from, to []gocv.Point2f, shrinkBefore, shrinkNow float64) []float32 {
	a, b, agreeing := gocv.NewPoint2fVectorFromPoints(from), gocv.NewPoint2fVectorFromPoints(to), gocv.NewMat()
	defer a.Close()
	defer b.Close()
	defer agreeing.Close()
	fitted := gocv.EstimateAffinePartial2DWithParams(a, b, agreeing, int(gocv.HomographyMethodRANSAC), agreePixels, 200, 0.99, 5)
	defer fitted.Close()
	if fitted.Empty() || gocv.CountNonZero(agreeing) < leastAgreeing {
		return nil
	}
	var affine []float32
	for row := range 2 {
		for _, value := range []float64{fitted.GetDoubleAt(row, 0) * shrinkBefore, fitted.GetDoubleAt(row, 1) * shrinkBefore, fitted.GetDoubleAt(row, 2)} {
			affine = append(affine, float32(value/shrinkNow))
		}
	}
	return affine
}

// parallax compares each fruit's shift with its nearest neighbour's, which cancels the motion that they share.
func (g *glance) parallax(from, to []gocv.Point2f) float64 {
	var at, shifts []geometry.Point
	for i, p := range from {
		if slices.Contains(g.fruit, p) {
			at, shifts = append(at, pointOf(p)), append(shifts, pointOf(to[i]).Minus(pointOf(p)))
		}
	}
	if len(at) < leastAgreeing {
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
	return differences[len(differences)/2] / glanceSide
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
