package place

import (
	"math"
	"sort"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/orchard"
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

// Lanes returns where the rows stand that a flight shows. Of the trial rows, only the direction matters.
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
		lane := orchard.Lane{Row: trial.Degrees(point), LengthM: highM - lowM, UnixMS: (p.startClockMS + p.endClockMS) / 2}
		if s := samples[sort.Search(len(samples)-1, func(i int) bool { return samples[i].timeMS >= (p.StartMS+p.EndMS)/2 })]; s.located && math.Abs(s.pitch) < level {
			lane.DistanceM = math.Abs(r2.Dot(r2.Sub(point, s.at), orchard.RightOf(direction)))
		}
		lanes = append(lanes, lane)
	}
	return lanes
}
