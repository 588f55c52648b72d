package track

import (
	"errors"
	"testing"

	"bushel/internal/bus"
	. "bushel/internal/server/servertest"
	"bushel/schemas"
	"bushel/track/tracker"
)

func TestAnHeirResumesAtTheCheckpointAndFencesTheOwnerBefore(t *testing.T) {
	b, ctx, settings := Connect(t, Start(t)), t.Context(), &schemas.Settings{}
	key := schemas.RunKey{Flight: schemas.FlightKey{Orchard: "o", ID: "f"}, Number: 1}
	advance := func(saved *checkpoints, resumed *tracker.Tracker, segments int) (err error) {
		for i := 0; i < segments && err == nil; i++ {
			resumed.Advance(&schemas.Detections{Segment: resumed.Next(), Frames: 30})
			err = saved.update(ctx, resumed, checkpointEvery)
		}
		return err
	}
	takeOver := func(next uint32) (*checkpoints, *tracker.Tracker) {
		t.Helper()
		saved, resumed, err := resume(ctx, b, key, settings)
		if Must(t, err); resumed.Next() != next {
			t.Fatalf("resumed at segment %d, want %d", resumed.Next(), next)
		}
		return saved, resumed
	}
	old, frozen := takeOver(0)
	Must(t, advance(old, frozen, 2*checkpointEvery+1))
	heir, resumed := takeOver(2 * checkpointEvery)
	if err := advance(old, frozen, checkpointEvery); !errors.Is(err, bus.ErrConflict) {
		t.Errorf("the fenced owner's checkpoint gave %v", err)
	}
	Must(t, advance(heir, resumed, 7*checkpointEvery))
	last, _ := takeOver(9 * checkpointEvery)

	Must(t, b.Purge(ctx, last.subject(last.fence.State.Generation, ">")))
	takeOver(0)
}
