package roles

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"bushel/detect"
	"bushel/detect/reader"
	"bushel/detect/yolo"
	"bushel/internal/bus"
	"bushel/schemas"
)

// Detection says how to count new flights.
type Detection struct {
	// Device is one of those in inference.DeviceHelp.
	Device string
	Model  yolo.ModelFile
	// Settings are the rest, without a model.
	Settings *schemas.Settings
	// Chosen has the model and settings replace those that an operator chose earlier.
	Chosen bool
	// Drain is how long segments in hand may take to finish once the process is told to stop.
	Drain time.Duration
}

// Detector is the detect role with its engine.
type Detector struct {
	*reader.Engine
	*detect.Worker
}

// OpenDetector opens a device, and has the bus's new flights counted with the model and settings. Close it after Run.
func OpenDetector(ctx context.Context, b *bus.Bus, options Detection) (*Detector, error) {
	engine, err := reader.NewEngine(options.Device)
	if err != nil {
		return nil, err
	}
	engine.Log = *zerolog.Ctx(ctx)
	detector := &Detector{engine, detect.NewWorker(b, engine)}
	detector.Drain = options.Drain
	onnx, err := options.Model.Read(engine.Runtime)
	var defaults *schemas.Defaults
	if err == nil {
		defaults, err = detector.Offer(ctx, onnx, schemas.Defaults{Settings: options.Settings, Chosen: options.Chosen})
	}
	if err != nil {
		engine.Close()
		return nil, fmt.Errorf("load the model %s: %w", options.Model.Path, err)
	}
	zerolog.Ctx(ctx).Info().Str("device", detector.Device()).Str("reason", detector.Reason()).Str("decoder", cmp.Or(detector.Decoder(), "software")).
		Int("slots", detector.Slots()).Msg("detector loaded")
	zerolog.Ctx(ctx).Info().Msg("new flights are counted with " + defaults.Settings.Summary())
	return detector, nil
}
