package pipeline

import (
	"context"
	"fmt"

	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/schemas"
)

// AnyOrchard stands for every orchard where flights are looked up.
const AnyOrchard = "*"

// Find gives the flights with the given IDs, in that order, or without IDs all of an orchard's.
func Find(ctx context.Context, b *bus.Bus, orchard string, ids ...string) ([]*schemas.Flight, error) {
	if err := schemas.CheckID("an orchard", orchard); err != nil && orchard != AnyOrchard {
		return nil, err
	}
	if len(ids) == 0 {
		return store.Flights(ctx, b, orchard)
	}
	var flights []*schemas.Flight
	for _, id := range ids {
		if err := schemas.CheckID("a flight", id); err != nil {
			return nil, err
		}
		found, err := store.List[schemas.Flight](ctx, b, schemas.FlightKey{Orchard: orchard, ID: id}.RecordSubject())
		switch {
		case err != nil:
			return nil, err
		case len(found) == 0:
			return nil, fmt.Errorf("flight %s: %w; `bushel flights` lists those there are", id, bus.ErrNotFound)
		case len(found) > 1:
			return nil, fmt.Errorf("orchards %s and %s both have a flight %s: choose with --orchard", found[0].Orchard, found[1].Orchard, id)
		}
		flights = append(flights, found[0])
	}
	return flights, nil
}

func noRun(flight *schemas.Flight, number int) error {
	return fmt.Errorf("flight %s has no run %d: its latest is %d", flight.ID, number, len(flight.Runs))
}
