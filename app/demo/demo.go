// Package demo flies simulated drones over a simulated orchard, through the real pipeline and its dashboard.
package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
	"golang.org/x/sync/errgroup"

	"bushel/app/dashboard"
	"bushel/app/forecast"
	"bushel/app/progress"
	"bushel/app/roles"
	"bushel/eval/sim"
	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/server"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

type Options struct {
	Layout    sim.Layout
	Detection roles.Detection
	Dashboard dashboard.Options
	// Bar may be nil.
	Bar *progress.Bar
}

// Run flies the survey and gives its result to landed. The dashboard is up until that returns. Nothing is left on disk.
func Run(ctx context.Context, options Options, landed func(context.Context, *Result) error) error {
	defer options.Dashboard.Listener.Close()
	trees, err := plant(options.Layout)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "bushel-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	// A server in memory would drop the video that the dashboard shows and replays.
	s, err := server.Durable(ctx, server.Options{Folder: filepath.Join(folder, "data"), Configure: func(o *natsd.Options) error {
		o.SyncAlways = false
		return nil
	}})
	if err != nil {
		return err
	}
	defer s.Close()
	b, err := s.Connect(ctx)
	if err != nil {
		return err
	}
	defer b.Close()
	wiring := roles.Counting(options.Detection)
	options.Dashboard.Spool, wiring.Dashboard = folder, &options.Dashboard
	workers, err := roles.Wire(ctx, b, wiring)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	working, stop := context.WithCancel(ctx)
	group.Go(func() error { return workers.Run(working) })
	group.Go(func() error {
		defer stop()
		result, err := survey(ctx, b, trees, folder, options.Bar)
		if err != nil {
			return err
		}
		return landed(ctx, result)
	})
	return group.Wait()
}

// survey does what a grower would: sets the blocks and rows, enters hand counts, and has the drones fly.
func survey(ctx context.Context, b *bus.Bus, trees *sim.Orchard, folder string, bar *progress.Bar) (*Result, error) {
	_, err := farm.Edit(ctx, b, schemas.DefaultOrchard, func(plan *orchard.Plan) error {
		return errors.Join(plan.SetOrchard(mapOf(trees), time.Now()), plan.AddPanels(handCounts(trees), time.Now()))
	})
	if err != nil {
		return nil, err
	}
	flights := mission(trees)
	group, flying := errgroup.WithContext(ctx)
	for number := range drones {
		d := drone{bus: b, folder: folder}
		for i := number; i < len(flights); i += drones {
			flights[i].key, flights[i].task = nameOf(number, len(d.flights)), bar.Add(flights[i].Frames())
			d.flights = append(d.flights, flights[i])
		}
		group.Go(func() error { return d.fly(flying) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	report, err := forecast.Survey(ctx, b, schemas.DefaultOrchard, "")
	if err != nil {
		return nil, err
	}
	return compare(report, trees, flights), nil
}
