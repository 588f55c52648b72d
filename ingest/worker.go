package ingest

import (
	"context"
	"iter"

	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/schemas"
)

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
