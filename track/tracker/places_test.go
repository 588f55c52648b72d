package tracker

import (
	"math"
	"slices"
	"testing"

	"bushel/eval/sim"
	"bushel/schemas"
)

// reported returns the last word on each of a scenario's fruit, and its poses.
func (s scenario) reported() (fruit map[uint32]*schemas.Fruit, path []*schemas.Pose) {
	tracker, fruit := New(nil), map[uint32]*schemas.Fruit{}
	for _, d := range s.segments() {
		_, tally := tracker.Advance(d)
		for _, one := range tally.Changed {
			fruit[one.Id] = one
		}
		path = append(path, tally.Path...)
	}
	return fruit, path
}

func TestFromAboveTheRowBehindIsReportedButNotCounted(t *testing.T) {
	for _, c := range []struct{ heightM, focalMM float64 }{{15, 70}, {7, 36}} {
		flight := planned(t, sim.Layout{Seed: 3, Rows: 2, Trees: 8, WindfallsPerTree: 10}, sim.Vantage{Row: 2, HeightM: c.heightM}, "above")
		flight.FocalMM, flight.FPS, flight.PitchDegrees, flight.Width, flight.Height = c.focalMM, 4, 3, 3840, 2160
		fruit, path := detected(flight).reported()
		var counted, behind, fallen []float64
		for _, one := range fruit {
			depthM := 0.074 * c.focalMM / 36 / float64(one.MeanSize)
			switch {
			case one.Behind && !one.Counted:
				behind = append(behind, depthM)
			case one.Counted:
				counted = append(counted, depthM)
			case one.Windfall:
				fallen = append(fallen, depthM)
			}
		}
		if len(counted) < 100 || len(behind) < 80 || len(fallen) < 20 {
			t.Fatalf("%+v: %d counted, %d behind and %d windfalls", c, len(counted), len(behind), len(fallen))
		}
		median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
		// These boxes have no margin, which makes all fruit seem a tenth further.
		nearM := (c.heightM - 1.6) * math.Sqrt2
		if near, far := median(counted)/nearM, median(behind)/(nearM+sim.RowSpacingM*math.Cos(42*math.Pi/180)); math.Abs(near-1.1) > 0.07 || math.Abs(far/near-1) > 0.04 {
			t.Errorf("%+v: the rows are at %.2f and %.2f of their depths", c, near, far)
		}
		if horizon := float64(path[len(path)*2/3].GetHorizon()); math.Abs(math.Atan(horizon*36/c.focalMM)*180/math.Pi-42) > 3 {
			t.Errorf("%+v: the horizon is %.2f widths up", c, horizon)
		}
	}
}

func TestFruitThatIsPassedLengthwaysIsPlacedWhenItIsNearest(t *testing.T) {
	fruit, _ := fly(t, sim.Layout{Seed: 3, Rows: 2, Trees: 6}, "forward").reported()
	var counted, near int
	for _, one := range fruit {
		if one.Counted {
			if counted++; math.Abs(float64(one.Right)) > 0.35 && one.Triangulated {
				near++
			}
		}
	}
	if counted < 150 || 10*near < 9*counted {
		t.Errorf("%d of %d fruit are placed at the picture's edge", near, counted)
	}
}
