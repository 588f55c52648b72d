package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/internal/bus"
	"bushel/schemas"
)

func flightsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "flights [ID...]",
		Short:   "List flights with their counts and backlog; with IDs, their gaps and runs too",
		Example: "  bushel flights\n  bushel flights row3-east\n  bushel flights --orchard north --json",
	}
	return onFlights(cmd, 0, func(ctx context.Context, b *bus.Bus, found []*schemas.Flight) error {
		statuses, err := flights.StatusOf(ctx, b, found)
		if err != nil {
			return err
		}
		if cmd.Flags().NArg() > 0 {
			return printResult(cmd, statuses, runsText(statuses))
		}
		return printResult(cmd, statuses, flightsText(statuses))
	})
}

func flightsText(statuses []flights.Status) string {
	if len(statuses) == 0 {
		return "There are no flights yet. Send one with `bushel upload`, or publish to rtmp://HOST/live/NAME.\n"
	}
	return tabulate("ORCHARD\tFLIGHT\tSTARTED\tSTATE\tAPPLES\tWINDFALLS\tRUN\tARCHIVED\tBACKLOG", func(row func(string, ...any)) {
		for _, s := range statuses {
			row("%s\t%s\t%s\t%s\t%s\t%d\t%d\t%s\t%s", s.Orchard, s.ID, s.Created.Local().Format(minutes), s.State,
				applesText(s.Count, s.Partial), s.Windfalls, s.Run, clockText(s.ArchivedSeconds), clockText(s.BacklogSeconds))
		}
	})
}

// runsText gives the table, then each flight's gaps, warnings and runs.
func runsText(statuses []flights.Status) string {
	text := flightsText(statuses)
	for _, s := range statuses {
		text += "\n"
		for _, note := range noteLines(s.ID, s.Counted) {
			text += note + "\n"
		}
		text += tabulate("FLIGHT\tRUN\tSTARTED\tSTATE\tAPPLES\tWINDFALLS\tSETTINGS", func(row func(string, ...any)) {
			for _, run := range s.Runs {
				row("%s\t%d\t%s\t%s\t%d\t%d\t%s", s.ID, run.Number, run.Created.Local().Format(minutes), standing(s, run),
					run.Count, run.Windfalls, run.Settings.Summary())
			}
		})
	}
	return text
}

const minutes = "2006-01-02 15:04"

func standing(s flights.Status, run schemas.Run) string {
	restart := slices.IndexFunc(s.Runs, func(other schemas.Run) bool { return other.Restarts == run.Number })
	switch {
	case restart >= 0:
		return fmt.Sprintf("restarted as run %d", s.Runs[restart].Number)
	case run.State == schemas.StateFailed:
		return "failed: " + run.Error
	case run.State != schemas.StateDone:
		return string(run.State)
	case run.Number == s.Run:
		return "current"
	case run.Trial:
		return "trial"
	}
	return "superseded"
}
