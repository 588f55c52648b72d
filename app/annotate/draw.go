package annotate

import (
	"errors"
	"image"
	"image/color"
	"math"
	"strconv"

	"gocv.io/x/gocv"

	"bushel/internal/media/decode"
)

const font = gocv.FontHersheySimplex

// fit returns the frame's size, shrunk if need be to lie within the given bounds.
func fit(frame *decode.Frame, bounds image.Point) image.Point {
	width, height := frame.Size()
	return scaled(width, height, min(1, fitScale(width, height, bounds)))
}

func fitScale(width, height int, bounds image.Point) float64 {
	return min(float64(bounds.X)/float64(width), float64(bounds.Y)/float64(height))
}

func scaled(width, height int, scale float64) image.Point {
	return image.Pt(max(1, int(math.Round(float64(width)*scale))), max(1, int(math.Round(float64(height)*scale))))
}

// layer is one kind of fruit on a frame, and how many of that kind there have been so far.
type layer struct {
	marks []mark
	count int
}

// render returns the frame in RGB at the given size, with its marks and counts. A frame of another shape gets a
// black band at the right or the bottom. The caller closes the result.
func render(frame *decode.Frame, size image.Point, counted, windfalls layer) (gocv.Mat, error) {
	width, height := frame.Size()
	scale := fitScale(width, height, size)
	inner := scaled(width, height, scale)
	if band := size.Sub(inner); band.X <= 2 && band.Y <= 2 { // only the rounding to even sides
		inner = size
	}
	picture, err := frame.RGB(inner.X, inner.Y)
	if err != nil {
		return gocv.Mat{}, err
	}
	if inner != size {
		banded := gocv.NewMat()
		err = gocv.CopyMakeBorder(picture, &banded, 0, size.Y-inner.Y, 0, size.X-inner.X, gocv.BorderConstant|gocv.BorderIsolated, color.RGBA{})
		picture.Close()
		picture = banded
	}
	unit := max(0.6, float64(min(size.X, size.Y))/1080) // lines and text grow with the picture
	for _, m := range windfalls.marks {
		err = errors.Join(err, drawMark(&picture, m, scale, unit, rgb(255, 255, 255), windfallColour()))
	}
	for _, m := range counted.marks {
		err = errors.Join(err, drawMark(&picture, m, scale, unit, rgb(0, 0, 0), colourOf(m.fruit)))
	}
	if err = errors.Join(err, drawCounts(&picture, counted.count, windfalls.count, unit)); err != nil {
		picture.Close()
		return gocv.Mat{}, err
	}
	return picture, nil
}

func drawMark(picture *gocv.Mat, m mark, scale, unit float64, ink, colour color.RGBA) error {
	at := func(source float32) int { return int(math.Round(float64(source) * scale)) }
	box := image.Rect(at(m.left), at(m.top), at(m.left+m.width), at(m.top+m.height))
	if !box.Overlaps(image.Rect(0, 0, picture.Cols(), picture.Rows())) {
		return nil
	}
	return errors.Join(
		gocv.RectangleWithParams(picture, box, colour, thickness(2*unit), gocv.Line8, 0),
		drawLabel(picture, strconv.Itoa(int(m.fruit)), box.Min, 0.45*unit, ink, colour),
	)
}

func drawCounts(picture *gocv.Mat, count, windfalls int, unit float64) error {
	margin, white := int(16*unit), rgb(255, 255, 255)
	err := drawLabel(picture, "Count "+strconv.Itoa(count), image.Pt(margin, margin+int(54*unit)), 1.4*unit, white, rgb(0, 0, 0))
	if windfalls == 0 || err != nil {
		return err
	}
	return drawLabel(picture, "Windfalls "+strconv.Itoa(windfalls), image.Pt(margin, margin+int(98*unit)), unit, white, windfallColour())
}

// drawLabel writes text on a plate whose bottom left corner is given.
func drawLabel(picture *gocv.Mat, text string, corner image.Point, size float64, ink, plate color.RGBA) error {
	stroke, pad := thickness(2*size), thickness(6*size)
	extent := gocv.GetTextSize(text, font, size, stroke).Add(image.Pt(2*pad, 2*pad))
	corner = image.Pt(max(corner.X, 0), max(corner.Y, extent.Y))
	return errors.Join(
		gocv.RectangleWithParams(picture, image.Rect(corner.X, corner.Y-extent.Y, corner.X+extent.X, corner.Y), plate, -1, gocv.Line8, 0),
		gocv.PutTextWithParams(picture, text, corner.Add(image.Pt(pad, -pad)), font, size, ink, stroke, gocv.LineAA, false),
	)
}

func thickness(pixels float64) int { return max(1, int(math.Round(pixels))) }

// colourOf gives neighbouring identities different colours, all light and none of them leaf green or apple red.
func colourOf(fruit uint32) color.RGBA {
	palette := [...]color.RGBA{
		rgb(0, 229, 255), rgb(255, 234, 0), rgb(255, 128, 255), rgb(255, 255, 255), rgb(130, 177, 255), rgb(255, 171, 64), rgb(100, 255, 218),
	}
	return palette[int(fruit)%len(palette)]
}

// windfallColour is a violet, darker than any colour of counted fruit, and unlike grass and soil.
func windfallColour() color.RGBA { return rgb(112, 0, 255) }

// rgb swaps red and blue, since gocv draws as if every picture were BGR.
func rgb(r, g, b uint8) color.RGBA { return color.RGBA{R: b, G: g, B: r} }
