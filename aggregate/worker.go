// Package aggregate is the worker that turns unique fruit into the counts of flights and the yield of rows, blocks and
// orchards. Package place finds each pass's row, yield takes each stretch once, and estimate fills in what was not seen.
package aggregate

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"bushel/internal/bus"
	"bushel/internal/coordination"
	"bushel/internal/metrics"
	"bushel/internal/store"
	"bushel/schemas"
)

// Worker publishes the counts of its share of the orchards. Any number can run at once.
type Worker struct {
	// Join finds the other aggregators; by default, by their heartbeats.
	Join coordination.Join

	bus *bus.Bus
}

func NewWorker(b *bus.Bus) *Worker { return &Worker{Join: coordination.ByHeartbeat, bus: b} }

// Run works until the context ends. An orchard exists once it has a record of any kind.
func (w *Worker) Run(ctx context.Context) error {
	return coordination.Share(ctx, w.bus, w.Join, coordination.Duties[string]{
		Role: "aggregate", Records: schemas.RecordSubject("*", "*", "*"), Do: w.own,
		Of: func(record *bus.Message) ([]string, error) {
			return []string{schemas.RecordOrchard(record.Subject)}, nil
		},
	})
}

// owner is an orchard in one worker's hands. All that it holds comes from the streams, so it needs no checkpoint.
type owner struct {
	bus       *bus.Bus
	publisher *publisher
	flights   map[string]*schemas.Flight // by ID
	stale     map[string]bool            // the IDs of flights whose count may have changed
	frames    map[string]uint32          // in each flight's latest count, for metrics
}

// own follows an orchard's records and tallies, and publishes the counts that they change.
func (w *Worker) own(ctx context.Context, orchard string) error {
	ctx = zerolog.Ctx(ctx).With().Str("orchard", orchard).Logger().WithContext(ctx)
	publisher, err := newPublisher(ctx, w.bus, orchard)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := w.bus.MirrorCounts(ctx, orchard); err != nil && ctx.Err() == nil {
			zerolog.Ctx(ctx).Error().Err(err).Msg("analysts cannot read this orchard's history")
		}
		return nil
	})
	group.Go(func() error { return ownYield(ctx, w.bus, orchard, publisher.fence) })
	group.Go(func() error { return w.ownFlights(ctx, orchard, publisher) })
	return group.Wait()
}

func (w *Worker) ownFlights(ctx context.Context, orchard string, publisher *publisher) error {
	recordFilter := schemas.FlightKey{Orchard: orchard, ID: "*"}.RecordSubject()
	tallyFilter := schemas.StreamFruit.Subject(orchard, "*", "*", "*")
	watcher, err := w.bus.Watch(recordFilter, tallyFilter)
	if err != nil {
		return err
	}
	defer watcher.Close()
	o := &owner{bus: w.bus, publisher: publisher, flights: map[string]*schemas.Flight{}, stale: map[string]bool{}, frames: map[string]uint32{}}
	records, tallies := w.bus.Cursor(recordFilter), w.bus.Cursor(tallyFilter)
	// Reading the records makes every flight stale, so older tallies would add nothing.
	if err := tallies.Skip(ctx); err != nil {
		return err
	}
	for {
		if err := tallies.Read(ctx, o.noteTally); err != nil {
			return err
		}
		if err := records.Read(ctx, o.noteRecord); err != nil {
			return err
		}
		if err := o.refresh(ctx); err != nil {
			return err
		}
		if _, err := watcher.Wait(ctx); err != nil {
			return err
		}
	}
}

func (o *owner) noteRecord(record *bus.Message) error {
	flight, err := store.Decode[schemas.Flight](record)
	if err == nil {
		o.flights[flight.ID], o.stale[flight.ID] = flight, true
	}
	return err
}

func (o *owner) noteTally(tally *bus.Message) error {
	// A flight that is not known yet becomes stale when its record is read.
	if id := flightOf(tally); o.flights[id] != nil {
		o.stale[id] = true
	}
	return nil
}

func (o *owner) refresh(ctx context.Context) error {
	for _, id := range slices.Sorted(maps.Keys(o.stale)) {
		flight, started := o.flights[id], time.Now()
		tally, err := store.LastTally(ctx, o.bus, flight.CurrentKey())
		if err != nil {
			return err
		}
		count := FlightCount(flight, flight.Current, tally)
		if err := o.publisher.publish(ctx, flight.CountSubject(), count, &count.Version, new(time.Time)); err != nil {
			return err
		}
		if before, known := o.frames[id]; known && count.Frames > before {
			metrics.Ctx(ctx).Passed(metrics.Aggregate, count.Run, started, count.Frames-before, tally.ArrivedUnixMs)
		}
		o.frames[id] = count.Frames
	}
	clear(o.stale)
	return nil
}
