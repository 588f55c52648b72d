// Package caliper measures fruit against the camera's travel.
//
// A fruit's offset from the camera's axis, over its size in the picture, is that offset in its own diameters, whatever
// its depth and the lens. So the fruit in view tell how many mean diameters the camera has moved (stride.go), and each
// one's diameter is that travel over the number of its own that it crossed meanwhile. The camera's sway moves all fruit
// alike, and cancels. Only telemetry can then say how long a mean diameter is.
package caliper

import (
	"math"

	"bushel/internal/geometry"
	"bushel/schemas"
	"bushel/track/frame"
)

const (
	// The shipped detector's boxes are boxShare of a fruit's diameter, and boxPixels more, as its labels were.
	boxShare, boxPixels = 1.085, 0.9
	// It also draws them towards the usual size, which shrinks their differences by this factor.
	boxShrinkage = 1.15
	// Where the usual box is smaller than fewestPixels, blur sets its size.
	fewestPixels = 11.5
	// Leaves have cut a box short if the logarithm of its sides' ratio is beyond cutAspect, and what perspective adds
	// through a lens of usualFocal widths.
	cutAspect, usualFocal = 0.2, 0.9
	// Perspective draws a sphere out away from the axis, so a side counts less the further beyond axisWidths it is.
	axisWidths = 0.12
	// A fruit is well seen after fewestViews uncut boxes over leastWidths of the picture, if a steady crossing leaves
	// no more than mostUnexplained of their places' variance. None of these favours large fruit.
	fewestViews, leastWidths, mostUnexplained = 3, 0.15, 0.02
	// Beyond this factor from the mean, a track has passed from one fruit to another.
	mostRatio = 2.5
)

// view is a fruit's place and its own width and height on one frame, in picture widths.
type view struct {
	At            geometry.Point
	Width, Height float64
}

// Crossing is one fruit's way across the picture. The zero value has not begun.
type Crossing struct {
	// Last is zero unless the latest frame showed the fruit surely. Travel is the camera's since the first uncut box.
	Last   view
	Travel float64
	// Line is the fruit's offset in its own heights, against Travel.
	Line line
	// Shape sums its sides over its height, and ShapeWeight their weights.
	Shape, ShapeWeight float64
	Views              int
	Left, Right        float64
}

// Fruit is a track's crossing, and its detection on a frame, which is nil unless it is surely this fruit's.
type Fruit struct {
	*Crossing
	Detection *frame.Detection
}

// Follow adds a frame to the crossings, and returns the camera's stride from the frame before. If no fruit tells that,
// it returns nil and all crossings begin again. Size is the usual box's.
func Follow(now *frame.Frame, fruit []Fruit, size float64) *schemas.Stride {
	width, views := float64(now.Source.Width), make([]view, len(fruit))
	var pairs [][2]view
	for i, f := range fruit {
		if d := f.Detection; d != nil && d.Score >= 1 && !d.Clipped && min(d.Source.Box.Width, d.Source.Box.Height) > 2*boxPixels {
			side := func(pixels float32) float64 { return WithoutMargin(float64(pixels)/width, now) }
			if views[i] = (view{d.At, side(d.Source.Box.Width), side(d.Source.Box.Height)}); f.Last.Width > 0 {
				pairs = append(pairs, [2]view{f.Last, views[i]})
			}
		}
	}
	stride := strideOf(pairs)
	for i, f := range fruit {
		if stride == nil {
			*f.Crossing = Crossing{}
		} else if f.Views > 0 {
			f.Travel += float64(stride.Right)
		}
		if f.Last = views[i]; f.Last.Width > 0 && !f.Last.cut() && size*width >= fewestPixels {
			// A frame weighs as much as its viewpoint is new, but the first one's is not known.
			f.add(f.Last, min(math.Abs(float64(stride.GetRight())), 1)+0.01)
		}
	}
	return stride
}

// WithoutMargin returns the diameter of the fruit in a box of some size. Both are in picture widths.
func WithoutMargin(box float64, now *frame.Frame) float64 {
	return max(box-boxPixels/float64(now.Source.Width), box/2) / boxShare
}

func (v view) cut() bool {
	return math.Abs(math.Log(v.Width/v.Height)) > cutAspect+geometry.Square(v.At.X/usualFocal)/2
}

// size is the fruit's in the picture, whether or not leaves cut its box.
func (v view) size() float64 {
	if v.cut() {
		return max(v.Width, v.Height)
	}
	return math.Sqrt(v.Width * v.Height)
}

func (c *Crossing) add(v view, weight float64) {
	if c.Views++; c.Views == 1 {
		c.Left, c.Right = v.At.X, v.At.X
	}
	c.Left, c.Right = min(c.Left, v.At.X), max(c.Right, v.At.X)
	// A fruit's height does not stretch as it crosses the picture, and its width does.
	c.Line.add(c.Travel, v.At.X/v.Height, weight)
	near := func(offset float64) float64 { return weight * math.Exp(-geometry.Square(offset/axisWidths)/2) }
	c.Shape, c.ShapeWeight = c.Shape+near(v.At.X)*v.Width/v.Height+near(v.At.Y), c.ShapeWeight+near(v.At.X)+near(v.At.Y)
}

// Diameter returns the fruit's, as a share of the mean of those in view with it, or 0 unless it has been well seen.
func (c *Crossing) Diameter() float64 {
	if c.Views < fewestViews || c.Right-c.Left < leastWidths {
		return 0
	}
	slope, unexplained := c.Line.fit()
	if d := c.Shape / c.ShapeWeight / -slope; unexplained < mostUnexplained && 1/mostRatio < d && d < mostRatio {
		return 1 + boxShrinkage*(d-1)
	}
	return 0
}

// line is the sums of a weighted least-squares fit.
type line struct{ Weight, X, Y, XX, XY, YY float64 }

func (l *line) add(x, y, weight float64) {
	*l = line{l.Weight + weight, l.X + weight*x, l.Y + weight*y, l.XX + weight*x*x, l.XY + weight*x*y, l.YY + weight*y*y}
}

// fit returns the slope, and the share of the variance that it leaves.
func (l *line) fit() (slope, unexplained float64) {
	xx, xy, yy := l.XX-l.X*l.X/l.Weight, l.XY-l.X*l.Y/l.Weight, l.YY-l.Y*l.Y/l.Weight
	return xy / xx, 1 - xy*xy/(xx*yy)
}
