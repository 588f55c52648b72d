package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"bushel/app/roles"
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
	return asRole(cmd, roles.Wiring{}, detectRole)
}

func detectRole(_ context.Context, cmd *cobra.Command, _ *bus.Bus, wiring *roles.Wiring) error {
	options, err := detectionFlags(cmd)
	options.Drain, wiring.Detect = detectDrain, &options
	return err
}
