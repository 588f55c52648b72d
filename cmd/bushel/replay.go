package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/app/progress"
	"bushel/internal/bus"
	"bushel/schemas"
)

func replayCommand() *cobra.Command {
	var all, wait bool
	var options flights.ReplayOptions
	cmd := &cobra.Command{
		Use:   "replay ID... | --all",
		Short: "Count archived flights again",
		Long: "A replay is a new run with the settings of the flight's current run, and replaces it when done. With another\n" +
			"model or other settings it is a trial until promoted. It has this release's method and shipped networks.\n" +
			"With --json, several flights give a list.",
		Example: "  bushel replay row3-east --wait\n" +
			"  bushel replay row3-east --model tuned.onnx --wait\n" +
			"  bushel replay --all --orchard north --model tuned.onnx --promote",
	}
	addSettingsFlags(cmd)
	cmd.Flags().Lookup("model").Usage = "ONNX detector to use instead of the current run's"
	cmd.Flags().BoolVar(&all, "all", false, "replay every flight")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for the counts")
	cmd.Flags().BoolVar(&options.Promote, "promote", false, "let the run replace the current one even though its settings differ")
	return onFlights(cmd, 0, func(ctx context.Context, b *bus.Bus, found []*schemas.Flight) (err error) {
		if all == (cmd.Flags().NArg() > 0) {
			return errors.New("name the flights to replay, or give --all")
		}
		if options.Change, err = settingsChange(ctx, cmd, b); err != nil {
			return err
		}
		bar := progress.New(cmd.ErrOrStderr(), "Replaying")
		runs, err := flights.ReplayAll(ctx, b, found, options)
		var text string
		for _, run := range runs {
			if wait && ctx.Err() == nil {
				err = errors.Join(err, run.Wait(ctx, b, bar))
			}
			text += replayText(run)
		}
		bar.Close()
		switch {
		case cmd.Flags().NArg() != 1:
			return errors.Join(err, printResult(cmd, runs, text))
		case len(runs) == 1:
			return errors.Join(err, printResult(cmd, runs[0], text))
		}
		return err
	})
}

// settingsChange checks the flags, stores their model, and gives what they do to a run's settings.
func settingsChange(ctx context.Context, cmd *cobra.Command, b *bus.Bus) (func(*schemas.Settings) error, error) {
	var pinned *schemas.Settings
	err := applySettingsFlags(cmd, &schemas.Settings{})
	if file := modelFlags(cmd); file.Path+file.Classes != "" && err == nil {
		pinned, err = flights.StoreModel(ctx, b, file)
	}
	return func(settings *schemas.Settings) error {
		if pinned != nil && pinned.Model != settings.Model {
			settings.Model, settings.DullModel = pinned.Model, pinned.DullModel
			settings.Threshold = 0 // which belongs to its model
		}
		return applySettingsFlags(cmd, settings)
	}, err
}

func replayText(r *flights.Replayed) string {
	text := fmt.Sprintf("%s, run %d: %s\n", r.ID, r.Run, cmp.Or(r.Error, "started"))
	if r.Count != nil {
		text = fmt.Sprintf("%s, run %d: %s apples, against %d before", r.ID, r.Run, applesText(*r.Count, r.Partial), r.Before)
		if *r.Windfalls+r.WindfallsBefore > 0 {
			text += fmt.Sprintf("; %s, against %d", windfallsText(*r.Windfalls), r.WindfallsBefore)
		}
		text += "\n"
	}
	if r.Trial && r.Error == "" {
		text += fmt.Sprintf("  It is a trial, and changes no total until `bushel promote %s %d`.\n", r.ID, r.Run)
	}
	return text
}
