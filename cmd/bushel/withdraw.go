package main

import (
	"context"

	"github.com/spf13/cobra"

	"bushel/internal/bus"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

func withdrawCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "withdraw FLIGHT...",
		Short:   "Take flights out of every total; their video and counts are kept",
		Example: "  bushel withdraw DJI_0007\n  bushel withdraw DJI_0007 --undo",
		Args:    cobra.MinimumNArgs(1),
	}
	undo := cmd.Flags().Bool("undo", false, "put the flights back")
	return onFlights(cmd, 0, func(ctx context.Context, b *bus.Bus, found []*schemas.Flight) error {
		for _, flight := range found {
			if err := farm.SetWithdrawn(ctx, b, flight.FlightKey, !*undo); err != nil {
				return err
			}
		}
		return printYield(ctx, cmd, b, found[0].Orchard)
	})
}
