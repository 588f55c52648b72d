package main

import (
	"context"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/app/forecast"
	"bushel/app/report"
	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

func surveysCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "surveys",
		Short:   "List an orchard's surveys side by side; show, rename them, or move flights between them",
		Long:    "A survey is the flights with no pause of over a week, and goes by its first day until it is renamed.",
		Example: "  bushel surveys\n  bushel surveys show 2026-09-10\n  bushel surveys rename 2026-09-10 \"Before picking\"",
		Args:    cobra.NoArgs,
	}
	id, units := addOrchardID(cmd), addUnitsFlag(cmd)
	cmd.AddCommand(surveysShowCommand(), surveysRenameCommand(), surveysMoveCommand())
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, _ []string) error {
		return printSurveys(ctx, cmd, b, *id, *units)
	})
}

func printSurveys(ctx context.Context, cmd *cobra.Command, b *bus.Bus, id string, units schemas.Units) error {
	r, err := forecast.Survey(ctx, b, id, "")
	if err != nil {
		return err
	}
	summary := r.In(units).Summary()
	return printResult(cmd, summary.Surveys, report.SurveysText(summary.Surveys, summary.Units))
}

func surveysShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show [SURVEY]",
		Short:   "Show a survey's blocks, and what became of each flight's fruit",
		Example: "  bushel surveys show\n  bushel surveys show 2026-09-10 --json",
		Args:    cobra.MaximumNArgs(1),
	}
	id, units := addOrchardID(cmd), addUnitsFlag(cmd)
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, args []string) error {
		r, err := forecast.Report(ctx, b, *id, forecast.Choice{Survey: append(args, "")[0], Units: *units})
		if err != nil {
			return err
		}
		return printResult(cmd, r.Summary(), report.PlacementText(r.Flights)+"\n"+r.Summary().String())
	})
}

func surveysRenameCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "rename SURVEY NAME",
		Short:   "Rename a survey; two surveys of one name become one",
		Example: "  bushel surveys rename 2026-09-10 \"Before picking\"",
		Args:    cobra.ExactArgs(2),
	}
	id := addOrchardID(cmd)
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, args []string) error {
		r, err := forecast.Survey(ctx, b, *id, args[0])
		if err != nil {
			return err
		}
		if _, err := farm.Edit(ctx, b, *id, func(plan *orchard.Plan) error { return plan.RenameSurvey(r.Survey.Name, args[1]) }); err != nil {
			return err
		}
		return printSurveys(ctx, cmd, b, *id, "")
	})
}

func surveysMoveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "move SURVEY FLIGHT...",
		Short:   "Move flights to a survey, which may be new; an empty name returns them to that of their day",
		Example: "  bushel surveys move \"After hail\" DJI_0031 DJI_0032\n  bushel surveys move \"\" DJI_0031",
		Args:    cobra.MinimumNArgs(2),
	}
	id := addOrchardID(cmd)
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, args []string) error {
		if _, err := flights.Find(ctx, b, *id, args[1:]...); err != nil {
			return err
		}
		if _, err := farm.Edit(ctx, b, *id, func(plan *orchard.Plan) error { return plan.MoveFlights(args[0], args[1:]...) }); err != nil {
			return err
		}
		return printSurveys(ctx, cmd, b, *id, "")
	})
}
