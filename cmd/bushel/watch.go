package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"bushel/app/pipeline"
	"bushel/internal/bus"
	"bushel/schemas"
)

func watchCommand() *cobra.Command {
	var orchard string
	var since time.Duration
	cmd := &cobra.Command{
		Use:     "watch [FLIGHT]",
		Short:   "Follow counts as they change",
		Long:    "Watch starts with the latest count of everything, and runs until it is stopped. With --json, each line is one message.",
		Example: "  bushel watch\n  bushel watch drone1 --json\n  bushel watch --orchard north --since 2h",
		Args:    cobra.MaximumNArgs(1),
	}
	addOrchardFilter(cmd, &orchard)
	cmd.Flags().DurationVar(&since, "since", 0, "start with all the history of this long, such as 30m or 48h")
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, ids []string) error {
		if err := schemas.CheckID("an orchard", orchard); err != nil && orchard != pipeline.AnyOrchard {
			return err
		}
		filter := schemas.StreamCounts.Subject(orchard, ">")
		for _, id := range ids {
			if err := schemas.CheckID("a flight", id); err != nil {
				return err
			}
			filter = schemas.FlightKey{Orchard: orchard, ID: id}.CountSubject()
		}
		var start time.Time
		if since > 0 {
			start = time.Now().Add(-since)
		}
		asJSON, _ := cmd.Flags().GetBool("json")
		return pipeline.Watch(ctx, b, filter, start, func(update pipeline.Update) error {
			line := string(update.JSON)
			if !asJSON {
				line = update.String()
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), line)
			return err
		})
	})
}
