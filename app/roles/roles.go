// Package roles wires the workers of a process: all of them for serve, count and demo, or one for a fleet.
package roles

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"runtime"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"bushel/aggregate"
	"bushel/app/dashboard"
	"bushel/ingest"
	"bushel/internal/bus"
	"bushel/internal/listen"
	"bushel/internal/metrics"
	"bushel/track"
)

// Wiring says which roles a process has. Nil and false leave one out.
type Wiring struct {
	Ingest           *ingest.LiveOptions
	Detect           *Detection
	Track, Aggregate bool
	Dashboard        *dashboard.Options
	// Metrics is a listener for them and the health checks alone. The dashboard serves them too.
	Metrics         net.Listener
	MetricsPassword string
}

// Counting is the wiring that turns archived video into counts.
func Counting(detection Detection) Wiring {
	return Wiring{Detect: &detection, Track: true, Aggregate: true}
}

// Workers are a process's roles, ready to run. Their settings may be changed until then.
type Workers struct {
	Detect    *Detector
	Track     *track.Worker
	Aggregate *aggregate.Worker

	meter *metrics.Meter
	runs  map[string]func(context.Context) error // by role
}

// Wire makes the workers. Run must follow, which frees what they hold.
func Wire(ctx context.Context, b *bus.Bus, wiring Wiring) (_ *Workers, err error) {
	w := &Workers{meter: metrics.New(), runs: map[string]func(context.Context) error{}}
	slots := runtime.GOMAXPROCS(0)
	if wiring.Detect != nil {
		if w.Detect, err = OpenDetector(ctx, b, *wiring.Detect); err != nil {
			return nil, err
		}
		w.runs["detect"], slots = w.Detect.Run, w.Detect.Slots()
	}
	if wiring.Ingest != nil {
		worker := ingest.NewWorker(w.meter.WithContext(ctx), b, *wiring.Ingest)
		w.meter.ShowLiveStreams(worker.Load)
		w.runs["ingest"] = worker.Run
	}
	if wiring.Track {
		w.Track = track.NewWorker(b, slots)
		w.runs["track"] = w.Track.Run
	}
	if wiring.Aggregate {
		w.Aggregate = aggregate.NewWorker(b)
		w.meter.ShowBacklog(b)
		w.runs["aggregate"] = w.Aggregate.Run
	}
	for stage := range w.runs {
		w.meter.Expect(metrics.Stage(stage))
	}
	if wiring.Dashboard != nil {
		w.runs["dashboard"] = dashboard.New(b, *wiring.Dashboard).Run
	}
	if wiring.Metrics != nil {
		w.runs["metrics"] = func(ctx context.Context) error {
			return listen.ServeHTTP(ctx, wiring.Metrics, w.meter.Handler(b, wiring.MetricsPassword, http.NotFoundHandler()))
		}
	}
	return w, nil
}

// Run works until the context ends, which is no error, or a role fails.
func (w *Workers) Run(ctx context.Context) error {
	if w.Detect != nil {
		defer w.Detect.Close()
	}
	group, running := errgroup.WithContext(w.meter.WithContext(ctx))
	for name, run := range w.runs {
		group.Go(func() error {
			if err := run(zerolog.Ctx(running).With().Str("role", name).Logger().WithContext(running)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}
