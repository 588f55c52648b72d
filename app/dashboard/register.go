package dashboard

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"bushel/app/flights"
	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// restFor is how long the status of a flight at rest is reused. Only pruning, and uploading it again, change it
// without changing the record.
const restFor = 30 * time.Second

// register follows the orchards and their flights, so that a page which asks every second costs only what has changed.
type register struct {
	bus            *bus.Bus
	mutex          sync.Mutex
	records, plans *bus.Cursor
	flights        map[string]map[string]*entry // by orchard, then ID
}

type entry struct {
	record *schemas.Flight
	status flights.Status
	read   time.Time
}

func newRegister(b *bus.Bus) *register {
	return &register{
		bus: b, flights: map[string]map[string]*entry{},
		records: b.Cursor(schemas.FlightKey{Orchard: "*", ID: "*"}.RecordSubject()), plans: b.Cursor(farm.PlanSubject("*")),
	}
}

func (g *register) catchUp(ctx context.Context) error {
	enrol := func(record *bus.Message) map[string]*entry {
		id := schemas.RecordOrchard(record.Subject)
		if g.flights[id] == nil {
			g.flights[id] = map[string]*entry{}
		}
		return g.flights[id]
	}
	if err := g.plans.Read(ctx, func(plan *bus.Message) error { enrol(plan); return nil }); err != nil {
		return err
	}
	return g.records.Read(ctx, func(record *bus.Message) error {
		flight, err := store.Decode[schemas.Flight](record)
		if err == nil {
			enrol(record)[flight.ID] = &entry{record: flight}
		}
		return err
	})
}

// orchards lists every orchard that has a plan or a flight, without its total.
func (g *register) orchards(ctx context.Context) ([]Orchard, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	orchards, err := []Orchard{}, g.catchUp(ctx)
	for _, id := range slices.Sorted(maps.Keys(g.flights)) {
		orchards = append(orchards, Orchard{ID: id, Flights: len(g.flights[id])})
	}
	return orchards, err
}

// statuses lists an orchard's flights, oldest first.
func (g *register) statuses(ctx context.Context, orchard string) ([]flights.Status, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if err := g.catchUp(ctx); err != nil {
		return nil, err
	}
	statuses := []flights.Status{}
	for _, e := range g.flights[orchard] {
		if time.Since(e.read) > restFor || !e.atRest() {
			fresh, err := flights.StatusOf(ctx, g.bus, []*schemas.Flight{e.record})
			if err != nil {
				return nil, err
			}
			e.status, e.read = fresh[0], time.Now()
		}
		statuses = append(statuses, e.status)
	}
	slices.SortFunc(statuses, func(a, b flights.Status) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	return statuses, nil
}

// atRest holds once the run has ended and the published count has caught up with the record.
func (e *entry) atRest() bool {
	run, state := e.record.Run(e.record.Current), schemas.StateWithdrawn
	if !e.record.Withdrawn {
		state = run.State
	}
	return run.State.Settled() && e.status.Run == run.Number && e.status.State == state
}
