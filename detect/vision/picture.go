package vision

import (
	"errors"
	"image"
	"slices"

	"gocv.io/x/gocv"

	"bushel/internal/onnx"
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

// patches returns the shape and the bytes that onnx.TakeBytes describes, in the given memory if it is enough.
func (p *pictures) patches(memory []byte) ([]int64, []byte) {
	const slack = 16 // lets a patch's row be moved as one word of that size, whose end the next one overwrites
	height, width, line := (p.height+1)/2, (p.width+1)/2, 3*p.width
	size := p.count * height * width * onnx.PatchBytes
	patches := slices.Grow(memory[:0], size+slack)[:size+slack]
	var rows [3][]byte // each after a pixel of zeros
	for i := range rows {
		rows[i] = make([]byte, 3+line+slack)
	}
	to := patches
	for picture := range slices.Chunk(p.pixels, p.height*line) {
		for y := 0; y < p.height; y += 2 {
			for i, row := range rows {
				if from := y + i - 1; from >= 0 && from < p.height {
					copy(row[3:], picture[from*line:][:line])
				} else {
					clear(row)
				}
			}
			above, middle, below := rows[0], rows[1], rows[2]
			for x := 0; x < line; x, to = x+6, to[onnx.PatchBytes:] {
				*(*[slack]byte)(to) = [slack]byte(above[x:])
				*(*[slack]byte)(to[9:]) = [slack]byte(middle[x:])
				*(*[slack]byte)(to[18:]) = [slack]byte(below[x:])
			}
		}
	}
	return []int64{int64(p.count), int64(height), int64(width), onnx.PatchBytes}, patches[:size]
}
