package film

import (
	"image"
	"math"
	"testing"

	"gocv.io/x/gocv"

	"bushel/eval/sim"
	"bushel/internal/geometry"
)

// overBareSlope flies past a row with its back to the trees, so that it sees only ground and sky.
func overBareSlope(layout sim.Layout, pitchDegrees float64) sim.Flight {
	layout.Rows, layout.Trees = 1, 1
	from := sim.Pose{At: sim.Vec{Y: 3, Z: 1.5}, YawDegrees: 90, PitchDegrees: pitchDegrees}
	to := from
	to.At.X = 2
	flight := sim.NewFlight(sim.NewOrchard(layout), sim.Start(from).To(to, 1))
	flight.FPS = 5
	return flight
}

func TestCornersOnTheGroundMatchWhereTheSlopePutsThem(t *testing.T) {
	flight := overBareSlope(sim.Layout{SlopeAlongDegrees: 10, SlopeAcrossDegrees: 5}, -20)
	orb, matcher, everywhere := gocv.NewORB(), gocv.NewBFMatcherWithParams(gocv.NormHamming, true), gocv.NewMat()
	defer orb.Close()
	defer matcher.Close()
	defer everywhere.Close()
	corners := func(frame int) ([]gocv.KeyPoint, gocv.Mat) {
		rgb, err := gocv.NewMatFromBytes(flight.Height, flight.Width, gocv.MatTypeCV8UC3, new(Painter).Paint(flight, frame))
		if err != nil {
			t.Fatal(err)
		}
		defer rgb.Close()
		return orb.DetectAndCompute(rgb, everywhere)
	}
	first, firstBits := corners(3)
	defer firstBits.Close()
	second, secondBits := corners(4)
	defer secondBits.Close()
	along, across := math.Tan(10*math.Pi/180), math.Tan(5*math.Pi/180)
	above := func(v sim.Vec) float64 { return v.Z - along*v.X - across*v.Y }
	from, to, right := flight.Camera(3), flight.Camera(4), 0
	matches := matcher.Match(firstBits, secondBits)
	for _, m := range matches {
		ray := from.Ray(geometry.Point{X: first[m.QueryIdx].X, Y: first[m.QueryIdx].Y})
		want, _ := to.Project(from.At.Minus(ray.Times(above(from.At) / above(ray))))
		if want.Minus(geometry.Point{X: second[m.TrainIdx].X, Y: second[m.TrainIdx].Y}).Length() < 3 {
			right++
		}
	}
	if right < 270 || right < len(matches)*85/100 {
		t.Fatalf("%d of %d matches are right", right, len(matches))
	}
}

func TestTheHorizonLeansWithTheSlope(t *testing.T) {
	flight := overBareSlope(sim.Layout{SlopeAlongDegrees: 10}, 0)
	rgb, camera := new(Painter).Paint(flight, 0), flight.Camera(0)
	// Far ground fades into haze, so look a degree or two above and below.
	const marginPx = 20
	for _, alongM := range []float64{-6e3, 0, 6e3} {
		horizon, _ := camera.Project(sim.Vec{X: alongM, Y: 1e4, Z: alongM * math.Tan(10*math.Pi/180)})
		for offset, wantSky := range map[int]bool{-marginPx: true, marginPx: false} {
			at := image.Pt(int(horizon.X), int(horizon.Y)+offset)
			if pixel := rgb[3*(at.Y*flight.Width+at.X):][:3]; (pixel[2] > pixel[1]) != wantSky {
				t.Errorf("%v is %v; want sky: %v", at, pixel, wantSky)
			}
		}
	}
}
