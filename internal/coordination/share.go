package coordination

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"bushel/internal/bus"

	"github.com/rs/zerolog"
)

// restartPause lets workers that disagree about an owner hear from each other before one tries again.
const restartPause = time.Second

// Duties describes work that needs one owner at a time, such as a run or an orchard.
type Duties[K comparable] struct {
	// Role names the workers that share the duties.
	Role string
	// Records is a filter on the records that duties arise from.
	Records string
	// Of lists the duties that a record calls for as it now stands.
	Of func(record *bus.Message) ([]K, error)
	// Do performs a duty until it is done or its context ends. After an error it is called again.
	Do func(ctx context.Context, duty K) error
}

// Share performs this worker's share of some duties until the context ends, and takes over those of workers that die.
func Share[K comparable](ctx context.Context, b *bus.Bus, join Join, duties Duties[K]) error {
	watcher, err := b.Watch(duties.Records)
	if err != nil {
		return err
	}
	defer watcher.Close()
	members, leave, err := join(ctx, b, duties.Role, watcher.Wake)
	if err != nil {
		return err
	}
	defer leave()
	var working sync.WaitGroup
	defer working.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	records := b.Cursor(duties.Records)
	open := map[string][]K{} // by the record's subject
	running := map[K]context.CancelFunc{}
	for {
		err := records.Read(ctx, func(record *bus.Message) error {
			called, err := duties.Of(record)
			if err != nil {
				zerolog.Ctx(ctx).Error().Err(err).Msg("skipping an unreadable record")
			}
			if open[record.Subject] = called; len(called) == 0 {
				delete(open, record.Subject)
			}
			return nil
		})
		if err != nil {
			return err
		}
		mine := map[K]bool{}
		for _, duty := range slices.Concat(slices.Collect(maps.Values(open))...) {
			mine[duty] = mine[duty] || members.Owns(fmt.Sprint(duty))
		}
		for duty, cancel := range running {
			if !mine[duty] {
				cancel()
				delete(running, duty)
			}
		}
		for duty, owned := range mine {
			if owned && running[duty] == nil {
				ctx, cancel := context.WithCancel(ctx)
				running[duty] = cancel
				working.Go(func() { persist(ctx, duties, duty) })
			}
		}
		if _, err := watcher.Wait(ctx); err != nil {
			return err
		}
	}
}

func persist[K comparable](ctx context.Context, duties Duties[K], duty K) {
	for {
		err := duties.Do(ctx, duty)
		if err == nil || ctx.Err() != nil {
			return
		}
		if log := zerolog.Ctx(ctx); errors.Is(err, bus.ErrConflict) {
			log.Info().Str("duty", fmt.Sprint(duty)).Msg("fenced by another owner")
		} else {
			log.Error().Err(err).Str("duty", fmt.Sprint(duty)).Msg("starting again")
		}
		if bus.Sleep(ctx, restartPause) != nil {
			return
		}
	}
}
