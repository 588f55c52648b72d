package pipeline

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"bushel/aggregate"
	"bushel/internal/bus"
	"bushel/internal/coordination"
	"bushel/internal/server"
	"bushel/internal/store"
	"bushel/schemas"
	"bushel/track"
)

// Local is the whole pipeline in this process, on a server that has no listener and keeps nothing.
type Local struct {
	Bus      *bus.Bus
	Detector *Detector

	broker  *server.Server
	running context.Context // ends, with the cause, when a worker fails
	stop    context.CancelCauseFunc
	roles   sync.WaitGroup
	sending atomic.Int32 // flights in progress
}

// StartLocal starts the server and the workers, which run until Close.
func StartLocal(ctx context.Context, options Detection) (*Local, error) {
	s, err := server.InMemory(ctx)
	if err != nil {
		return nil, err
	}
	b, err := s.Connect(ctx)
	if err != nil {
		s.Close()
		return nil, err
	}
	detector, err := OpenDetector(ctx, b, options)
	if err != nil {
		b.Close()
		s.Close()
		return nil, err
	}
	l := &Local{Bus: b, Detector: detector, broker: s}
	l.running, l.stop = context.WithCancelCause(ctx)
	const never = 1000 * time.Hour
	detector.JobTimeout, detector.ChainPatience = never, never
	tracker, aggregator := track.NewWorker(b, detector.Slots()), aggregate.NewWorker(b)
	tracker.Join, aggregator.Join = coordination.Alone, coordination.Alone
	tracker.ParkAfter, tracker.CheckpointEvery = never, math.MaxUint32
	tracker.Tracked = func(ctx context.Context, run schemas.RunKey, segment uint32) error {
		return store.Drop(ctx, b, run.Flight.VideoSubject(segment), run.DetectionsSubject(segment))
	}
	l.roles.Go(func() {
		l.stop(RunRoles(l.running, map[string]Role{
			"detect":    detector.Run,
			"track":     tracker.Run,
			"aggregate": aggregator.Run,
		}))
	})
	return l, nil
}

// Close stops everything and frees the device.
func (l *Local) Close() {
	l.stop(nil)
	l.roles.Wait()
	l.Detector.Close()
	l.Bus.Close()
	l.broker.Close()
}
