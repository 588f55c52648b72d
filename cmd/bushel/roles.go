package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"bushel/app/roles"
	"bushel/internal/bus"
)

// roleStartup lets a role be started a little before its server.
const roleStartup = 20 * time.Second

// role adds itself to a wiring, as the command's flags describe it.
type role func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, wiring *roles.Wiring) error

func trackCommand() *cobra.Command {
	return asRole(&cobra.Command{
		Use:     "track",
		Short:   "Link detections into unique fruit; trackers share the flights and take over from one another",
		Example: "  bushel track --nats nats://127.0.0.1:4222",
	}, roles.Wiring{Track: true})
}

func aggregateCommand() *cobra.Command {
	return asRole(&cobra.Command{
		Use:     "aggregate",
		Short:   "Publish counts; aggregators share the orchards and take over from one another",
		Example: "  bushel aggregate --nats nats://127.0.0.1:4222",
	}, roles.Wiring{Aggregate: true})
}

// asRole completes a command that runs one role against a server or cluster.
func asRole(cmd *cobra.Command, wiring roles.Wiring, flagged ...role) *cobra.Command {
	addNATSFlags(cmd)
	addRoleFlags(cmd)
	replicas := cmd.Flags().Int("replicas", 0, "copies of each stream, if this process creates them (default 3 in a cluster, otherwise 1)")
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, err := logContext(cmd)
		if err != nil {
			return err
		}
		b, err := connect(ctx, cmd, bus.Options{Replicas: *replicas, Startup: roleStartup})
		if err != nil {
			return err
		}
		defer b.Close()
		if err := b.Prepare(ctx); err != nil {
			return err
		}
		return runRoles(ctx, cmd, b, wiring, flagged...)
	}
	return cmd
}

// runRoles completes a wiring with the roles that take flags, and runs it until the process is told to stop.
func runRoles(ctx context.Context, cmd *cobra.Command, b *bus.Bus, wiring roles.Wiring, flagged ...role) error {
	for _, add := range append(flagged, metricsRole) {
		if err := add(ctx, cmd, b, &wiring); err != nil {
			return err
		}
	}
	workers, err := roles.Wire(ctx, b, wiring)
	if err != nil {
		return err
	}
	zerolog.Ctx(ctx).Info().Str("worker", b.Worker()).Msg("ready")
	defer zerolog.Ctx(ctx).Info().Msg("stopped")
	return workers.Run(ctx)
}

func metricsRole(ctx context.Context, cmd *cobra.Command, _ *bus.Bus, wiring *roles.Wiring) (err error) {
	if wiring.Metrics, wiring.MetricsPassword, err = listenHTTP(cmd, "metrics"); wiring.Metrics != nil {
		zerolog.Ctx(ctx).Info().Str("url", "http://"+wiring.Metrics.Addr().String()+"/metrics").Msg("metrics are served")
	}
	return err
}

func addRoleFlags(cmd *cobra.Command) {
	addHTTPFlags(cmd, "metrics", "", "/metrics, /healthz and /readyz")
	cmd.Flags().String("log-level", "info", "debug, info, warn or error")
}

// logContext gives the command's context with a logger: text on a terminal, and otherwise lines of JSON.
func logContext(cmd *cobra.Command) (context.Context, error) {
	name, _ := cmd.Flags().GetString("log-level")
	level, err := zerolog.ParseLevel(name)
	if err != nil {
		return nil, fmt.Errorf("--log-level is %q, and must be debug, info, warn or error", name)
	}
	out := cmd.ErrOrStderr()
	if file, ok := out.(*os.File); ok && isatty.IsTerminal(file.Fd()) {
		out = zerolog.ConsoleWriter{Out: out, TimeFormat: time.TimeOnly}
	}
	return zerolog.New(zerolog.SyncWriter(out)).Level(level).With().Timestamp().Logger().WithContext(cmd.Context()), nil
}
