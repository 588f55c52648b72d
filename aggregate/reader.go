package aggregate

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"bushel/aggregate/yield"
	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// Reader keeps an orchard's ledger up to date from the streams. The plan is left to its holder.
type Reader struct {
	*yield.Ledger
	bus      *bus.Bus
	sources  [len(farm.Position{})]string
	cursors  [len(farm.Position{})]*bus.Cursor
	position farm.Position
	runs     map[string]schemas.RunKey // each flight's current one, by ID
}

// NewReader returns a reader that has read nothing.
func NewReader(b *bus.Bus, orchard string) *Reader {
	r := &Reader{Ledger: yield.NewLedger(), bus: b, sources: farm.Sources(orchard), runs: map[string]schemas.RunKey{}}
	for source, filter := range r.sources {
		r.cursors[source] = b.Cursor(filter)
	}
	return r
}

// read visits a source's new messages.
func (r *Reader) read(ctx context.Context, source int, visit func(*bus.Message) error) error {
	return r.cursors[source].Read(ctx, func(message *bus.Message) error {
		r.position[source] = max(r.position[source], message.Sequence)
		return visit(message)
	})
}

// CatchUp reads what the flights have stored since the last call.
func (r *Reader) CatchUp(ctx context.Context) (err error) {
	stale := map[string]bool{}
	if len(r.runs) > 0 {
		err = r.read(ctx, farm.FromTallies, func(head *bus.Message) error {
			id := flightOf(head)
			if run, known := r.runs[id]; !known || head.Subject != run.TallySubject(r.Next(id)) {
				stale[id] = true
				return nil
			}
			var tally schemas.Tally
			data, err := store.Whole(ctx, r.bus, head)
			if err = cmp.Or(err, proto.Unmarshal(data, &tally)); err == nil {
				r.AddTally(id, &tally)
			}
			return err
		})
	} else if err = r.cursors[farm.FromTallies].Skip(ctx); err == nil { // reading the records makes every flight stale
		r.position[farm.FromTallies], err = r.bus.Latest(ctx, r.sources[farm.FromTallies])
	}
	if err != nil {
		return err
	}
	err = r.read(ctx, farm.FromFlights, func(record *bus.Message) error {
		flight, err := store.Decode[schemas.Flight](record)
		if err == nil {
			r.SetFlight(flight)
			r.runs[flight.ID], stale[flight.ID] = flight.CurrentKey(), true
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := r.readTallies(ctx, stale); err != nil {
		return err
	}
	return r.read(ctx, farm.FromTelemetry, func(head *bus.Message) error { return r.readTelemetry(ctx, head) })
}

func flightOf(message *bus.Message) string { return strings.Split(message.Subject, ".")[3] }

// readTallies reads several flights at once, since each tally takes a round trip to the server.
func (r *Reader) readTallies(ctx context.Context, ids map[string]bool) error {
	const atOnce = 16
	var ledger sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for id := range ids {
		run, known := r.runs[id]
		if !known {
			continue
		}
		ledger.Lock()
		next := r.Next(id)
		ledger.Unlock()
		group.Go(func() error {
			for tally, err := range store.Tallies(ctx, r.bus, run, next) {
				if err != nil {
					return err
				}
				ledger.Lock()
				r.AddTally(id, tally)
				ledger.Unlock()
			}
			return nil
		})
	}
	return group.Wait()
}

func (r *Reader) readTelemetry(ctx context.Context, head *bus.Message) error {
	data, err := store.Whole(ctx, r.bus, head)
	if err != nil {
		return err
	}
	var t schemas.Telemetry
	if err := proto.Unmarshal(data, &t); err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Str("subject", head.Subject).Msg("skipping unreadable telemetry")
	} else {
		r.AddTelemetry(flightOf(head), &t)
	}
	return nil
}
