// Package track is the stage that turns a flight's detections into unique fruit. Here is its worker, which owns runs, asks
// the detectors for segments and saves checkpoints. The method lies beneath it, and package tracker is the way in.
package track

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/semaphore"

	"bushel/internal/bus"
	"bushel/internal/coordination"
	"bushel/internal/metrics"
	"bushel/internal/store"
	"bushel/schemas"
)

const (
	// Runs over recordings that a worker holds in memory at once, for each priority. The others wait their turn.
	recordingsAtOnce = 8
	parkAfter        = 45 * time.Second
	// Fewer segments between checkpoints cost more writes; more leave more to track again after a takeover.
	checkpointEvery = 5
)

// errParked ends a spell of work on a run that waits for video.
var errParked = errors.New("no video is arriving")

// Worker tracks its share of the runs that are counting. Any number can run at once. NewWorker sets the fields for a
// worker that may die, and whose runs another then takes over.
type Worker struct {
	// Join finds the other trackers.
	Join coordination.Join
	// ParkAfter is how long a run waits for video before it gives up its memory and its turn.
	ParkAfter time.Duration
	// CheckpointEvery is the number of segments between checkpoints.
	CheckpointEvery uint32
	// Tracked is called once a segment's tally is stored.
	Tracked func(ctx context.Context, run schemas.RunKey, segment uint32) error

	bus   *bus.Bus
	ahead uint32
	turns map[schemas.Priority]*semaphore.Weighted
}

// NewWorker gives a worker whose runs can keep at least the given number of detector slots busy.
func NewWorker(b *bus.Bus, slots int) *Worker {
	recordings := int64(max(recordingsAtOnce, slots+1))
	return &Worker{
		Join: coordination.ByHeartbeat, ParkAfter: parkAfter, CheckpointEvery: checkpointEvery,
		Tracked: func(context.Context, schemas.RunKey, uint32) error { return nil },
		bus:     b, ahead: uint32(max(recordingAhead, 2*slots)), turns: map[schemas.Priority]*semaphore.Weighted{
			schemas.PriorityLive:   semaphore.NewWeighted(1 << 30),
			schemas.PriorityUpload: semaphore.NewWeighted(recordings),
			schemas.PriorityReplay: semaphore.NewWeighted(recordings),
		},
	}
}

// Run works until the context ends.
func (w *Worker) Run(ctx context.Context) error {
	return coordination.Share(ctx, w.bus, w.Join, coordination.Duties[schemas.RunKey]{
		// Trackers of another method share runs among themselves, or runs would fall to one that must leave them.
		Role:    fmt.Sprint("track-", schemas.Method),
		Records: schemas.FlightKey{Orchard: "*", ID: "*"}.RecordSubject(), Of: openRuns, Do: w.own,
	})
}

func openRuns(record *bus.Message) (runs []schemas.RunKey, err error) {
	flight, err := store.Decode[schemas.Flight](record)
	if err != nil {
		return nil, err
	}
	for _, run := range flight.Runs {
		if run.State == schemas.StateCounting && run.Settings.MethodVersion() <= schemas.Method {
			runs = append(runs, schemas.RunKey{Flight: flight.FlightKey, Number: run.Number})
		}
	}
	return runs, nil
}

// own takes a run from wherever it stands to its end.
func (w *Worker) own(ctx context.Context, key schemas.RunKey) (err error) {
	ctx = bus.WithRun(ctx, key)
	defer func() {
		// The core is deterministic, so a panic would go on to kill every tracker that took over.
		if cause := recover(); cause != nil {
			zerolog.Ctx(ctx).Error().Bytes("stack", debug.Stack()).Msgf("tracker fault: %v", cause)
			err = store.FailRun(ctx, w.bus, key, fmt.Errorf("a fault in the tracker, which is a bug: %v", cause))
		}
	}()
	run, err := w.pin(ctx, key)
	if err != nil || run.Settings.MethodVersion() > schemas.Method {
		return err
	}
	for {
		tally, err := store.LastTally(ctx, w.bus, key)
		var needed uint32
		switch {
		case err != nil:
			return err
		case tally.GetLast():
			return w.finish(ctx, key, tally)
		case run.Settings.MethodVersion() < schemas.Method:
			return w.restart(ctx, key, run.Settings, tally)
		case tally != nil:
			needed = tally.Segment + 1
		}
		if err := w.bus.AwaitStored(ctx, key.Flight.VideoSubject(needed)); err != nil {
			return err
		}
		if err := w.follow(ctx, key, run); bus.Ignore(err, errParked) != nil {
			return err
		}
	}
}

