package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bushel/app/forecast"
	"bushel/app/report"
	"bushel/internal/bus"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

func forecastCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "forecast",
		Short:   "Issue a forecast, which freezes it, and see its error once the bins are picked",
		Example: "  bushel forecast issue \"To the packhouse\"\n  bushel forecast list",
	}
	cmd.AddCommand(forecastIssueCommand(), forecastListCommand(), forecastShowCommand())
	return cmd
}

func forecastIssueCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "issue [NAME]",
		Short:   "Freeze the forecast, with its inputs, settings and model",
		Long:    "Nothing changes an issued forecast, and it cannot be removed. Without a name it goes by today's date.",
		Example: "  bushel forecast issue\n  bushel forecast issue \"After thinning\" --survey 2026-07-07",
		Args:    cobra.MaximumNArgs(1),
	}
	id, units := addOrchardID(cmd), addUnitsFlag(cmd)
	survey := cmd.Flags().String("survey", "", "the survey's name (default the current one)")
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, args []string) error {
		issued, err := forecast.Issue(ctx, b, *id, forecast.Request{Name: append(args, "")[0], Survey: *survey})
		if err != nil {
			return err
		}
		summary := forecast.Frozen(issued).In(*units).Summary()
		return printResult(cmd, summary, summary.String()+"Write its report with `bushel report --issued "+issued.ID+"`\n")
	})
}

func forecastListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the issued forecasts by season, each with its error against what was picked",
		Long:    "Only blocks that have been picked are compared. An error above zero is a forecast that was too high.",
		Example: "  bushel forecast list\n  bushel forecast list --season 2026 --units us",
		Args:    cobra.NoArgs,
	}
	id, units := addOrchardID(cmd), addUnitsFlag(cmd)
	season := cmd.Flags().Int("season", 0, "list only the forecasts of this year's harvest")
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, _ []string) error {
		outcomes, err := forecast.Outcomes(ctx, b, *id, *season)
		if err != nil {
			return err
		} else if len(outcomes) == 0 {
			return printResult(cmd, outcomes, "No forecast has been issued.\n")
		}
		if *units == "" {
			plan, err := farm.Plan(ctx, b, *id)
			if err != nil {
				return err
			}
			*units = plan.Units
		}
		return printResult(cmd, outcomes, report.OutcomesText(outcomes, *units))
	})
}

func forecastShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show NAME",
		Short:   "Show an issued forecast, what it was made from, and its error",
		Example: "  bushel forecast show \"To the packhouse\"\n  bushel forecast show 2026-09-12 --json",
		Args:    cobra.ExactArgs(1),
	}
	id, units := addOrchardID(cmd), addUnitsFlag(cmd)
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, args []string) error {
		issued, err := farm.FindIssued(ctx, b, *id, args[0])
		if err != nil {
			return err
		}
		outcome, err := forecast.Outcome(ctx, b, *id, issued)
		if err != nil {
			return err
		}
		return printIssued(cmd, issued, outcome, *units)
	})
}

// printIssued shows a frozen forecast, the runs behind it, and its error.
func printIssued(cmd *cobra.Command, issued *farm.Issued, outcome schemas.Outcome, units schemas.Units) error {
	summary := forecast.Frozen(issued).In(units).Summary()
	summary.Issued = []schemas.Outcome{outcome}
	var made []string
	for _, flight := range issued.Flights {
		if settings := flight.Settings.Summary(); flight.Settings != nil && !slices.Contains(made, settings) {
			made = append(made, settings)
		}
	}
	return printResult(cmd, struct {
		*report.Summary
		Program string              `json:"program"`
		Flights []farm.IssuedFlight `json:"flights"`
	}{summary, issued.Program, issued.Flights},
		fmt.Sprintf("%s\nFlights behind it: %d. Made by %s\n", summary, len(issued.Flights), strings.Join(append([]string{"bushel " + issued.Program}, made...), "; ")))
}
