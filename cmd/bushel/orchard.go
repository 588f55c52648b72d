package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"bushel/app/forecast"
	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

func orchardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "orchard",
		Short:   "Set a running system's blocks and rows, hand counts, samples, picks and harvest settings",
		Example: "  bushel orchard set orchard.geojson\n  bushel orchard hand-counts panels.xlsx\n  bushel orchard harvest --mass-g 165",
	}
	cmd.AddCommand(orchardCheckCommand(), orchardSetCommand(), recordsCommand(), harvestCommand())
	cmd.AddCommand(sheetCommands()...)
	return cmd
}

func orchardCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check FILE...",
		Short:   "Show the blocks and rows in GeoJSON, KML, a shapefile or a GeoPackage, without a running system",
		Example: "  bushel orchard check orchard.kmz",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			o, err := orchard.ReadFiles(paths...)
			if err != nil {
				return err
			}
			return printResult(cmd, o, orchardText(o))
		},
	}
}

func orchardSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "set FILE...",
		Short:   "Set or replace the blocks and rows; totals follow without a replay",
		Example: "  bushel orchard set orchard.geojson\n  bushel orchard set blocks.geojson rows.geojson --orchard north-farm",
		Args:    cobra.MinimumNArgs(1),
	}
	return asPlanEdit(cmd, func(plan *orchard.Plan, paths []string) (string, error) {
		o, err := orchard.ReadFiles(paths...)
		if err != nil {
			return "", err
		}
		return mapText(o), plan.SetOrchard(o, time.Now())
	})
}

// addOrchardID adds the flag of a command that works on one orchard.
func addOrchardID(cmd *cobra.Command) *string {
	return cmd.Flags().String("orchard", schemas.DefaultOrchard, "the orchard's ID")
}

// asPlanEdit completes a command that changes an orchard's plan, and then shows what was understood and the yield.
func asPlanEdit(cmd *cobra.Command, change func(plan *orchard.Plan, args []string) (understood string, err error)) *cobra.Command {
	id := addOrchardID(cmd)
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, args []string) error {
		var understood string
		_, err := farm.Edit(ctx, b, *id, func(plan *orchard.Plan) (err error) {
			understood, err = change(plan, args)
			return err
		})
		if err != nil {
			return err
		}
		printUnderstood(cmd, understood)
		return printYield(ctx, cmd, b, *id)
	})
}

// printUnderstood writes lines above a command's result, or under --json beside it.
func printUnderstood(cmd *cobra.Command, lines string) {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		cmd.PrintErr(lines)
	} else if lines != "" {
		fmt.Fprintln(cmd.OutOrStdout(), lines)
	}
}

// printYield shows the current survey after a change.
func printYield(ctx context.Context, cmd *cobra.Command, b *bus.Bus, id string) error {
	r, err := forecast.Survey(ctx, b, id, "")
	if err != nil {
		if bus.Ignore(err, orchard.ErrNoOrchard) == nil {
			return printResult(cmd, struct{}{}, "Done. There is no yield until `bushel orchard set` gives the blocks and rows.\n")
		}
		return err
	}
	return printResult(cmd, r.Summary(), r.Summary().String())
}
