package coordination

import (
	"context"

	"bushel/internal/bus"

	"golang.org/x/sync/errgroup"
)

// Lead runs work in only the leader of the workers that offer it under a name. The others stand by.
func Lead(ctx context.Context, b *bus.Bus, name string, work func(context.Context) error) error {
	watcher, err := b.Watch()
	if err != nil {
		return err
	}
	defer watcher.Close()
	members, leave, err := ByHeartbeat(ctx, b, name, watcher.Wake)
	if err != nil {
		return err
	}
	defer leave()
	deposed := func() bool { return !members.Leader() }
	await := func(ctx context.Context, holds func() bool) (err error) {
		for err == nil && !holds() {
			_, err = watcher.Wait(ctx)
		}
		return err
	}
	for ctx.Err() == nil && await(ctx, members.Leader) == nil {
		term, end := context.WithCancel(ctx)
		var working errgroup.Group
		working.Go(func() error {
			defer end()
			return bus.Ignore(work(term), context.Canceled)
		})
		_ = await(term, deposed) // ends with the term too
		end()
		if err := working.Wait(); err != nil {
			return err
		}
	}
	return ctx.Err()
}
