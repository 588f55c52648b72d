package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"bushel/app/flights"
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
		if err := schemas.CheckID("an orchard", orchard); err != nil && orchard != flights.AnyOrchard {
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
		return flights.Watch(ctx, b, filter, start, func(update flights.Update) error {
			line := string(update.JSON)
			if !asJSON {
				line = updateText(update)
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), line)
			return err
		})
	})
}

func updateText(u flights.Update) string {
	var value struct {
		schemas.FlightCount
		Visible, Fruit, Coverage, Tonnes float64
		Windfalls                        float64 `json:"windfalls"` // a yield's need not be whole
		Calibrated, Removed              bool
		Date                             schemas.Day
		Borrowed                         float64
		DiameterMM                       float64 `json:"diameter_mm"`
		US                               *schemas.USYield
	}
	name := strings.ReplaceAll(strings.TrimPrefix(u.Subject, schemas.StreamCounts.Subject()+"."), ".", " ")
	text := u.Stored.Local().Format(time.TimeOnly) + "  " + name + ": "
	switch err := json.Unmarshal(u.JSON, &value); {
	case err != nil:
		return text + err.Error()
	case value.Removed:
		return text + "removed from the orchard"
	case value.Error != "":
		return text + fmt.Sprintf("run %d failed: %s", value.Run, value.Error)
	case value.Flight != "":
		return text + fmt.Sprintf("%s apples%s in %s, %s, run %d",
			applesText(value.Count, value.Partial), andWindfalls(uint32(value.Windfalls)), clockText(value.Seconds), value.State, value.Run)
	}
	crop, size := fmt.Sprintf("%.1f t", value.Tonnes), fmt.Sprintf("%.1f mm", value.DiameterMM)
	if value.US != nil {
		crop, size = fmt.Sprintf("%.0f bu", value.US.Bushels), fmt.Sprintf("%.2f in", value.US.DiameterIn)
	}
	text += fmt.Sprintf("%.0f apples seen, %.0f %% flown, forecast %.0f apples, %s", value.Visible, 100*value.Coverage, value.Fruit, crop)
	if value.DiameterMM > 0 {
		text += ", " + size + " across"
	}
	if value.Date != "" {
		text += ", as of " + string(value.Date)
	}
	if value.Borrowed > 0 {
		text += fmt.Sprintf(", %.0f apples borrowed", value.Borrowed)
	}
	if !value.Calibrated {
		text += ", uncalibrated"
	}
	return text
}
