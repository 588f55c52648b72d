package vision

import (
	"errors"
	"image"
	"slices"

	"gocv.io/x/gocv"
)

// picture is a view of a Mat's RGB bytes.
type picture struct {
	pixels        []byte
	width, height int
}

func view(rgb gocv.Mat) (picture, error) {
	if rgb.Empty() || rgb.Type() != gocv.MatTypeCV8UC3 {
		return picture{}, errors.New("the picture is not 8-bit RGB")
	}
	pixels, err := rgb.DataPtrUint8()
	return picture{pixels, rgb.Cols(), rgb.Rows()}, err
}

// pictures is a network's input, as RGB bytes in memory that is reused from one run to the next.
type pictures struct {
	count, height, width int
	pixels               []byte
}

func (p *pictures) resize(count, height, width int) {
	size := count * height * width * 3
	*p = pictures{count, height, width, slices.Grow(p.pixels[:0], size)[:size]}
}

// shape returns what the model's own graph sees.
func (p *pictures) shape() []int64 {
	return []int64{int64(p.count), 3, int64(p.height), int64(p.width)}
}

// put writes part of a picture to the top left of one of these, and pads the rest.
func (p *pictures) put(place int, from picture, part image.Rectangle) {
	for y := range p.height {
		row := p.pixels[3*(place*p.height+y)*p.width:][:3*p.width]
		if y < part.Dy() {
			row = row[copy(row, from.pixels[3*((part.Min.Y+y)*from.width+part.Min.X):][:3*part.Dx()]):]
		}
		for i := range row {
			row[i] = padding
		}
	}
}

// widen returns the pixels at four bytes each, in the given memory if it is enough. The fourth byte means nothing.
func (p *pictures) widen(memory []byte) []byte {
	size := len(p.pixels) / 3 * 4
	wide := slices.Grow(memory[:0], size)[:size]
	from, to := p.pixels, wide
	for ; len(from) >= 4 && len(to) >= 4; from, to = from[3:], to[4:] {
		*(*[4]byte)(to) = [4]byte(from)
	}
	copy(to, from)
	return wide
}
