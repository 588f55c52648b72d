package main

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/internal/bus"
	"bushel/schemas"
)

// A command that someone is waiting for outlasts a restart of the server, and then gives up.
const clientPatience = 30 * time.Second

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
	cmd.Flags().StringVar(orchard, "orchard", flights.AnyOrchard, "look only in this orchard")
}

// onFlights is asClient for a command whose arguments are flights' IDs, or the first so many of them if ids is above 0.
func onFlights(cmd *cobra.Command, ids int, run func(ctx context.Context, b *bus.Bus, found []*schemas.Flight) error) *cobra.Command {
	var orchard string
	addOrchardFilter(cmd, &orchard)
	return asClient(cmd, func(ctx context.Context, _ *cobra.Command, b *bus.Bus, args []string) error {
		found, err := flights.Find(ctx, b, orchard, args[:cmp.Or(ids, len(args))]...)
		if err != nil {
			return err
		}
		return run(ctx, b, found)
	})
}
