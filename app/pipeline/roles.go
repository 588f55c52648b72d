// Package pipeline puts the stages' workers together, and holds what commands do with them.
package pipeline

import (
	"context"
	"fmt"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"bushel/detect"
	"bushel/detect/vision"
	"bushel/internal/bus"
	"bushel/schemas"
)

// Role is a worker's Run, which works until its context ends.
type Role func(context.Context) error

// RunRoles runs roles, by name, until the context ends, which is no error, or one of them fails.
func RunRoles(ctx context.Context, roles map[string]Role) error {
	group, running := errgroup.WithContext(ctx)
	for name, role := range roles {
		group.Go(func() error {
			if err := role(zerolog.Ctx(running).With().Str("role", name).Logger().WithContext(running)); err != nil {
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

// Detection says how to count new flights.
type Detection struct {
	// Device is one of those in vision.DeviceHelp.
	Device string
	Model  vision.ModelFile
	// Settings are the rest, without a model.
	Settings *schemas.Settings
	// Chosen has the model and settings replace those that an operator chose earlier.
	Chosen bool
}

// Detector is the detect role with its engine.
type Detector struct {
	*detect.Engine
	*detect.Worker
}

// OpenDetector opens a device, and has the bus's new flights counted with the model and settings. Close it after Run.
func OpenDetector(ctx context.Context, b *bus.Bus, options Detection) (*Detector, error) {
	engine, err := detect.NewEngine(options.Device)
	if err != nil {
		return nil, err
	}
	detector := &Detector{engine, detect.NewWorker(b, engine)}
	onnx, err := engine.ReadModel(options.Model)
	var defaults *schemas.Defaults
	if err == nil {
		defaults, err = detector.Offer(ctx, onnx, schemas.Defaults{Settings: options.Settings, Chosen: options.Chosen})
	}
	if err != nil {
		engine.Close()
		return nil, fmt.Errorf("load the model %s: %w", options.Model.Path, err)
	}
	zerolog.Ctx(ctx).Info().Msg("new flights are counted with " + describe(defaults.Settings))
	return detector, nil
}
