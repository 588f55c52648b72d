package bus

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Sole runs work in only the senior one of the workers that offer it under a name. The others stand by.
func Sole(ctx context.Context, b *Bus, name string, work func(context.Context) error) error {
	watcher, err := b.Watch()
	if err != nil {
		return err
	}
	defer watcher.Close()
	roster, leave, err := b.Join(ctx, name, watcher.Wake)
	if err != nil {
		return err
	}
	defer leave()
	junior := func() bool { return !roster.Senior() }
	await := func(ctx context.Context, holds func() bool) (err error) {
		for err == nil && !holds() {
			_, err = watcher.Wait(ctx)
		}
		return err
	}
	for ctx.Err() == nil && await(ctx, roster.Senior) == nil {
		term, end := context.WithCancel(ctx)
		var working errgroup.Group
		working.Go(func() error {
			defer end()
			return Ignore(work(term), context.Canceled)
		})
		_ = await(term, junior) // ends with the term too
		end()
		if err := working.Wait(); err != nil {
			return err
		}
	}
	return ctx.Err()
}
