package pipeline

import (
	"context"
	"fmt"

	"bushel/internal/bus"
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
		return b.Flights(ctx, orchard)
	}
	var flights []*schemas.Flight
	for _, id := range ids {
		if err := schemas.CheckID("a flight", id); err != nil {
			return nil, err
		}
		found, err := bus.List[schemas.Flight](ctx, b, schemas.FlightKey{Orchard: orchard, ID: id}.RecordSubject())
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

// lastArchived gives the outline of a flight's latest segment, or nil. It fails if the video before that is gone.
func lastArchived(ctx context.Context, b *bus.Bus, key schemas.FlightKey) (*schemas.Segment, error) {
	latest, err := b.LastOutline(ctx, key)
	if latest == nil {
		return nil, err
	}
	whole, err := b.HasVideo(ctx, key)
	if err == nil && !whole {
		err = fmt.Errorf("flight %s was pruned during its upload, and lacks its start: prune it again, then upload it", key.ID)
	}
	return latest, err
}

// archivedFrames fails if the archive has none of a flight's video.
func archivedFrames(ctx context.Context, b *bus.Bus, key schemas.FlightKey) (int, error) {
	latest, err := lastArchived(ctx, b, key)
	if err == nil && latest == nil {
		err = fmt.Errorf("the archive has no video of flight %s: upload it again", key.ID)
	}
	return int(latest.GetFirstFrame() + latest.GetFrames()), err
}

// Prune deletes a flight's video from the archive. Its counts, tracks and fruit stay.
func Prune(ctx context.Context, b *bus.Bus, flight *schemas.Flight) error {
	latest, err := b.LastOutline(ctx, flight.FlightKey)
	if err != nil || latest == nil {
		return err
	}
	if flight.Live && !latest.Last {
		return fmt.Errorf("flight %s is still live", flight.ID)
	}
	for _, run := range flight.Runs {
		// The run of an upload that was broken off is still open, but has no more use for what arrived.
		counted, err := b.Has(ctx, schemas.RunKey{Flight: flight.FlightKey, Number: run.Number}.TallySubject(latest.Number))
		if err != nil {
			return err
		}
		if !counted && run.State == schemas.StateCounting {
			return fmt.Errorf("run %d of flight %s still needs its video", run.Number, flight.ID)
		}
	}
	return b.Purge(ctx, schemas.StreamVideo.Subject(flight.FlightKey, ">"))
}
