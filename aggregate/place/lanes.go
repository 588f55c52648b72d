package place

import (
	"math"
	"slices"
	"sort"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// Track returns the places from which a flight saw fruit.
func Track(r *Run, t *Telemetry, g *orchard.Ground) (track []orb.Point) {
	samples, _, _ := samplesOf(r, t, g)
	for _, s := range samples {
		if s.located && s.fruitSize > 0 {
			track = append(track, g.Degrees(s.at))
		}
	}
	return track
}

// Lanes returns a flight's lanes along some trial rows.
func Lanes(r *Run, t *Telemetry, trial *orchard.Ground) (lanes []orchard.Lane) {
	// A camera that is tilted by more than level radians may look over a row.
	const level = 0.35
	samples, _, _ := samplesOf(r, t, trial)
	for _, p := range Find(r, t, trial, nil).Passes {
		if len(p.options) == 0 || p.fruitPerM() < bareFruitPerM {
			continue
		}
		o, row := p.options[0], trial.Rows[p.options[0].row]
		lowM, highM := o.span(p)
		lowM, highM = max(lowM, 0), min(highM, row.LengthM())
		point, direction := row.At((lowM + highM) / 2)
		point = r2.Add(point, r2.Scale(-o.sign*o.residualM, orchard.RightOf(direction)))
		camera := samples[sort.Search(len(samples)-1, func(i int) bool { return samples[i].timeMS >= (p.StartMS+p.EndMS)/2 })]
		lane := orchard.Lane{View: p.View, LengthM: highM - lowM, UnixMS: (p.startClockMS + p.endClockMS) / 2}
		rightM := r2.Dot(r2.Sub(camera.at, point), orchard.RightOf(direction))
		if !camera.located {
			continue
		} else if p.View == schemas.ViewAlong {
			point = r2.Add(point, r2.Scale(rightM, orchard.RightOf(direction)))
		} else if p.View == schemas.ViewSide && math.Abs(camera.pitch) < level {
			lane.DistanceM = math.Abs(rightM)
		}
		lane.At = trial.Degrees(point)
		lanes = append(lanes, lane)
	}
	return lanes
}

// overBareBlock reports whether a flight's middle lies in a block that has no rows.
func overBareBlock(samples []sample, g *orchard.Ground) bool {
	if len(samples) == 0 || !samples[len(samples)/2].located {
		return false
	}
	at := g.Degrees(samples[len(samples)/2].at)
	return slices.ContainsFunc(g.Blocks, func(b orchard.Block) bool { return len(b.Rows) == 0 && b.Outline.Bound().Contains(at) })
}
