package sim

import "fmt"

// Plan is a flight as a user asks for it.
type Plan struct {
	Layout
	Route           string
	MetresPerSecond float64
	// Height is in pixels; pictures are 16:9.
	Height    int
	FPS       float64
	Take      uint64
	GPSErrorM float64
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
	const maxTrees, maxFrames = 2000, 250_000
	for _, limit := range []struct {
		name               string
		value, least, most float64
	}{
		{"the number of rows", float64(p.Rows), 1, maxTrees},
		{"the number of trees in all rows", float64(p.Rows) * float64(p.Trees), 1, maxTrees},
		{"the fruit on a tree", float64(p.FruitPerTree), 1, 500},
		{"the number of trees from gap to gap", float64(p.GapEvery), 0, maxTrees},
		{"the speed in m/s", p.MetresPerSecond, 0.1, 20},
		{"the height in pixels", float64(p.Height), 90, 2160},
		{"the frame rate", p.FPS, 1, 120},
		{"the GPS error in metres", p.GPSErrorM, 0, 100},
	} {
		if !(limit.value >= limit.least && limit.value <= limit.most) {
			return Flight{}, fmt.Errorf("%s must be from %g to %g, not %g", limit.name, limit.least, limit.most, limit.value)
		}
	}
	orchard := NewOrchard(p.Layout)
	path, err := orchard.Route(p.Route, p.MetresPerSecond)
	if err != nil {
		return Flight{}, err
	}
	f := NewFlight(orchard, path)
	// Video's sides are even.
	f.Width, f.Height, f.FPS, f.Take, f.GPSErrorM = p.Height*16/9&^1, p.Height&^1, p.FPS, p.Take, p.GPSErrorM
	if f.Frames() > maxFrames {
		return Flight{}, fmt.Errorf("the flight would have %d frames, beyond the limit of %d", f.Frames(), maxFrames)
	}
	return f, nil
}
