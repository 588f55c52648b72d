package main

import (
	"context"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/internal/bus"
	"bushel/internal/store/farm"
)

func withdrawCommand() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:     "withdraw FLIGHT...",
		Short:   "Take flights out of every total; their video and counts are kept",
		Example: "  bushel withdraw DJI_0007\n  bushel withdraw DJI_0007 --undo",
		Args:    cobra.MinimumNArgs(1),
	}
	addOrchardFilter(cmd, &id)
	undo := cmd.Flags().Bool("undo", false, "put the flights back")
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, ids []string) error {
		found, err := flights.Find(ctx, b, id, ids...)
		if err != nil {
			return err
		}
		change := farm.Withdraw
		if *undo {
			change = farm.Restore
		}
		for _, flight := range found {
			if err := change(ctx, b, flight.FlightKey); err != nil {
				return err
			}
		}
		return printYield(ctx, cmd, b, found[0].Orchard)
	})
}
