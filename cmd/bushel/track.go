package main

import (
	"context"
	"runtime"

	"github.com/spf13/cobra"

	"bushel/app/pipeline"
	"bushel/internal/bus"
	"bushel/track"
)

func trackCommand() *cobra.Command {
	return asRole(&cobra.Command{
		Use:     "track",
		Short:   "Link detections into unique fruit; trackers share the flights and take over from one another",
		Example: "  bushel track --nats nats://127.0.0.1:4222",
	}, startTrack)
}

func startTrack(_ context.Context, _ *cobra.Command, b *bus.Bus) (pipeline.Role, error) {
	return track.NewWorker(b, runtime.GOMAXPROCS(0)).Run, nil
}
