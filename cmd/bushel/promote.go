package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/internal/bus"
	"bushel/schemas"
)

func promoteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "promote ID RUN",
		Short:   "Make a trial, or an earlier run, give a flight's count",
		Example: "  bushel flights row3-east\n  bushel promote row3-east 2",
		Args:    cobra.ExactArgs(2),
	}
	return onFlights(cmd, 1, func(ctx context.Context, b *bus.Bus, found []*schemas.Flight) error {
		number, err := strconv.Atoi(cmd.Flags().Arg(1))
		if err != nil {
			return fmt.Errorf("%q is not the number of a run", cmd.Flags().Arg(1))
		}
		run, err := flights.Promote(ctx, b, found[0].FlightKey, number)
		if err != nil {
			return err
		}
		return printResult(cmd, run, fmt.Sprintf("%s now has the count of run %d: %d apples%s\n",
			cmd.Flags().Arg(0), number, run.Count, andWindfalls(run.Windfalls)))
	})
}
