package store

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"bushel/internal/bus"
	"bushel/schemas"
)

func Flight(ctx context.Context, b *bus.Bus, key schemas.FlightKey) (*schemas.Flight, error) {
	if err := key.Check(); err != nil {
		return nil, err
	}
	flight, _, err := Load[schemas.Flight](ctx, b, key.RecordSubject())
	if err == nil && flight == nil {
		err = noFlight(key)
	}
	return flight, err
}

func noFlight(key schemas.FlightKey) error {
	return fmt.Errorf("flight %s of orchard %s: %w", key.ID, key.Orchard, bus.ErrNotFound)
}

// Flights lists an orchard's flights, or with "*" every orchard's, oldest first.
func Flights(ctx context.Context, b *bus.Bus, orchard string) ([]*schemas.Flight, error) {
	flights, err := List[schemas.Flight](ctx, b, schemas.FlightKey{Orchard: orchard, ID: "*"}.RecordSubject())
	slices.SortFunc(flights, func(a, b *schemas.Flight) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.String(), b.String()))
	})
	return flights, err
}

// CreateFlight records a new flight, which starts its first run. It gives ErrConflict if the ID is taken.
func CreateFlight(ctx context.Context, b *bus.Bus, flight *schemas.Flight) error {
	if err := flight.Check(); err != nil {
		return err
	}
	_, err := Save(ctx, b, flight.RecordSubject(), flight, 0)
	return err
}

// UpdateFlight changes the record of an existing flight. Change may run more than once.
func UpdateFlight(ctx context.Context, b *bus.Bus, key schemas.FlightKey, change func(*schemas.Flight) error) (*schemas.Flight, error) {
	if err := key.Check(); err != nil {
		return nil, err
	}
	flight, _, err := Update(ctx, b, key.RecordSubject(), func(flight *schemas.Flight) error {
		if flight.ID == "" {
			return noFlight(key)
		}
		return change(flight)
	})
	return flight, err
}

// FailRun records why a run cannot go on.
func FailRun(ctx context.Context, b *bus.Bus, run schemas.RunKey, cause error) error {
	_, err := UpdateFlight(ctx, b, run.Flight, func(flight *schemas.Flight) error {
		flight.Fail(run.Number, cause.Error())
		return nil
	})
	if err != nil {
		return err
	}
	return TidyRun(ctx, b, run)
}

// TidyRun deletes what a run needs only while it is counting.
func TidyRun(ctx context.Context, b *bus.Bus, run schemas.RunKey) error {
	return b.Purge(ctx, schemas.StreamJobs.Subject("*", run, "*"),
		schemas.StreamDetections.Subject(run, ">"), schemas.StreamCheckpoints.Subject(run, ">"))
}

// LastTally gives a run's latest Tally, or nil before the first.
func LastTally(ctx context.Context, b *bus.Bus, run schemas.RunKey) (*schemas.Tally, error) {
	return Get[schemas.Tally](ctx, b, schemas.StreamFruit.Subject(run, "*"))
}

// Tallies yields the tallies that a run has so far, in order, from a segment on.
func Tallies(ctx context.Context, b *bus.Bus, run schemas.RunKey, from uint32) iter.Seq2[*schemas.Tally, error] {
	return series[schemas.Tally](ctx, b, run.TallySubject, from)
}

// series yields the messages under the subjects of successive segments, up to the first that has none.
func series[T any, P pointerTo[T]](ctx context.Context, b *bus.Bus, subject func(uint32) string, from uint32) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for segment := from; ; segment++ {
			message, err := Get[T, P](ctx, b, subject(segment))
			if err != nil {
				yield(nil, err)
			}
			if message == nil || !yield(message, nil) {
				return
			}
		}
	}
}
