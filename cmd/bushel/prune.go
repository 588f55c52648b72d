package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/internal/bus"
	"bushel/schemas"
)

func pruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "prune ID...",
		Short:   "Delete flights' video from the archive, and keep their counts",
		Long:    "Nothing else ever deletes video. A pruned flight cannot be replayed until its recording is uploaded again.",
		Example: "  bushel export row3-east --video row3-east.mp4 && bushel prune row3-east",
		Args:    cobra.MinimumNArgs(1),
	}
	return onFlights(cmd, 0, func(ctx context.Context, b *bus.Bus, found []*schemas.Flight) (failures error) {
		pruned, text := []schemas.FlightKey{}, ""
		for _, flight := range found {
			err := flights.Prune(ctx, b, flight)
			if failures = errors.Join(failures, err); err == nil {
				pruned, text = append(pruned, flight.FlightKey), text+"Deleted the video of "+flight.ID+"\n"
			}
		}
		return errors.Join(failures, printResult(cmd, pruned, text))
	})
}
