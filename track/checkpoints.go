package track

import (
	"context"
	"crypto/rand"

	"github.com/rs/zerolog"

	"bushel/internal/bus"
	"bushel/internal/coordination"
	"bushel/internal/store"
	"bushel/schemas"
	"bushel/track/tracker"
)

// A new snapshot is due once the deltas outweigh the last one, or after this many, which bounds a takeover's reads.
const maxDeltas = 120

// savedState names a snapshot and the deltas after it. Only what a run's fence names counts as saved.
type savedState struct {
	Generation string `json:"generation"`
	Deltas     int    `json:"deltas"`
}

// checkpoints saves a run's state under its fence.
type checkpoints struct {
	bus   *bus.Bus
	key   schemas.RunKey
	fence *coordination.Fence[savedState]
	// deltaBudget is the bytes that deltas may still add. It starts at none, so an owner never adds to another's generation.
	deltaBudget int
}

// resume fences the run's last owner, and gives the tracker as that owner last saved it.
func resume(ctx context.Context, b *bus.Bus, key schemas.RunKey, settings *schemas.Settings) (*checkpoints, *tracker.Tracker, error) {
	fence, err := coordination.Seize[savedState](ctx, b, schemas.StreamCheckpoints.Subject(key, "owner"))
	if err != nil {
		return nil, nil, err
	}
	c := &checkpoints{bus: b, key: key, fence: fence}
	t, err := c.restore(ctx, settings)
	if err != nil && ctx.Err() == nil {
		// The archive has all that the run needs, so this costs time and nothing else.
		zerolog.Ctx(ctx).Warn().Err(err).Msg("cannot use the checkpoint; tracking again from the start")
		return c, tracker.New(settings), nil
	}
	return c, t, err
}

func (c *checkpoints) restore(ctx context.Context, settings *schemas.Settings) (*tracker.Tracker, error) {
	var parts [][]byte
	for saved := c.fence.State; saved.Generation != "" && len(parts) <= saved.Deltas; {
		part, err := store.Blob(ctx, c.bus, c.subject(saved.Generation, len(parts)))
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return tracker.Restore(settings, parts...)
}

func (c *checkpoints) subject(generation string, part any) string {
	return schemas.StreamCheckpoints.Subject(c.key, generation, part)
}

// update saves the tracker if a checkpoint is due. It gives bus.ErrConflict once the run has another owner.
func (c *checkpoints) update(ctx context.Context, t *tracker.Tracker, every uint32) error {
	if t.Next()%every != 0 {
		return nil
	}
	before := c.fence.State
	var part []byte
	if c.deltaBudget > 0 && before.Deltas < maxDeltas {
		part = t.Delta()
		c.fence.State.Deltas++
		c.deltaBudget -= len(part)
	} else {
		part = t.Snapshot()
		c.fence.State = savedState{Generation: rand.Text()}
		c.deltaBudget = len(part)
	}
	if err := store.PutBlob(ctx, c.bus, c.subject(c.fence.State.Generation, c.fence.State.Deltas), part); err != nil {
		return err
	}
	if err := c.fence.Commit(ctx); err != nil {
		return err
	}
	if before.Generation != "" && before.Generation != c.fence.State.Generation {
		if err := c.bus.Purge(ctx, c.subject(before.Generation, ">")); err != nil {
			return err
		}
	}
	// Detections can outweigh their video, and no later owner needs those before the checkpoint.
	var spent []string
	for segment := t.Next() - every; segment < t.Next(); segment++ {
		spent = append(spent, c.key.DetectionsSubject(segment))
	}
	return store.Drop(ctx, c.bus, spent...)
}
