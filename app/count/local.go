// Package count counts recordings in one process, and keeps nothing.
package count

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"bushel/app/flights"
	"bushel/app/forecast"
	"bushel/app/report"
	"bushel/app/roles"
	"bushel/internal/bus"
	"bushel/internal/coordination"
	"bushel/internal/orchard"
	"bushel/internal/server"
	"bushel/internal/store"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// Local is the whole pipeline in this process, on a server that has no listener and keeps nothing.
type Local struct {
	Bus *bus.Bus

	server  *server.Server
	workers *roles.Workers
	running context.Context // ends, with the cause, when a worker fails
	stop    context.CancelCauseFunc
	working sync.WaitGroup
	sending atomic.Int32 // flights in progress
}

// StartLocal starts the server and the workers, which run until Close.
func StartLocal(ctx context.Context, detection roles.Detection) (l *Local, err error) {
	l = &Local{}
	if l.server, err = server.InMemory(ctx); err != nil {
		return nil, err
	}
	if l.Bus, err = l.server.Connect(ctx); err != nil {
		l.server.Close()
		return nil, err
	}
	if l.workers, err = roles.Wire(ctx, l.Bus, roles.Counting(detection)); err != nil {
		l.Bus.Close()
		l.server.Close()
		return nil, err
	}
	l.forgoRecovery()
	l.running, l.stop = context.WithCancelCause(ctx)
	l.working.Go(func() { l.stop(l.workers.Run(l.running)) })
	return l, nil
}

// forgoRecovery suits workers that live and die together, and may be suspended together. None waits for others or takes
// over from one. Counted video is dropped, so none may give up what it holds and start again.
func (l *Local) forgoRecovery() {
	const never = 1000 * time.Hour
	w := l.workers
	w.Detect.JobTimeout, w.Detect.ChainPatience = never, never
	w.Track.Join, w.Aggregate.Join = coordination.Alone, coordination.Alone
	w.Track.ParkAfter, w.Track.CheckpointEvery = never, math.MaxUint32
	w.Track.Tracked = func(ctx context.Context, run schemas.RunKey, segment uint32) error {
		return store.Drop(ctx, l.Bus, run.Flight.VideoSubject(segment), run.DetectionsSubject(segment))
	}
}

// Close stops everything and frees the device.
func (l *Local) Close() {
	l.stop(nil)
	l.working.Wait()
	l.Bus.Close()
	l.server.Close()
}

// FlownRows gives a plan the rows that the flights show, where it has none.
func (l *Local) FlownRows(inputs []flights.Input, result *Result, plan *orchard.Plan) error {
	if err := l.sendTelemetry(inputs, result); err != nil {
		return err
	}
	return forecast.FlownRows(l.running, l.Bus, schemas.DefaultOrchard, plan)
}

// Survey works out the yield of the flights that Count has counted.
func (l *Local) Survey(inputs []flights.Input, result *Result, plan *orchard.Plan, name string) (*report.Report, error) {
	if err := l.sendTelemetry(inputs, result); err != nil {
		return nil, err
	}
	return forecast.ByPlan(l.running, l.Bus, schemas.DefaultOrchard, plan, name)
}

func (l *Local) sendTelemetry(inputs []flights.Input, result *Result) error {
	for i, input := range inputs {
		if flight := &result.Flights[i]; flight.Frames > 0 {
			warning, err := input.SendTelemetry(l.running, l.Bus, input.Flight)
			if err != nil {
				return err
			} else if warning != "" && !slices.Contains(flight.Warnings, warning) {
				flight.Warnings = append(flight.Warnings, warning)
			}
		}
	}
	return nil
}

// Freeze gives the forecast of Survey as an issued one.
func (l *Local) Freeze(plan *orchard.Plan, request forecast.Request) (*farm.Issued, error) {
	return forecast.Freeze(l.running, l.Bus, schemas.DefaultOrchard, plan, request)
}
