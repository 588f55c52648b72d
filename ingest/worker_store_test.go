package ingest

import (
	"testing"
	"time"

	"bushel/internal/broker/brokertest"
	"bushel/schemas"
)

func TestADroneReturnsToItsFlightAfterAnUpgradeRestartedTheRun(t *testing.T) {
	b, ctx := brokertest.Connect(t, brokertest.Start(t)), t.Context()
	store := &busStore{bus: b, options: LiveOptions{Limits: DefaultLimits()}}
	before, err := store.Open(ctx, "north.drone")
	brokertest.Must(t, err)
	brokertest.Must(t, before.Put(ctx, &schemas.Segment{Frames: 30, ArrivedUnixMs: time.Now().UnixMilli()}))
	before.Close()
	_, err = b.UpdateFlight(ctx, schemas.FlightKey{Orchard: "north", ID: "drone"}, func(flight *schemas.Flight) error {
		flight.Restart(1, nil, &schemas.Settings{Method: schemas.Method}, time.Now())
		return nil
	})
	brokertest.Must(t, err)

	after, err := store.Open(ctx, "north.drone")
	brokertest.Must(t, err)
	defer after.Close()
	if flights, err := b.Flights(ctx, "north"); len(flights) != 1 || after.Latest().GetFrames() != 30 {
		t.Errorf("there are %d flights, and the drone's goes on after %v: %v", len(flights), after.Latest(), err)
	}
}
