// Package corners finds FAST corners with ORB descriptors, from which the tracker estimates the camera's pose.
package corners

import (
	"image"

	"gocv.io/x/gocv"

	"bushel/internal/geometry"
	"bushel/internal/media/decode"
	"bushel/schemas"
)

const (
	// cornerSide is the long side of the picture that corners are found on. Larger places them better, and is slower.
	cornerSide = 640
	// Each cell of so many pixels gives one corner, so that dark soil gives as many as sunlit leaves. The picture's lower
	// half needs more, since that is where the ground is.
	upperCell, lowerCell = 26, 13
	// cornerContrast is FAST's threshold, in grey levels. It is just above the noise of compression.
	cornerContrast = 5
)

// Find returns corners all over a frame, apart from its fruit. They carry descriptors, and are not followed here,
// because the next frame may be in another detector's segment.
func Find(frame *decode.Frame, fruit []*schemas.Detection) ([]*schemas.Corner, error) {
	width, _ := frame.Size()
	size := frame.Fit(min(cornerSide, frame.LongSide()))
	grey, err := frame.Grey(size.X, size.Y)
	if err != nil {
		return nil, err
	}
	defer grey.Close()
	smooth := gocv.NewMat()
	defer smooth.Close()
	// The finest detail is not the same from another angle.
	if err := gocv.GaussianBlur(grey, &smooth, image.Pt(5, 5), 0, 0, gocv.BorderReflect101); err != nil {
		return nil, err
	}
	fast := gocv.NewFastFeatureDetectorWithParams(cornerContrast, true, gocv.FastFeatureDetectorType916)
	defer fast.Close()
	zoom := float64(width) / float64(size.X)
	inSource := func(k gocv.KeyPoint) geometry.Point { return geometry.Point{X: k.X + 0.5, Y: k.Y + 0.5}.Times(zoom) }
	points := strongestInCells(fast.Detect(smooth), size, covers(fruit, inSource))
	if len(points) == 0 {
		return nil, nil
	}
	const patch, border, unused = 31, 3, 2
	orb := gocv.NewORBWithParams(len(points), unused, 1, border, 0, 2, gocv.ORBScoreTypeFAST, patch, cornerContrast)
	defer orb.Close()
	everywhere := gocv.NewMat()
	defer everywhere.Close()
	points, descriptors := orb.Compute(grey, everywhere, points)
	defer descriptors.Close()
	bits, length := descriptors.ToBytes(), descriptors.Cols()
	corners := make([]*schemas.Corner, len(points))
	for i, k := range points {
		at := inSource(k)
		corners[i] = &schemas.Corner{X: float32(at.X), Y: float32(at.Y), Orb: bits[i*length:][:length]}
	}
	return corners, nil
}

// covers returns a test of whether a point lies on any of some fruit.
func covers(fruit []*schemas.Detection, inSource func(gocv.KeyPoint) geometry.Point) func(gocv.KeyPoint) bool {
	var largest float64
	for _, d := range fruit {
		largest = max(largest, geometry.Diameter(d.Box))
	}
	near := geometry.NewGrid(largest + 1)
	for i, d := range fruit {
		near.Add(geometry.Centre(d.Box), i)
	}
	return func(k gocv.KeyPoint) bool {
		at := inSource(k)
		for i := range near.Near(at, largest/2) {
			if geometry.Centre(fruit[i].Box).Minus(at).Length() < geometry.Diameter(fruit[i].Box)/2 {
				return true
			}
		}
		return false
	}
}

// strongestInCells keeps each cell's best point that is not excluded. It is upright, as the camera hardly rolls.
func strongestInCells(points []gocv.KeyPoint, size image.Point, excluded func(gocv.KeyPoint) bool) (kept []gocv.KeyPoint) {
	columns := size.X/lowerCell + 1
	cells := make([]gocv.KeyPoint, columns*(size.Y/lowerCell+1))
	for _, k := range points {
		x, y := int(k.X), int(k.Y)
		if y < size.Y/2/upperCell*upperCell {
			x, y = x-x%upperCell, y-y%upperCell
		}
		if cell := &cells[y/lowerCell*columns+x/lowerCell]; k.Response > cell.Response && !excluded(k) {
			*cell = gocv.KeyPoint{X: k.X, Y: k.Y, Size: k.Size, Response: k.Response}
		}
	}
	for _, k := range cells {
		if k.Response > 0 {
			kept = append(kept, k)
		}
	}
	return kept
}
