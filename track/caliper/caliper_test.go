package caliper_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"bushel/schemas"
	"bushel/track/caliper"
	"bushel/track/frame"
)

// scene is spheres of 50 to 90 mm, from 2 to 2.8 m beside a lane of 12 m, through a 24 mm lens.
type scene struct {
	// yaw turns the camera towards where it flies, and sway is how far it swings about that.
	yaw, sway float64
	// hidden is the share of the fruit of which a leaf always hides a third or more.
	hidden float64
	// pixels is the picture's width.
	pixels float64
}

const focal, lengthM, stepM = 24.0 / 36, 12.0, 0.2

// fly returns each well-seen fruit's diameter over its true one, by the scale that the strides give.
func (s scene) fly() (ratios []float64, fruit int) {
	random := rand.New(rand.NewPCG(1, 2))
	type sphere struct{ x, y, z, diameterM, shown float64 }
	spheres := make([]sphere, 400)
	for i := range spheres {
		spheres[i] = sphere{lengthM * random.Float64(), 1.6*random.Float64() - 0.8, 2 + 0.8*random.Float64(), 0.05 + 0.04*random.Float64(), 1}
		if random.Float64() < s.hidden {
			spheres[i].shown = 0.4 + 0.25*random.Float64()
		}
	}
	crossings := make([]caliper.Crossing, len(spheres))
	var right, ahead, flownM float64
	for atM := 0.0; atM < lengthM; atM += stepM {
		source := &schemas.Frame{Width: uint32(s.pixels), Height: uint32(s.pixels * 9 / 16), Threshold: 0.2}
		sin, cos := math.Sincos(s.yaw + s.sway*math.Sin(math.Pi*atM))
		of := map[*schemas.Detection]int{}
		for i, b := range spheres {
			depthM := (b.x-atM)*sin + b.z*cos
			x, y := ((b.x-atM)*cos-b.z*sin)/depthM, b.y/depthM
			// A sphere is drawn out away from the axis. Its box is as the detector's: loose, and too like the usual one.
			side := func(offset, shown float64) float64 {
				return 1.085*shown*s.pixels*focal*(0.07+(b.diameterM-0.07)/1.15)/depthM*math.Hypot(1, offset) + 0.9
			}
			width, height := side(x, [2]float64{b.shown, 1}[i%2]), side(y, [2]float64{1, b.shown}[i%2])
			left, top := s.pixels*(0.5+focal*x)-width/2, s.pixels*(9.0/32+focal*y)-height/2
			if width = min(left+width, s.pixels) - max(left, 0); depthM > 0.5 && depthM < 5 && width > 0 {
				d := &schemas.Detection{Score: 0.6, Box: &schemas.Box{Left: float32(max(left, 0)), Top: float32(top), Width: float32(width), Height: float32(height)}}
				source.Detections, of[d] = append(source.Detections, d), i
			}
		}
		now, tracked := frame.New(source), make([]caliper.Fruit, len(spheres))
		for i := range tracked {
			tracked[i].Crossing = &crossings[i]
		}
		for i, d := range now.Detections {
			tracked[of[d.Source]].Detection = &now.Detections[i]
		}
		if stride := caliper.Follow(now, tracked, focal*0.07/2.2); stride != nil {
			right, ahead, flownM = right+float64(stride.Right), ahead+focal*float64(stride.Ahead), flownM+stepM
		}
	}
	for i, b := range spheres {
		if diameter := crossings[i].Diameter(); diameter > 0 {
			ratios = append(ratios, diameter*flownM/math.Hypot(right, ahead)/b.diameterM)
		}
	}
	return ratios, len(spheres)
}

func TestDiametersHoldAtAnyDepthAndAngleAndBehindLeaves(t *testing.T) {
	for _, s := range []scene{{pixels: 1920}, {pixels: 640}, {pixels: 1920, yaw: 0.5}, {pixels: 1920, sway: 0.05}, {pixels: 1920, hidden: 0.5}} {
		ratios, fruit := s.fly()
		mean, deviation := stat.MeanStdDev(ratios, nil)
		if share := float64(len(ratios)) / float64(fruit) / (1 - s.hidden); !(math.Abs(mean-1) < 0.02 && deviation < 0.025) || share < 0.7 || share > 1.1 {
			t.Errorf("%+v: %d of %d fruit measure %.3f ± %.3f of their diameters", s, len(ratios), fruit, mean, deviation)
		}
	}
}

func TestFruitOfAFewPixelsIsNotMeasured(t *testing.T) {
	if ratios, _ := (scene{pixels: 400}).fly(); len(ratios) > 0 {
		t.Errorf("%d fruit of 8 pixels were measured", len(ratios))
	}
}
