package yieldtest

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"bushel/eval/sim"
	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/internal/store/farm"
)

// Large flies 200 ha with 20 million fruit in 500 flights. The fields that it returns hold no fruit.
func Large(visit func(Recorded)) (fields []*Field) {
	const blocks, flightsEach, sidesEach = 20, 25, 10
	for i := range blocks {
		field := Field{Name: fmt.Sprint("Block ", i+1), Rows: flightsEach * sidesEach / 2, LengthM: 200, SpacingM: 4, OffsetM: 520 * float64(i), FruitPerM: 20, DiameterMM: 65, DiameterCV: 0.1, Seed: uint64(i)}
		fields = append(fields, &field)
		planted := field.Plant()
		for n := range flightsEach {
			sides, fromM, toM := Sides(n*sidesEach/2+1, (n+1)*sidesEach/2), -sim.HeadlandM, 200+sim.HeadlandM
			path := sim.Start(field.Facing(sides[0], fromM))
			for _, side := range sides {
				path, fromM, toM = path.To(field.Facing(side, fromM), 3).To(field.Facing(side, toM), 2), toM, fromM
			}
			visit(planted.Fly(FlightSpec{ID: fmt.Sprint(i, "-", n), Path: path, Seed: uint64(i*flightsEach + n), GPSErrorM: 1, Began: Morning().Add(time.Duration(20*n+i) * time.Minute)}))
		}
	}
	return fields
}

// Store leaves a flight on a bus as ingest and a tracker would, but without video.
func (r Recorded) Store(ctx context.Context, b *bus.Bus) error {
	if last := r.Tallies[len(r.Tallies)-1]; last.Last {
		r.Record.Finish(1, last)
	}
	err := cmp.Or(store.CreateFlight(ctx, b, r.Record), farm.SendTelemetry(ctx, b, r.Record.FlightKey, r.Telemetry))
	for i := 0; i < len(r.Tallies) && err == nil; i++ {
		err = store.Put(ctx, b, r.Record.CurrentKey().TallySubject(r.Tallies[i].Segment), r.Tallies[i])
	}
	return err
}
