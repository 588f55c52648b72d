package pipeline

import (
	"context"
	"sync"
	"sync/atomic"

	"bushel/aggregate"
	"bushel/internal/broker"
	"bushel/internal/bus"
	"bushel/track"
)

// Local is the whole pipeline in this process, on a server that has no listener and keeps nothing.
type Local struct {
	Bus      *bus.Bus
	Detector *Detector

	broker  *broker.Broker
	running context.Context // ends, with the cause, when a worker fails
	stop    context.CancelCauseFunc
	roles   sync.WaitGroup
	sending atomic.Int32 // flights in progress
}

// StartLocal starts the server and the workers, which run until Close.
func StartLocal(ctx context.Context, options Detection) (*Local, error) {
	server, err := broker.Scratch(ctx)
	if err != nil {
		return nil, err
	}
	b, err := server.Connect(ctx)
	if err != nil {
		server.Close()
		return nil, err
	}
	detector, err := OpenDetector(ctx, b, options)
	if err != nil {
		b.Close()
		server.Close()
		return nil, err
	}
	l := &Local{Bus: b, Detector: detector, broker: server}
	l.running, l.stop = context.WithCancelCause(ctx)
	l.roles.Go(func() {
		l.stop(RunRoles(l.running, map[string]Role{
			"detect":    detector.Run,
			"track":     track.NewWorker(b, detector.Slots()).Run,
			"aggregate": aggregate.NewWorker(b).Run,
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
