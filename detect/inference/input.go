package inference

import (
	"errors"
	"image"
	"slices"

	"gocv.io/x/gocv"

	"bushel/internal/onnx"
)

// padding is the grey that the detectors were trained to ignore.
const padding = 114

// Input is a network's input, as RGB bytes in memory that is reused from one run to the next.
type Input struct {
	count, height, width int
	pixels               []byte
}

// Resize makes room for so many pictures of a size, whose pixels are left undefined.
func (in *Input) Resize(count, height, width int) {
	size := count * height * width * 3
	*in = Input{count, height, width, slices.Grow(in.pixels[:0], size)[:size]}
}

// Shape returns what the model's own graph sees.
func (in *Input) Shape() []int64 {
	return []int64{int64(in.count), 3, int64(in.height), int64(in.width)}
}

// Put writes part of an RGB picture to the top left of one of these, and pads the rest.
func (in *Input) Put(place int, rgb gocv.Mat, part image.Rectangle) error {
	pixels, err := rgb.DataPtrUint8()
	if err != nil || rgb.Type() != gocv.MatTypeCV8UC3 {
		return errors.New("the picture is not continuous 8-bit RGB")
	}
	width := rgb.Cols()
	for y := range in.height {
		row := in.pixels[3*(place*in.height+y)*in.width:][:3*in.width]
		if y < part.Dy() {
			row = row[copy(row, pixels[3*((part.Min.Y+y)*width+part.Min.X):][:3*part.Dx()]):]
		}
		for i := range row {
			row[i] = padding
		}
	}
	return nil
}

// patches returns the shape and the bytes that onnx.TakeBytes describes, in the given memory if it is enough.
func (in *Input) patches(memory []byte) ([]int64, []byte) {
	const slack = 16 // lets a patch's row be moved as one word of that size, whose end the next one overwrites
	height, width, line := (in.height+1)/2, (in.width+1)/2, 3*in.width
	size := in.count * height * width * onnx.PatchBytes
	patches := slices.Grow(memory[:0], size+slack)[:size+slack]
	var rows [3][]byte // each after a pixel of zeros
	for i := range rows {
		rows[i] = make([]byte, 3+line+slack)
	}
	to := patches
	for picture := range slices.Chunk(in.pixels, in.height*line) {
		for y := 0; y < in.height; y += 2 {
			for i, row := range rows {
				if from := y + i - 1; from >= 0 && from < in.height {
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
	return []int64{int64(in.count), int64(height), int64(width), onnx.PatchBytes}, patches[:size]
}
