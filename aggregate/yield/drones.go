package yield

import (
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"bushel/aggregate/place"
)

// A flight that starts this soon after another, and this near to where that ended, is taken for the same drone's next.
const (
	swapTime = 20 * time.Minute
	swapM    = 30.0
)

// drone is a series of flights, by their places in the survey.
type drone struct {
	flights []int
	live    bool
	landed  time.Time
	at      r2.Vec
}

// lay gives each of a survey's flights its placed passes. A second copy of a flight gets none, so that it sways no choice.
func (l *Ledger) lay(s *survey) [][]place.PlacedPass {
	type content struct {
		live              bool
		began, durationMS int64
		count             int
		from, to          r2.Vec
	}
	var drones []*drone
	seen := map[content]bool{}
	for i, e := range s.flights {
		placed, began := e.placed, place.BeganUnixMS(e.tallies, &e.telemetry)
		if len(placed.Passes) == 0 {
			continue
		}
		if key := (content{e.record.Live, began, e.tallies.DurationMS(), e.tallies.Count(), placed.From, placed.To}); len(l.plan.Flights[e.record.ID].Rows) == 0 {
			if seen[key] {
				continue
			}
			seen[key] = true
		}
		next := &drone{live: e.record.Live}
		for nearestM, d := swapM, 0; d < len(drones) && began != 0; d++ {
			pause, distanceM := time.UnixMilli(began).Sub(drones[d].landed), r2.Norm(r2.Sub(placed.From, drones[d].at))
			if drones[d].live == next.live && pause > -2*time.Second && pause < swapTime && distanceM < nearestM {
				next, nearestM = drones[d], distanceM
			}
		}
		if len(next.flights) == 0 {
			drones = append(drones, next)
		}
		next.flights, next.landed, next.at = append(next.flights, i), time.UnixMilli(began+e.tallies.DurationMS()), placed.To
	}
	passes := make([][]place.PlacedPass, len(s.flights))
	for _, d := range drones {
		var placed []*place.PlacedFlight
		for _, i := range d.flights {
			placed = append(placed, s.flights[i].placed)
		}
		for n, chosen := range place.Choose(placed, l.ground) {
			passes[d.flights[n]] = chosen
		}
	}
	return passes
}
