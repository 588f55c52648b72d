package mission

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"bushel/schemas"
)

const (
	// leastPixels is the width of a fruit below which the detector misses many.
	leastPixels = 16
	// Fruit hangs from lowestFruitM up, and the canopy reaches reachM to each side of the row's line.
	lowestFruitM, reachM = 0.6, 0.5
	// Views from above are placed from 30 to 60 degrees down and up to highestM. The pitch leaves room for the gimbal's error.
	leastPitch, mostPitch, highestM = 40.0, 55.0, 15.0
	// A fruit may blur by blurShare of its width in shutterSeconds. Above fastestMPS it is in too few frames.
	blurShare, shutterSeconds, fastestMPS = 0.1, 1.0 / 500, 2.5
	// narrowestAlleyM leaves a small drone about half a metre on each side. No alley is flown further out than farthestM.
	narrowestAlleyM, farthestM = 2.8, 2.5
)

// DefaultRig is a Mavic 3 Enterprise that films in 4K, a few weeks before picking.
func DefaultRig() schemas.Rig {
	return schemas.Rig{
		Drone: "m3e", CanopyM: 3.5, ClearanceM: 3, TransitM: 25, FruitMM: 60, Pixels: 3840, Lens: 24, Megabits: 130, TransitSpeed: 8, BatteryMinutes: 25,
	}
}

// model is a drone and its camera, by their numbers in WPML.
type model struct{ Drone, SubDrone, Payload int }

func models() map[string]model {
	return map[string]model{
		"m3e": {77, 0, 66}, "m3t": {77, 1, 67}, "m3m": {77, 2, 68}, "m3d": {91, 0, 80}, "m3td": {91, 1, 81},
		"m30": {67, 0, 52}, "m30t": {67, 1, 53}, "m300": {60, 0, 42}, "m350": {89, 0, 42},
	}
}

// Check refuses a rig that cannot be meant.
func Check(r schemas.Rig) error {
	if _, known := models()[r.Drone]; !known {
		return fmt.Errorf("the drone is one of %s, not %.20q; Litchi's missions suit any", slices.Sorted(maps.Keys(models())), r.Drone)
	}
	for _, limit := range []struct {
		name               string
		value, least, most float64
	}{
		{"the canopy's height in metres", r.CanopyM, 1, 12},
		{"the clearance in metres", r.ClearanceM, 1, 12},
		{"the height of transit in metres", r.TransitM, r.CanopyM + r.ClearanceM, 120},
		{"the fruit's diameter in millimetres", r.FruitMM, 10, 150},
		{"the video's width in pixels", r.Pixels, 320, 16384},
		{"the focal length in millimetres", r.Lens, 12, 200},
		{"the video's megabits a second", r.Megabits, 1, 5000},
		{"the speed of filming in m/s", cmp.Or(r.Speed, 1), 0.3, 5},
		{"the speed of transit in m/s", r.TransitSpeed, 1, 15},
		{"a battery's minutes", r.BatteryMinutes, 3, 60},
	} {
		if !(limit.value >= limit.least && limit.value <= limit.most) {
			return fmt.Errorf("%s must be from %g to %g, not %g", limit.name, limit.least, limit.most, limit.value)
		}
	}
	return nil
}

// ErrTooSmall is the error of a rig that cannot show the fruit well enough to count it.
var ErrTooSmall = errors.New("the fruit would be too small in the picture")

// vantage chooses how to film rows that stand so far apart.
func vantage(r schemas.Rig, spacingM float64) (schemas.Vantage, error) {
	middleM := (lowestFruitM + r.CanopyM) / 2
	v := schemas.Vantage{HeightM: middleM, OffsetM: min(spacingM/2, farthestM)}
	if !r.Alleys {
		// The flattest view that sees the lowest fruit over the next row shows most of the canopy's side.
		degrees := math.Atan2(r.CanopyM-lowestFruitM, spacingM-2*reachM) * 180 / math.Pi
		v.PitchDegrees = -math.Round(min(max(degrees, leastPitch), mostPitch))
		sin, cos := math.Sincos(-v.PitchDegrees * math.Pi / 180)
		// A long lens must stand back to take in the whole height, with a fifth to spare.
		backM := 1.2 * (r.CanopyM - middleM) * (cos*r.Lens/(18*9.0/16) + sin)
		v.HeightM = max(r.CanopyM+r.ClearanceM, middleM+backM*sin)
		v.OffsetM = (v.HeightM - middleM) * cos / sin
	}
	sin, cos := math.Sincos(-v.PitchDegrees * math.Pi / 180)
	v.FruitPixels = math.Round(r.FruitMM / 1000 * r.Pixels * r.Lens / 36 / (v.OffsetM*cos + (v.HeightM-lowestFruitM)*sin))
	v.SpeedMPS = cmp.Or(r.Speed, tenths(min(blurShare*r.FruitMM/1000/shutterSeconds, fastestMPS)))
	v.HeightM, v.OffsetM = tenthsUp(v.HeightM), tenths(v.OffsetM)
	switch {
	case r.Alleys && spacingM < narrowestAlleyM:
		return v, fmt.Errorf("its rows come within %.1f m of each other, and flight in the alleys needs %g m", spacingM, narrowestAlleyM)
	case v.HeightM > highestM:
		return v, fmt.Errorf("the canopy, the clearance and the lens put the drone at %.1f m, and fruit is placed from up to %g m", v.HeightM, highestM)
	case v.FruitPixels < leastPixels:
		return v, fmt.Errorf("%w: %.0f px from a height of %.1f m, and it needs %d", ErrTooSmall, v.FruitPixels, v.HeightM, leastPixels)
	}
	return v, nil
}

func tenths(x float64) float64 { return math.Round(10*x) / 10 }

func tenthsUp(x float64) float64 { return math.Ceil(10*x-1e-9) / 10 }
