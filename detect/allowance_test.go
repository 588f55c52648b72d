package detect

import (
	"slices"
	"testing"

	"gocv.io/x/gocv"

	"bushel/schemas"
)

func TestFruitThatIsHarderToSeeNeedsLess(t *testing.T) {
	need := func(red, green float64, scale float32) float32 {
		picture := gocv.NewMatWithSizeFromScalar(gocv.NewScalar(red, green, 40, 0), 32, 32, gocv.MatTypeCV8UC3)
		defer picture.Close()
		fruit := slices.Repeat([]*schemas.Detection{{Box: &schemas.Box{Left: 8, Top: 8, Width: 16, Height: 16}, Score: 0.8}}, 3)
		share, err := allowance(finding{picture: picture, candidates: fruit}, &schemas.Frame{Threshold: 1, Scale: scale})
		if err != nil {
			t.Fatal(err)
		}
		return share
	}
	red, green, small := need(200, 60, 0.5), need(120, 150, 0.5), need(200, 60, 1)
	if red != ripeScore || green >= red || small >= red {
		t.Errorf("red needs %v, green %v and small red %v", red, green, small)
	}
}
