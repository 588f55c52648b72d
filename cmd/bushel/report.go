package main

import (
	"context"

	"github.com/spf13/cobra"

	"bushel/app/forecast"
	"bushel/app/report"
	"bushel/internal/bus"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Write a survey's printable report, with its exports and thinning map",
		Long:  "Report reads from a running system. For recordings on disk, see `bushel count --orchard FILE --report FOLDER`.",
		Example: "  bushel report\n" +
			"  bushel report --survey 2026-09-10 --out september --fruit\n" +
			"  bushel report --issued \"To the packhouse\" --units us --out forecast.html",
		Args: cobra.NoArgs,
	}
	id, units := addOrchardID(cmd), addUnitsFlag(cmd)
	survey := cmd.Flags().String("survey", "", "the survey's name (default the current one)")
	issued := cmd.Flags().String("issued", "", "write this issued forecast, as it was frozen")
	out := cmd.Flags().String("out", "report", "the folder to write, or an .html file for the page alone")
	fruit := cmd.Flags().Bool("fruit", false, "export every single fruit too")
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, _ []string) error {
		r, err := forecast.Report(ctx, b, *id, forecast.Choice{Survey: *survey, Issued: *issued, Fruit: *fruit, Units: *units})
		if err != nil {
			return err
		}
		if err := report.Prepare(*out, nil); err != nil {
			return err
		}
		summary := r.Summary()
		if summary.Files, err = r.Save(*out); err != nil {
			return err
		}
		return printResult(cmd, summary, summary.String())
	})
}
