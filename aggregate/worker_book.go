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

// Book is an orchard's ledger, kept from the streams. The plan is left to its holder.
type Book struct {
	*yield.Ledger
	bus      *bus.Bus
	sources  [len(farm.Position{})]string
	cursors  [len(farm.Position{})]*bus.Cursor
	position farm.Position
	runs     map[string]schemas.RunKey // each flight's current one, by ID
}

// NewBook returns a book that has read nothing.
func NewBook(b *bus.Bus, orchard string) *Book {
	k := &Book{Ledger: yield.NewLedger(), bus: b, sources: farm.Sources(orchard), runs: map[string]schemas.RunKey{}}
	for source, filter := range k.sources {
		k.cursors[source] = b.Cursor(filter)
	}
	return k
}

// read visits a source's new messages.
func (k *Book) read(ctx context.Context, source int, visit func(*bus.Message) error) error {
	return k.cursors[source].Read(ctx, func(message *bus.Message) error {
		k.position[source] = max(k.position[source], message.Sequence)
		return visit(message)
	})
}

// CatchUp reads what the flights have stored since the last call.
func (k *Book) CatchUp(ctx context.Context) (err error) {
	stale := map[string]bool{}
	if len(k.runs) > 0 {
		err = k.read(ctx, farm.FromTallies, func(head *bus.Message) error {
			id := flightOf(head)
			if run, known := k.runs[id]; !known || head.Subject != run.TallySubject(k.Next(id)) {
				stale[id] = true
				return nil
			}
			var tally schemas.Tally
			data, err := store.Whole(ctx, k.bus, head)
			if err = cmp.Or(err, proto.Unmarshal(data, &tally)); err == nil {
				k.AddTally(id, &tally)
			}
			return err
		})
	} else if err = k.cursors[farm.FromTallies].Skip(ctx); err == nil { // reading the records makes every flight stale
		k.position[farm.FromTallies], err = k.bus.Latest(ctx, k.sources[farm.FromTallies])
	}
	if err != nil {
		return err
	}
	err = k.read(ctx, farm.FromFlights, func(record *bus.Message) error {
		flight, err := store.Decode[schemas.Flight](record)
		if err == nil {
			k.SetFlight(flight)
			k.runs[flight.ID], stale[flight.ID] = flight.CurrentKey(), true
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := k.readTallies(ctx, stale); err != nil {
		return err
	}
	return k.read(ctx, farm.FromTelemetry, func(head *bus.Message) error { return k.readTelemetry(ctx, head) })
}

func flightOf(message *bus.Message) string { return strings.Split(message.Subject, ".")[3] }

// readTallies reads several flights at once, since each tally takes a round trip to the server.
func (k *Book) readTallies(ctx context.Context, ids map[string]bool) error {
	const atOnce = 16
	var ledger sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for id := range ids {
		run, known := k.runs[id]
		if !known {
			continue
		}
		ledger.Lock()
		next := k.Next(id)
		ledger.Unlock()
		group.Go(func() error {
			for tally, err := range store.Tallies(ctx, k.bus, run, next) {
				if err != nil {
					return err
				}
				ledger.Lock()
				k.AddTally(id, tally)
				ledger.Unlock()
			}
			return nil
		})
	}
	return group.Wait()
}

func (k *Book) readTelemetry(ctx context.Context, head *bus.Message) error {
	data, err := store.Whole(ctx, k.bus, head)
	if err != nil {
		return err
	}
	var t schemas.Telemetry
	if err := proto.Unmarshal(data, &t); err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Str("subject", head.Subject).Msg("skipping unreadable telemetry")
	} else {
		k.AddTelemetry(flightOf(head), &t)
	}
	return nil
}
