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

// lay gives each of a survey's flights its strips. A second copy of a flight gets none, so that it sways no choice.
func (l *Ledger) lay(s *survey) [][]place.Strip {
	type content struct {
		live              bool
		began, durationMS int64
		count             int
		from, to          r2.Vec
	}
	var drones []*drone
	seen := map[content]bool{}
	for i, e := range s.flights {
		sortie, began := s.sorties[i], place.BeganUnixMS(e.flight, &e.track)
		if len(sortie.Passes) == 0 {
			continue
		}
		if key := (content{e.record.Live, began, e.flight.DurationMS(), e.flight.Count(), sortie.From, sortie.To}); len(l.plan.Flights[e.record.ID].Rows) == 0 {
			if seen[key] {
				continue
			}
			seen[key] = true
		}
		next := &drone{live: e.record.Live}
		for nearestM, d := swapM, 0; d < len(drones) && began != 0; d++ {
			pause, distanceM := time.UnixMilli(began).Sub(drones[d].landed), r2.Norm(r2.Sub(sortie.From, drones[d].at))
			if drones[d].live == next.live && pause > -2*time.Second && pause < swapTime && distanceM < nearestM {
				next, nearestM = drones[d], distanceM
			}
		}
		if len(next.flights) == 0 {
			drones = append(drones, next)
		}
		next.flights, next.landed, next.at = append(next.flights, i), time.UnixMilli(began+e.flight.DurationMS()), sortie.To
	}
	strips := make([][]place.Strip, len(s.flights))
	for _, d := range drones {
		var sorties []*place.Sortie
		for _, i := range d.flights {
			sorties = append(sorties, s.sorties[i])
		}
		for n, chosen := range place.Choose(sorties, l.ground) {
			strips[d.flights[n]] = chosen
		}
	}
	return strips
}
