package vision

import (
	"errors"
	"image"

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

// planes writes part of the picture to the top left of a [1,3,H,W] tensor, from 0 to 1, and pads the rest.
func (p picture) planes(part image.Rectangle, into tensor) {
	height, width := int(into.shape[2]), int(into.shape[3])
	for y := range height {
		red := into.values[y*width:][:width]
		green := into.values[(height+y)*width:][:width]
		blue := into.values[(2*height+y)*width:][:width]
		x := 0
		if y < part.Dy() {
			row := p.pixels[3*((part.Min.Y+y)*p.width+part.Min.X):][:3*part.Dx()]
			for ; len(row) >= 3 && x < width; x, row = x+1, row[3:] {
				red[x], green[x], blue[x] = float32(row[0])*(1.0/255), float32(row[1])*(1.0/255), float32(row[2])*(1.0/255)
			}
		}
		for ; x < width; x++ {
			red[x], green[x], blue[x] = padding, padding, padding
		}
	}
}
