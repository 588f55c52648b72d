package ingest

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"bushel/ingest/recordings"
	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/schemas"
)

// Upload is a recording on its way to the archive.
type Upload struct {
	Recording *recordings.Recording
	// Name is the recording's file name.
	Name string
	// Flight is the flight to make. Unless Named, it gives way to the flight that already holds the recording, and
	// gets a suffix if another recording has its ID, as every card's DJI_0001 would.
	Flight schemas.FlightKey
	Named  bool
	// Progress, which may be nil, follows Claim through the recording.
	Progress func(frames int)
}

// Claim gives the flight that the recording belongs in, which it creates unless an earlier upload did. Send then
// stores what the archive lacks.
func (u Upload) Claim(ctx context.Context, b *bus.Bus) (schemas.FlightKey, error) {
	key := u.Flight
	if err := key.Check(); err != nil {
		return key, err
	}
	hash, err := u.Recording.Fingerprint(ctx, u.Progress)
	if err != nil {
		return key, err
	}
	index := schemas.RecordSubject(key.Orchard, "recording", hash)
	known, _, err := store.Load[schemas.FlightKey](ctx, b, index)
	if err != nil {
		return key, err
	}
	if known != nil && !u.Named {
		return *known, nil
	}
	if err := b.CheckSpace(ctx); err != nil {
		return key, err
	}
	err = u.create(ctx, b, key, hash)
	if errors.Is(err, errTaken) && !u.Named {
		key.ID += "-" + hash[:8]
		err = u.create(ctx, b, key, hash)
	}
	if err != nil {
		return key, err
	}
	_, err = store.Save(ctx, b, index, key, 0)
	return key, bus.Ignore(err, bus.ErrConflict)
}

var errTaken = errors.New("holds other video: choose another ID")

func (u Upload) create(ctx context.Context, b *bus.Bus, key schemas.FlightKey, hash string) error {
	flight := schemas.NewFlight(key, u.Name, schemas.PriorityUpload, time.Now().UTC())
	flight.Recording = hash
	if err := store.CreateFlight(ctx, b, flight); !errors.Is(err, bus.ErrConflict) {
		return err
	}
	flight, err := store.Flight(ctx, b, key)
	if err == nil && flight.Recording != hash {
		return fmt.Errorf("flight %s %w", key.ID, errTaken)
	}
	return err
}

// Send archives those of a flight's segments that the archive lacks. After each segment, sent or not, it calls
// after, which can hold it back.
func Send(ctx context.Context, b *bus.Bus, flight schemas.FlightKey, segments iter.Seq2[*schemas.Segment, error],
	after func(*schemas.Segment) error,
) error {
	stored, err := store.LastHeader(ctx, b, flight)
	if err != nil || stored.GetLast() {
		return err
	}
	for segment, err := range segments {
		if err != nil {
			return err
		}
		if stored == nil || segment.Number > stored.Number {
			// Whoever else writes this flight sends the same recording, and so the same segments.
			if err := bus.Ignore(store.PutSegment(ctx, b, flight, segment), bus.ErrConflict); err != nil {
				return err
			}
		}
		if err := after(segment); err != nil {
			return err
		}
	}
	return nil
}
