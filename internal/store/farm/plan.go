// Package farm keeps on the bus what belongs to an orchard as a whole: the grower's plan, the flights' telemetry, and
// the forecasts that the aggregator makes of them. The command line and the dashboard both work through it.
package farm

import (
	"context"
	"errors"
	"time"

	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/store"
	"bushel/schemas"
)

// planRecord points to a plan, which may be too large for a record.
type planRecord struct {
	Blob string `json:"blob"`
}

// PlanSubject holds the record that changes whenever an orchard's plan does.
func PlanSubject(id string) string { return schemas.RecordSubject(id, "plan", "current") }

// Plan reads an orchard's plan, which is a new one until something is set.
func Plan(ctx context.Context, b *bus.Bus, id string) (*orchard.Plan, error) {
	plan, _, _, err := loadPlan(ctx, b, id)
	return plan, err
}

func loadPlan(ctx context.Context, b *bus.Bus, id string) (plan *orchard.Plan, blob string, revision uint64, err error) {
	if err := schemas.CheckID("an orchard", id); err != nil {
		return nil, "", 0, err
	}
	for missing := ""; ; missing = blob {
		record, revision, err := store.Load[planRecord](ctx, b, PlanSubject(id))
		if record == nil {
			return orchard.NewPlan(), "", 0, err
		}
		blob = record.Blob
		// A writer may have replaced the blob since the record was read.
		if plan, err := getBlob[orchard.Plan](ctx, b, blob); !errors.Is(err, bus.ErrNotFound) || blob == missing {
			return plan, blob, revision, err
		}
	}
}

// Edit changes an orchard's plan, or nothing if change fails, and the totals follow. See the methods of orchard.Plan.
// Change runs again whenever another process writes in between.
func Edit(ctx context.Context, b *bus.Bus, id string, change func(*orchard.Plan) error) (*orchard.Plan, error) {
	for {
		plan, old, revision, err := loadPlan(ctx, b, id)
		if err != nil {
			return nil, err
		}
		flights, err := store.Flights(ctx, b, id)
		if err != nil {
			return nil, err
		}
		for _, flight := range flights {
			if flight.Created.After(plan.LastFlight) {
				plan.LastFlight = flight.Created
			}
		}
		if err := change(plan); err != nil {
			return nil, err
		}
		blob, err := putBlob(ctx, b, id, "plan", plan)
		if err != nil {
			return nil, err
		}
		_, err = store.Save(ctx, b, PlanSubject(id), planRecord{blob}, revision)
		if err == nil {
			return plan, store.Drop(ctx, b, old)
		} else if !errors.Is(err, bus.ErrConflict) {
			return nil, err
		}
		// The conflict may be with a change that was made on top of this one, whose blob is then spare too.
		if err := store.Drop(ctx, b, blob); err != nil {
			return nil, err
		}
	}
}

// SetOrchard sets or replaces an orchard's blocks and rows. Flights are placed again; none is counted again.
func SetOrchard(ctx context.Context, b *bus.Bus, id string, o *orchard.Orchard) error {
	_, err := Edit(ctx, b, id, func(plan *orchard.Plan) error { return plan.SetOrchard(o, time.Now()) })
	return err
}

// SetWithdrawn takes a flight out of every total, or puts it back. Its video and its count are kept.
func SetWithdrawn(ctx context.Context, b *bus.Bus, key schemas.FlightKey, withdrawn bool) error {
	_, err := store.UpdateFlight(ctx, b, key, func(flight *schemas.Flight) error {
		flight.Withdrawn = withdrawn
		return nil
	})
	return err
}
