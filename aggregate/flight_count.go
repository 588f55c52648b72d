package aggregate

import (
	"slices"
	"time"

	"bushel/schemas"
)

// FlightCount states the count of one of a flight's runs, from its latest tally, which is nil before the first.
// The version is left to the publisher.
func FlightCount(flight *schemas.Flight, run int, tally *schemas.Tally) *schemas.FlightCount {
	count := &schemas.FlightCount{
		Orchard: flight.Orchard, Flight: flight.ID, Name: flight.Name, Run: run,
		Count: tally.GetCount(), Windfalls: tally.GetWindfalls(), State: flightState(flight, run, tally),
		Counted: schemas.Counted{
			Frames: tally.GetFrames(), SampledFrames: tally.GetSampledFrames(), LostFrames: tally.GetLostFrames(),
			Seconds: float64(tally.GetTimeMs()) / 1000, Warnings: tally.GetWarnings(), Error: flight.Run(run).Error,
		},
	}
	if warning := flight.Run(run).Warning; warning != "" {
		count.Warnings = append(slices.Clip(count.Warnings), warning)
	}
	for _, gap := range tally.GetGaps() {
		count.Gaps = append(count.Gaps, schemas.Missing{
			StartSeconds: float64(gap.StartMs) / 1000, EndSeconds: float64(gap.EndMs) / 1000, Cause: gap.Cause,
		})
	}
	count.Partial = len(count.Gaps) > 0 || count.Error != ""
	if arrived := tally.GetArrivedUnixMs(); arrived != 0 {
		count.Arrived = time.UnixMilli(arrived).UTC()
	}
	return count
}

func flightState(flight *schemas.Flight, run int, tally *schemas.Tally) schemas.State {
	switch {
	case flight.Withdrawn:
		return schemas.StateWithdrawn
	case flight.Run(run).State == schemas.StateFailed:
		return schemas.StateFailed
	case flight.Run(run).State == schemas.StateDone && tally.GetLast():
		return schemas.StateDone
	case flight.Live:
		return schemas.StateLive
	}
	return schemas.StateCounting
}