// pin gives a run's record. A first run takes the installation's settings, once a detector of this method
// has started.
func (w *Worker) pin(ctx context.Context, key schemas.RunKey) (*schemas.Run, error) {
	flight, err := store.Flight(ctx, w.bus, key.Flight)
	if err != nil {
		return nil, err
	}
	if flight.Run(key.Number).Settings == nil {
		defaults, err := store.Await(ctx, w.bus, schemas.DefaultsSubject, func(defaults *schemas.Defaults) bool {
			return defaults.Settings.MethodVersion() == schemas.Method
		})
		if err != nil {
			return nil, err
		}
		flight, err = store.UpdateFlight(ctx, w.bus, key.Flight, func(flight *schemas.Flight) error {
			if run := flight.Run(key.Number); run.Settings == nil {
				run.Settings = defaults.Settings
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return flight.Run(key.Number), nil
}

// follow tracks segments in order, from the run's checkpoint, until it has stored the last or video stops arriving.
func (w *Worker) follow(ctx context.Context, key schemas.RunKey, run *schemas.Run) error {
	if err := w.turns[run.Priority].Acquire(ctx, 1); err != nil {
		return err
	}
	defer w.turns[run.Priority].Release(1)
	saved, tracker, err := resume(ctx, w.bus, key, run.Settings)
	if err != nil {
		return err
	}
	zerolog.Ctx(ctx).Info().Uint32("segment", tracker.Next()).Msg("tracking")
	scheduler, err := newScheduler(ctx, w.bus, key, run, tracker.Next(), w.ahead)
	if err != nil {
		return err
	}
	defer scheduler.watcher.Close()
	for {
		detections, err := scheduler.await(ctx, tracker.Next(), w.ParkAfter)
		if err != nil {
			return err
		}
		started := time.Now()
		tracks, tally := tracker.Advance(detections)
		if err := w.publish(ctx, key, tracks, tally); err != nil {
			return err
		}
		metrics.Ctx(ctx).Passed(metrics.Track, key.Number, started, detections.Frames, detections.ArrivedUnixMs)
		if tally.Last {
			return nil
		}
		if err := saved.update(ctx, tracker, w.CheckpointEvery); err != nil {
			return err
		}
	}
}

// publish stores the tally last, because it tells everyone that the segment is done.
func (w *Worker) publish(ctx context.Context, key schemas.RunKey, tracks *schemas.Tracks, tally *schemas.Tally) error {
	if err := store.Put(ctx, w.bus, key.TracksSubject(tally.Segment), tracks); err != nil {
		return err
	}
	if err := store.Put(ctx, w.bus, key.TallySubject(tally.Segment), tally); err != nil {
		return err
	}
	return w.Tracked(ctx, key, tally.Segment)
}

// finish deletes what only the run needed before it closes the record, so that a crash in between leaks nothing.
func (w *Worker) finish(ctx context.Context, key schemas.RunKey, last *schemas.Tally) error {
	if err := store.TidyRun(ctx, w.bus, key); err != nil {
		return err
	}
	zerolog.Ctx(ctx).Info().Uint32("count", last.Count).Uint32("frames", last.Frames).Msg("counted")
	_, err := store.UpdateFlight(ctx, w.bus, key.Flight, func(flight *schemas.Flight) error {
		flight.Finish(key.Number, last)
		return nil
	})
	return err
}
