package main

import (
	"context"

	"github.com/spf13/cobra"

	"bushel/app/pipeline"
	"bushel/internal/bus"
)

func flightsCommand() *cobra.Command {
	var orchard string
	cmd := &cobra.Command{
		Use:     "flights [ID...]",
		Short:   "List flights with their counts and backlog; with IDs, their gaps and runs too",
		Example: "  bushel flights\n  bushel flights row3-east\n  bushel flights --orchard north --json",
	}
	addOrchardFilter(cmd, &orchard)
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, ids []string) error {
		flights, err := pipeline.Find(ctx, b, orchard, ids...)
		if err != nil {
			return err
		}
		statuses, err := pipeline.StatusOf(ctx, b, flights)
		if err != nil {
			return err
		}
		if len(ids) > 0 {
			return printResult(cmd, statuses, statuses.Details())
		}
		return printResult(cmd, statuses, statuses.String())
	})
}
