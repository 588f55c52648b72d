// Package flights holds what users do with flights: upload, list, watch, replay, export and prune them.
package flights

import (
	"context"
	"errors"
	"fmt"

	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/schemas"
)

// AnyOrchard stands for every orchard where flights are looked up.
const AnyOrchard = "*"

// ErrAmbiguous says that a flight cannot be found by its ID alone.
var ErrAmbiguous = errors.New("in more than one orchard")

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
			return nil, fmt.Errorf("flight %s is %w, %s and %s", id, ErrAmbiguous, found[0].Orchard, found[1].Orchard)
		}
		flights = append(flights, found[0])
	}
	return flights, nil
}

func noRun(flight *schemas.Flight, number int) error {
	return fmt.Errorf("flight %s has no run %d: its latest is %d", flight.ID, number, len(flight.Runs))
}
