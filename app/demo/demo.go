// Package demo flies simulated drones over a simulated orchard, through the real pipeline and its dashboard.
package demo

import (
	"context"
	"os"
	"path/filepath"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
	"golang.org/x/sync/errgroup"

	"bushel/aggregate"
	"bushel/app/dashboard"
	"bushel/app/pipeline"
	"bushel/app/progress"
	"bushel/eval/sim"
	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/server"
	"bushel/internal/store/farm"
	"bushel/schemas"
	"bushel/track"
)

// Options describes a demo.
type Options struct {
	Layout    sim.Layout
	Detection pipeline.Detection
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
	// A scratch server would drop the video that the dashboard shows and replays.
	k, err := server.Durable(ctx, server.Options{Folder: filepath.Join(folder, "data"), Configure: func(o *natsd.Options) error {
		o.SyncAlways = false
		return nil
	}})
	if err != nil {
		return err
	}
	defer k.Close()
	b, err := k.Connect(ctx)
	if err != nil {
		return err
	}
	defer b.Close()
	detector, err := pipeline.OpenDetector(ctx, b, options.Detection)
	if err != nil {
		return err
	}
	defer detector.Close()

	options.Dashboard.Spool = folder
	group, ctx := errgroup.WithContext(ctx)
	working, stop := context.WithCancel(ctx)
	group.Go(func() error {
		return pipeline.RunRoles(working, map[string]pipeline.Role{
			"detect": detector.Run, "track": track.NewWorker(b, detector.Slots()).Run,
			"aggregate": aggregate.NewWorker(b).Run, "dashboard": dashboard.New(b, options.Dashboard).Run,
		})
	})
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
		plan.Orchard = mapOf(trees)
		return plan.AddPanels(handCounts(trees), time.Now())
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
	report, err := pipeline.Survey(ctx, b, schemas.DefaultOrchard, "")
	if err != nil {
		return nil, err
	}
	return compare(report, trees, flights), nil
}
