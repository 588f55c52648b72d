// Package detect is the stage that turns segments of video into detections. Its worker hands each to a reader.
package detect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"bushel/detect/reader"
	"bushel/internal/bus"
	"bushel/internal/coordination"
	"bushel/internal/metrics"
	"bushel/internal/store"
	"bushel/schemas"
)

const (
	// A run fails when a job still gives an error on this attempt. More attempts outlast more passing faults.
	failAtAttempt = 5
	// A job that was handed out this often has killed its detectors, and its segment becomes a gap. Fewer would
	// mistake a string of unrelated crashes for it.
	poisonAtAttempt = 20
	// Each open chain of a recording holds a decoder; more for each slot share the slots more evenly.
	recordingJobsPerSlot = 3
)

// Worker takes segments from the queues, live ones first, and stores their detections. Any number can run at once.
type Worker struct {
	// Drain is how long segments in hand may take to finish once the worker is told to stop.
	Drain time.Duration
	// JobTimeout is how long this worker may be silent before its jobs go to another; by default 5 s.
	JobTimeout time.Duration
	// ChainPatience is how long a chain keeps its decoder for the next segment; by default a minute. After that the
	// chain is decoded again from its head.
	ChainPatience time.Duration

	bus    *bus.Bus
	models *modelCache
	slots  *slots
}

// NewWorker gives a worker that keeps all of an engine's slots busy.
func NewWorker(b *bus.Bus, engine *reader.Engine) *Worker {
	return &Worker{JobTimeout: 5 * time.Second, ChainPatience: time.Minute, bus: b, models: &modelCache{bus: b, engine: engine}, slots: &slots{size: engine.Slots()}}
}

// Run works until the context ends.
func (w *Worker) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for rank, priority := range schemas.Priorities() {
		group.Go(func() error { return w.serve(ctx, group, rank, priority) })
	}
	return group.Wait()
}

// serve holds at most one job of a queue without a slot, which leaves the others to detectors that have one.
func (w *Worker) serve(ctx context.Context, group *errgroup.Group, rank int, priority schemas.Priority) error {
	queue, err := coordination.OpenQueue(ctx, w.bus, priority, w.JobTimeout)
	if err != nil {
		return err
	}
	limit := int64(recordingJobsPerSlot * w.slots.size)
	if priority == schemas.PriorityLive {
		limit = 1 << 30 // a live chain never ends, so none may wait for another
	}
	open := semaphore.NewWeighted(limit)
	for {
		if err := open.Acquire(ctx, 1); err != nil {
			return err
		}
		claim, err := queue.Take(ctx)
		if err != nil {
			return err
		}
		slot := w.slots.ticket(rank)
		if err := slot.take(ctx); err != nil {
			claim.Return(0)
			return err
		}
		group.Go(func() error {
			defer open.Release(1)
			defer slot.release()
			w.settle(bus.WithRun(ctx, claim.Run), claim, slot)
			return nil
		})
	}
}

func (w *Worker) settle(ctx context.Context, claim *coordination.Claim, slot *ticket) {
	err := w.work(ctx, claim, slot)
	switch {
	case err == nil:
		claim.Done()
	case ctx.Err() != nil:
		claim.Return(0)
	case claim.Attempt >= failAtAttempt && !errors.Is(err, bus.ErrFull) && store.FailRun(ctx, w.bus, claim.Run, err) == nil:
		zerolog.Ctx(ctx).Error().Err(err).Msg("run failed")
		claim.Done()
	case errors.Is(err, bus.ErrFull):
		// The tracker asks again, and attempts that storage defeated must not count against the segment.
		zerolog.Ctx(ctx).Error().Err(err).Msg("cannot store detections")
		claim.Done()
	default:
		zerolog.Ctx(ctx).Warn().Err(err).Uint32("segment", claim.Segment).Msg("detection will be tried again")
		claim.Return(time.Duration(claim.Attempt) * 200 * time.Millisecond)
	}
}

// work reads a job's chain, which is usually one segment. It may stop early: the tracker asks for what it lacks.
func (w *Worker) work(ctx context.Context, claim *coordination.Claim, slot *ticket) error {
	finishing, cancel := bus.Linger(ctx, w.Drain)
	defer cancel()
	if done, err := w.bus.Has(finishing, claim.Run.DetectionsSubject(claim.Segment)); done || err != nil {
		return err
	}
	if claim.Attempt >= poisonAtAttempt {
		return w.skip(finishing, claim)
	}
	model, err := w.models.get(finishing, claim.Settings)
	if err != nil {
		return err
	}
	chain := model.NewReader(claim.Settings)
	defer chain.Close()
	for number := claim.Head; ; number++ {
		segment, err := store.Segment(finishing, w.bus, claim.Run.Flight, number)
		if segment == nil {
			return cmp.Or(err, w.missing(finishing, claim, number))
		}
		started := time.Now()
		detections, err := chain.Read(finishing, segment)
		if err != nil {
			return fmt.Errorf("detect in segment %d: %w", number, err)
		}
		slot.release()
		if number >= claim.Segment {
			if err := store.Put(finishing, w.bus, claim.Run.DetectionsSubject(number), detections); err != nil {
				return err
			}
			metrics.Ctx(ctx).Passed(metrics.Detect, claim.Run.Number, started, segment.Frames, segment.ArrivedUnixMs)
		}
		if !segment.Continued {
			return nil
		}
		if chained, err := w.awaitLink(ctx, claim.Run.Flight, number+1); !chained {
			return err
		}
		if err := slot.take(ctx); err != nil {
			return err
		}
	}
}

// missing explains a segment that is not in the archive. That is no fault if the job came late.
func (w *Worker) missing(ctx context.Context, claim *coordination.Claim, number uint32) error {
	if counted, err := w.bus.Has(ctx, claim.Run.TallySubject(claim.Segment)); counted || err != nil {
		return err
	}
	return fmt.Errorf("segment %d is no longer in the archive", number)
}

// awaitLink reports whether a segment arrives in time and is chained. It is not, if ingest died in between.
func (w *Worker) awaitLink(ctx context.Context, flight schemas.FlightKey, number uint32) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, w.ChainPatience)
	defer cancel()
	var header *schemas.Segment
	err := w.bus.Until(ctx, []string{flight.VideoSubject(number)}, func() (found bool, err error) {
		header, err = store.Header(ctx, w.bus, flight, number)
		return header != nil, err
	})
	return header.GetChained(), bus.Ignore(err, context.DeadlineExceeded)
}

// skip records a segment as a gap without decoding it.
func (w *Worker) skip(ctx context.Context, claim *coordination.Claim) error {
	segment, err := store.Header(ctx, w.bus, claim.Run.Flight, claim.Segment)
	if segment == nil {
		return err
	}
	gap := reader.Empty(segment)
	gap.LostFrames, gap.Damage = segment.Frames, fmt.Sprintf("%d detectors stopped on this video", claim.Attempt-1)
	zerolog.Ctx(ctx).Error().Uint32("segment", claim.Segment).Msg(gap.Damage)
	return store.Put(ctx, w.bus, claim.Run.DetectionsSubject(claim.Segment), gap)
}
