package motion

import (
	"image"

	"gocv.io/x/gocv"

	"bushel/internal/geometry"
)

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
			moved[i] = gocv.Point2f{X: -10 * thumbnailSide}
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
