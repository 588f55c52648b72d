package flights

import (
	"context"
	"fmt"
	"slices"
	"time"

	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/schemas"
)

// archivedSpan gives the times, in seconds, between which the archive has a flight's video. Pruning can leave it
// without its start, and an upload that broke off without its end.
func archivedSpan(ctx context.Context, b *bus.Bus, key schemas.FlightKey, count *schemas.FlightCount) (from, to float64, err error) {
	hasStart, err := store.HasSegment(ctx, b, key, 0)
	if err != nil {
		return 0, 0, err
	}
	// A whole flight's length comes from its count, so that listing a season reads no video.
	if hasStart && count.State == schemas.StateDone {
		tally, err := store.LastTally(ctx, b, schemas.RunKey{Flight: key, Number: count.Run})
		if err != nil {
			return 0, 0, err
		}
		if hasEnd, err := store.HasSegment(ctx, b, key, tally.GetSegment()); hasEnd || err != nil {
			return 0, count.Seconds, err
		}
	}
	var first *schemas.Segment
	latest, err := store.LastHeader(ctx, b, key)
	if latest != nil && !hasStart {
		first, err = store.FirstHeader(ctx, b, key)
	}
	return float64(first.GetStartMs()) / 1000, float64(latest.GetEndMs()) / 1000, err
}

// lastArchived gives the header of a flight's latest segment, or nil. It fails if the video before that is gone.
func lastArchived(ctx context.Context, b *bus.Bus, key schemas.FlightKey) (*schemas.Segment, error) {
	latest, err := store.LastHeader(ctx, b, key)
	if latest == nil {
		return nil, err
	}
	whole, err := store.HasSegment(ctx, b, key, 0)
	if err == nil && !whole {
		err = fmt.Errorf("flight %s was pruned during its upload, and lacks its start: prune it again, then upload it", key.ID)
	}
	return latest, err
}

// archivedFrames fails if the archive has none of a flight's video, or only part of a flight that was counted to its end.
func archivedFrames(ctx context.Context, b *bus.Bus, key schemas.FlightKey) (int, error) {
	flight, err := store.Flight(ctx, b, key) // before the video, which is all there by the time a run is done
	if err != nil {
		return 0, err
	}
	ended := slices.ContainsFunc(flight.Runs, func(run schemas.Run) bool { return run.State == schemas.StateDone })
	latest, err := lastArchived(ctx, b, key)
	switch {
	case err != nil:
		return 0, err
	case latest == nil:
		return 0, fmt.Errorf("the archive has no video of flight %s: upload it again", key.ID)
	case ended && !latest.Last:
		return 0, fmt.Errorf("the archive has only the first %s of flight %s: finish its upload, or repeat it",
			(time.Duration(latest.EndMs) * time.Millisecond).Round(100*time.Millisecond), key.ID)
	}
	return int(latest.FirstFrame + latest.Frames), nil
}

// Prune deletes a flight's video from the archive. Its counts, tracks and fruit stay.
func Prune(ctx context.Context, b *bus.Bus, flight *schemas.Flight) error {
	latest, err := store.LastHeader(ctx, b, flight.FlightKey)
	if err != nil || latest == nil {
		return err
	}
	if flight.Live && !latest.Last {
		return fmt.Errorf("flight %s is still live", flight.ID)
	}
	hasStart, err := store.HasSegment(ctx, b, flight.FlightKey, 0)
	if err != nil {
		return err
	}
	for _, run := range flight.Runs {
		if !hasStart && run.Settings.MethodVersion() < schemas.Method {
			continue // it can only begin at the start
		}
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
