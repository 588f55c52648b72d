package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/internal/bus"
)

func promoteCommand() *cobra.Command {
	var orchard string
	cmd := &cobra.Command{
		Use:     "promote ID RUN",
		Short:   "Make a trial, or an earlier run, give a flight's count",
		Example: "  bushel flights row3-east\n  bushel promote row3-east 2",
		Args:    cobra.ExactArgs(2),
	}
	addOrchardFilter(cmd, &orchard)
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, args []string) error {
		number, err := strconv.Atoi(args[1])
		if err != nil {
			return fmt.Errorf("%q is not the number of a run", args[1])
		}
		found, err := flights.Find(ctx, b, orchard, args[0])
		if err != nil {
			return err
		}
		run, err := flights.Promote(ctx, b, found[0].FlightKey, number)
		if err != nil {
			return err
		}
		return printResult(cmd, run, fmt.Sprintf("%s now has the count of run %d: %d apples%s\n",
			args[0], number, run.Count, andWindfalls(run.Windfalls)))
	})
}
