package inference

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"bushel/internal/onnx"
)

func TestEachPatchHoldsThePixelsAroundItsPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var p Input
		side := rapid.IntRange(1, 7)
		p.Resize(rapid.IntRange(1, 3).Draw(t, "count"), side.Draw(t, "height"), side.Draw(t, "width"))
		copy(p.pixels, rapid.SliceOfN(rapid.Byte(), len(p.pixels), len(p.pixels)).Draw(t, "pixels"))
		shape, patches := p.patches(bytes.Repeat([]byte{255}, 2000))
		height, width := int(shape[1]), int(shape[2])
		if height != (p.height+1)/2 || width != (p.width+1)/2 || len(patches) != p.count*height*width*onnx.PatchBytes {
			t.Fatalf("got %d bytes of %v", len(patches), shape)
		}
		for i := range p.count * height * width {
			for tap := range 9 {
				y, x, want := 2*(i/width%height)+tap/3-1, 2*(i%width)+tap%3-1, []byte{0, 0, 0}
				if y >= 0 && y < p.height && x >= 0 && x < p.width {
					want = p.pixels[3*((i/(width*height)*p.height+y)*p.width+x):][:3]
				}
				if got := patches[i*onnx.PatchBytes+3*tap:][:3]; !bytes.Equal(got, want) {
					t.Fatalf("patch %d has %v at %d, want %v", i, got, tap, want)
				}
			}
		}
	})
}
