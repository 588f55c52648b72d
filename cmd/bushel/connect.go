package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"bushel/app/pipeline"
	"bushel/internal/bus"
)

const (
	// A role may be started a little before its server.
	roleStartup = 20 * time.Second
	// A command that someone is waiting for outlasts a restart of the server, and then gives up.
	clientPatience = 30 * time.Second
)

// connect reaches the server that the command's flags name.
func connect(ctx context.Context, cmd *cobra.Command, options bus.Options) (*bus.Bus, error) {
	urls, _ := cmd.Flags().GetString("nats")
	var err error
	if options.NATS, err = credentials(cmd); err != nil {
		return nil, err
	}
	return bus.Connect(ctx, urls, options)
}

func addNATSFlags(cmd *cobra.Command) {
	cmd.Flags().String("nats", "nats://127.0.0.1:4222", "the NATS server, or a cluster's servers separated by commas")
	addCredentialFlags(cmd)
}

// asClient completes a command that does one job against a running pipeline.
func asClient(cmd *cobra.Command, run func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, args []string) error) *cobra.Command {
	addNATSFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		b, err := connect(cmd.Context(), cmd, bus.Options{Patience: clientPatience, SlowLink: true})
		if err != nil {
			return err
		}
		defer b.Close()
		return run(cmd.Context(), cmd, b, args)
	}
	return cmd
}

// addOrchardFilter adds the flag of a command that looks flights up.
func addOrchardFilter(cmd *cobra.Command, orchard *string) {
	cmd.Flags().StringVar(orchard, "orchard", pipeline.AnyOrchard, "look only in this orchard")
}

// roleStarter makes a role from the command's flags.
type roleStarter func(ctx context.Context, cmd *cobra.Command, b *bus.Bus) (pipeline.Role, error)

// asRole completes a command that runs one role against a server or cluster.
func asRole(cmd *cobra.Command, start roleStarter) *cobra.Command {
	addNATSFlags(cmd)
	addLogFlags(cmd)
	addMetricsFlags(cmd)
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
		return runRoles(ctx, cmd, b, map[string]roleStarter{cmd.Name(): start})
	}
	return cmd
}

// runRoles starts roles, by name, and runs them until the process is told to stop.
func runRoles(ctx context.Context, cmd *cobra.Command, b *bus.Bus, starters map[string]roleStarter) error {
	ctx, roles, err := startMetrics(ctx, cmd, b, starters)
	if err != nil {
		return err
	}
	for name, start := range starters {
		role, err := start(ctx, cmd, b)
		if err != nil {
			return err
		}
		roles[name] = role
	}
	zerolog.Ctx(ctx).Info().Str("worker", b.Worker()).Msg("ready")
	defer zerolog.Ctx(ctx).Info().Msg("stopped")
	return pipeline.RunRoles(ctx, roles)
}

func addLogFlags(cmd *cobra.Command) {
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
