package main

import (
	"context"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"bushel/app/pipeline"
	"bushel/internal/bus"
)

// detectDrain stays under the 10 s that Docker allows between SIGTERM and SIGKILL.
const detectDrain = 8 * time.Second

func detectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "detect",
		Short: "Detect fruit in archived segments; start as many as the backlog needs",
		Long: "Detect takes segments of any flight, live ones first. --model, --threshold, --every-frame and --tracker set how\n" +
			"all new flights are counted, on every detector. Without them, the installation keeps its settings.",
		Example: "  bushel detect --nats nats://127.0.0.1:4222\n  bushel detect --device cuda --model tuned.onnx",
	}
	addDetectionFlags(cmd)
	return asRole(cmd, startDetect)
}

func startDetect(ctx context.Context, cmd *cobra.Command, b *bus.Bus) (pipeline.Role, error) {
	options, err := detectionFlags(cmd)
	if err != nil {
		return nil, err
	}
	detector, err := pipeline.OpenDetector(ctx, b, options)
	if err != nil {
		return nil, err
	}
	detector.Drain = detectDrain
	zerolog.Ctx(ctx).Info().Str("device", detector.Device()).Str("reason", detector.Reason()).Int("slots", detector.Slots()).Msg("detector loaded")
	return func(ctx context.Context) error {
		defer detector.Close()
		return detector.Run(ctx)
	}, nil
}
