package sim

import (
	"cmp"
	"fmt"
	"math"
)

const (
	maxTrees  = 2000
	maxFrames = 250_000
	// clearanceM is the least room between the drone and the outermost fruit.
	clearanceM = 0.4
	// actionFocalMM is an action camera's lens.
	actionFocalMM = 16
)

// Plan is a flight as a user asks for it.
type Plan struct {
	Layout
	Vantage
	Route           string
	MetresPerSecond float64
	// Height is the short side in pixels. Pictures are 16:9, or 9:16 in portrait.
	Height   int
	Portrait bool
	// These are the Flight's.
	FocalMM, PitchDegrees, RollDegrees float64
	FPS                                float64
	Take                               uint64
	GPSErrorM                          float64
	Vehicle                            bool
}

// DefaultPlan is one pass along a short row.
func DefaultPlan() Plan {
	return Plan{
		Layout: Layout{Seed: 1, Rows: 1, Trees: 10, FruitPerTree: usualFruitPerTree},
		Route:  "sideways", MetresPerSecond: 2, Height: usualHeight, FPS: usualFPS, GPSErrorM: usualGPSErrorM,
	}
}

// Flight checks the plan and plants its orchard.
func (p Plan) Flight() (Flight, error) {
	if err := p.check(); err != nil {
		return Flight{}, err
	}
	orchard := NewOrchard(p.Layout)
	path, err := orchard.Route(p.Vantage, p.Route, p.MetresPerSecond)
	if err != nil {
		return Flight{}, err
	}
	f := NewFlight(orchard, path)
	// Video's sides are even.
	f.Width, f.Height, f.FPS, f.Take, f.GPSErrorM = p.Height*16/9&^1, p.Height&^1, p.FPS, p.Take, p.GPSErrorM
	if p.Portrait {
		f.Width, f.Height = f.Height, f.Width
	}
	f.FocalMM, f.PitchDegrees, f.RollDegrees = p.FocalMM, p.PitchDegrees, p.RollDegrees
	if f.Vehicle = p.Vehicle; p.Vehicle {
		f.FocalMM = cmp.Or(p.FocalMM, actionFocalMM)
	}
	if f.Frames() > maxFrames {
		return Flight{}, fmt.Errorf("the flight would have %d frames, beyond the limit of %d", f.Frames(), maxFrames)
	}
	return f, nil
}

func (p Plan) check() error {
	const farthestM, steepestDegrees = 25, 20
	depthM := cmp.Or(p.CanopyDepthM, usualDepthM)
	// In whole centimetres, so that the limit in an error is itself allowed.
	nearestM := math.Round(100*(depthM/2+clearanceM)) / 100
	distance := limit{"the distance from the row in metres", cmp.Or(p.DistanceM, standOffM), nearestM, farthestM}
	over := p.HeightM > cmp.Or(p.TreeHeightM, usualTreeHeightM)+clearanceM || p.Route == "above" && p.HeightM == 0
	if !over && (cmp.Or(p.Row, 1) < p.Rows || p.Rows > 1 && (p.Route == "orbit" || p.Route == "serpentine")) {
		distance.name, distance.most = "between two rows, "+distance.name, math.Round(100*(RowSpacingM-nearestM))/100
	}
	for _, l := range []limit{
		{"the number of rows", float64(p.Rows), 1, maxTrees},
		{"the number of trees in all rows", float64(p.Rows) * float64(p.Trees), 1, maxTrees},
		{"the fruit on a tree", float64(p.FruitPerTree), 1, 500},
		{"the windfalls beneath a tree", float64(p.WindfallsPerTree), 0, 200},
		{"the fruit's diameter in millimetres", cmp.Or(p.DiameterMM, usualDiameterMM), 20, 110},
		{"the spread of diameters in millimetres", p.SpreadMM, 0, cmp.Or(p.DiameterMM, usualDiameterMM) / 2},
		{"the number of trees from gap to gap", float64(p.GapEvery), 0, maxTrees},
		{"the slope along the rows in degrees", p.SlopeAlongDegrees, -steepestDegrees, steepestDegrees},
		{"the slope across the rows in degrees", p.SlopeAcrossDegrees, -steepestDegrees, steepestDegrees},
		{"the trees' height in metres", cmp.Or(p.TreeHeightM, usualTreeHeightM), 2, 3.5},
		{"the lowest fruit's height in metres", cmp.Or(p.LowestFruitM, usualLowestFruitM), 0.35, 1.2},
		{"the canopy's depth in metres", depthM, 0.6, 2.5},
		{"the row to fly", float64(cmp.Or(p.Row, 1)), 1, float64(p.Rows)},
		{"the camera's height in metres", cmp.Or(p.HeightM, usualMiddleM), 0.3, 15},
		distance,
		{"the focal length in millimetres", cmp.Or(p.FocalMM, usualFocalMM), 14, 120},
		{"the pitch in degrees", p.PitchDegrees, -60, 30},
		{"the roll in degrees", p.RollDegrees, -30, 30},
		{"the speed in m/s", p.MetresPerSecond, 0.1, 20},
		{"the height in pixels", float64(p.Height), 90, 2160},
		{"the frame rate", p.FPS, 1, 120},
		{"the GPS error in metres", p.GPSErrorM, 0, 100},
	} {
		if !(l.value >= l.least && l.value <= l.most) {
			return fmt.Errorf("%s must be from %g to %g, not %g", l.name, l.least, l.most, l.value)
		}
	}
	return nil
}

type limit struct {
	name               string
	value, least, most float64
}
