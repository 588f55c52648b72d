package track

import (
	"errors"
	"testing"

	"bushel/internal/bus"
	. "bushel/internal/server/servertest"
	"bushel/schemas"
)

func TestAnHeirResumesAtTheCheckpointAndFencesTheOwnerBefore(t *testing.T) {
	b, ctx, settings := Connect(t, Start(t)), t.Context(), &schemas.Settings{}
	key := schemas.RunKey{Flight: schemas.FlightKey{Orchard: "o", ID: "f"}, Number: 1}
	advance := func(saved *checkpoints, flight *Flight, segments int) (err error) {
		for i := 0; i < segments && err == nil; i++ {
			flight.Advance(&schemas.Detections{Segment: flight.Next(), Frames: 30})
			err = saved.update(ctx, flight, checkpointEvery)
		}
		return err
	}
	takeOver := func(next uint32) (*checkpoints, *Flight) {
		t.Helper()
		saved, flight, err := resume(ctx, b, key, settings)
		if Must(t, err); flight.Next() != next {
			t.Fatalf("resumed at segment %d, want %d", flight.Next(), next)
		}
		return saved, flight
	}
	old, frozen := takeOver(0)
	Must(t, advance(old, frozen, 2*checkpointEvery+1))
	heir, flight := takeOver(2 * checkpointEvery)
	if err := advance(old, frozen, checkpointEvery); !errors.Is(err, bus.ErrConflict) {
		t.Errorf("the fenced owner's checkpoint gave %v", err)
	}
	Must(t, advance(heir, flight, 7*checkpointEvery))
	last, _ := takeOver(9 * checkpointEvery)

	Must(t, b.Purge(ctx, last.subject(last.fence.State.Generation, ">")))
	takeOver(0)
}
