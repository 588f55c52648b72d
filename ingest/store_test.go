package ingest

import (
	"testing"
	"time"

	"bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/schemas"
)

func TestADroneReturnsToItsFlightAfterAnUpgradeRestartedTheRun(t *testing.T) {
	b, ctx := servertest.Connect(t, servertest.Start(t)), t.Context()
	archive := busStore{NewWorker(ctx, b, LiveOptions{})}
	before, err := archive.Open(ctx, "north.drone")
	servertest.Must(t, err)
	servertest.Must(t, before.Put(ctx, &schemas.Segment{Frames: 30, ArrivedUnixMs: time.Now().UnixMilli()}))
	before.Close()
	_, err = store.UpdateFlight(ctx, b, schemas.FlightKey{Orchard: "north", ID: "drone"}, func(flight *schemas.Flight) error {
		flight.Restart(1, nil, &schemas.Settings{Method: schemas.Method}, time.Now())
		return nil
	})
	servertest.Must(t, err)

	after, err := archive.Open(ctx, "north.drone")
	servertest.Must(t, err)
	defer after.Close()
	if flights, err := store.Flights(ctx, b, "north"); len(flights) != 1 || after.Latest().GetFrames() != 30 {
		t.Errorf("there are %d flights, and the drone's goes on after %v: %v", len(flights), after.Latest(), err)
	}
}
