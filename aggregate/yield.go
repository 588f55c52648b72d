package aggregate

import (
	"cmp"
	"context"
	"reflect"
	"time"

	"bushel/internal/bus"
	"bushel/internal/coordination"
	"bushel/internal/orchard"
	"bushel/internal/store"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// yieldPause is the least rest between two rounds of an orchard's yield. Longer spares the server while many flights
// are live; shorter lets the totals follow sooner. A round that takes longer rests as long as it took.
const yieldPause = 300 * time.Millisecond

// yieldOwner publishes an orchard's yield. It runs beside the flights' counts, so that reading a large orchard's
// fruit after a restart does not hold those up.
type yieldOwner struct {
	*Reader
	id        string
	publisher *publisher
	forecasts *farm.ForecastStore
	planned   *orchard.Orchard
	shown     farm.Position   // of the latest counts
	blocks    map[string]bool // the IDs of the blocks that have a count standing
}

// ownYield works until the context ends. It reads no fruit until the orchard has blocks and rows.
func ownYield(ctx context.Context, b *bus.Bus, id string, fence *coordination.Fence[struct{}]) error {
	sources := farm.Sources(id)
	if _, err := store.Await(ctx, b, farm.PlanSubject(id), func(*struct{}) bool { return true }); err != nil {
		return err
	}
	watcher, err := b.Watch(sources[:]...)
	if err != nil {
		return err
	}
	defer watcher.Close()
	o := &yieldOwner{
		Reader: NewReader(b, id), id: id,
		publisher: &publisher{bus: b, fence: fence, latest: map[string]*published{}},
	}
	if o.forecasts, err = farm.OpenForecastStore(ctx, b, id); err != nil {
		return err
	}
	if err := o.loadBlocks(ctx); err != nil {
		return err
	}
	for {
		start := time.Now()
		if worked, err := o.round(ctx); err != nil {
			return err
		} else if worked {
			_ = bus.Sleep(ctx, min(max(yieldPause, time.Since(start)), 10*yieldPause)) // Wait sees a context that ends
		}
		if _, err := watcher.Wait(ctx); err != nil {
			return err
		}
	}
}

// loadBlocks finds the blocks that an earlier owner published, since the orchard may have lost some.
func (o *yieldOwner) loadBlocks(ctx context.Context) error {
	o.blocks = map[string]bool{}
	forecast, err := farm.Forecast(ctx, o.bus, o.id, "")
	if err != nil {
		return bus.Ignore(err, orchard.ErrNoOrchard)
	}
	for _, block := range forecast.Blocks {
		o.blocks[block.ID] = true
	}
	return nil
}

func (o *yieldOwner) round(ctx context.Context) (worked bool, err error) {
	err = o.read(ctx, farm.FromPlan, func(*bus.Message) error {
		plan, err := farm.Plan(ctx, o.bus, o.id)
		if err == nil {
			o.SetPlan(plan)
			o.planned = plan.Orchard
		}
		return err
	})
	if err != nil || o.planned == nil {
		return false, err
	}
	if err := o.CatchUp(ctx); err != nil {
		return false, err
	}
	if o.position == o.shown {
		return false, nil
	}
	if with := o.FlownRows(); with != nil {
		return false, o.keepRows(ctx, with) // the new plan starts the next round
	}
	o.shown = o.position
	if err := o.publishCounts(ctx); err != nil {
		return false, err
	}
	forecasts := o.Forecasts()
	if err := o.publisher.fence.Check(ctx); err != nil {
		return false, err
	}
	return true, o.forecasts.Store(ctx, forecasts, o.position)
}

// keepRows stores the rows that flights gave, unless the map has been changed meanwhile.
func (o *yieldOwner) keepRows(ctx context.Context, with *orchard.Orchard) error {
	_, err := farm.Edit(ctx, o.bus, o.id, func(plan *orchard.Plan) error {
		if !reflect.DeepEqual(plan.Orchard, o.planned) {
			return nil
		}
		return plan.SetOrchard(with, time.Now())
	})
	return err
}

// publishCounts publishes each block's latest figure, and then their total.
func (o *yieldOwner) publishCounts(ctx context.Context) error {
	f, err := o.Totals("")
	if err != nil {
		return err
	}
	gone, counts := o.blocks, []schemas.YieldCount(nil)
	o.blocks = map[string]bool{}
	for _, block := range f.Blocks {
		o.blocks[block.ID] = true
		delete(gone, block.ID)
		counts = append(counts, schemas.YieldCount{Block: block.ID, Name: block.Name, Survey: cmp.Or(block.Survey, f.Survey.Name), Yield: block.Yield})
	}
	for id := range gone {
		counts = append(counts, schemas.YieldCount{Block: id, Name: id, Survey: f.Survey.Name, Removed: true})
	}
	for _, count := range append(counts, schemas.YieldCount{Name: f.Name, Survey: f.Survey.Name, Yield: f.Survey.Yield, Unplaced: f.Survey.Unplaced}) {
		subject := schemas.TotalSubject(o.id)
		if count.Orchard = o.id; count.Block != "" {
			subject = schemas.BlockSubject(o.id, count.Block)
		}
		if err := o.publisher.publish(ctx, subject, &count, &count.Version, &count.Time); err != nil {
			return err
		}
	}
	return nil
}
