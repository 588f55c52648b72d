package coordination

import (
	"context"
	"errors"

	"bushel/internal/bus"
	"bushel/internal/store"
)

// Fence is the ownership of a duty, with a little state that passes from owner to owner. Seizing it makes every
// later Commit of the owner before fail with ErrConflict, however long that owner was frozen.
type Fence[S any] struct {
	Worker string `json:"worker"`
	State  S      `json:"state"`

	bus      *bus.Bus
	subject  string
	revision uint64
}

// Seize takes over the fence under a subject, with the state that was last committed.
func Seize[S any](ctx context.Context, b *bus.Bus, subject string) (*Fence[S], error) {
	fence, revision, err := store.Update(ctx, b, subject, func(fence *Fence[S]) error {
		fence.Worker = b.Worker()
		return nil
	})
	if err != nil {
		return nil, err
	}
	fence.bus, fence.subject, fence.revision = b, subject, revision
	return fence, nil
}

// Commit stores the state, unless another owner has seized the fence.
func (f *Fence[S]) Commit(ctx context.Context) error {
	revision, err := store.Save(ctx, f.bus, f.subject, f, f.revision)
	if err == nil {
		f.revision = revision
	}
	return err
}

// Check gives ErrConflict if another owner has seized the fence.
func (f *Fence[S]) Check(ctx context.Context) error {
	stored, err := f.bus.Last(ctx, f.subject)
	if errors.Is(err, bus.ErrNotFound) || err == nil && stored.Sequence != f.revision {
		return bus.ErrConflict
	}
	return err
}
