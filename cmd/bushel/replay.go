package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"bushel/app/pipeline"
	"bushel/app/progress"
	"bushel/internal/bus"
	"bushel/schemas"
)

func replayCommand() *cobra.Command {
	var orchard string
	var all, wait bool
	var options pipeline.ReplayOptions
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
	addOrchardFilter(cmd, &orchard)
	addSettingsFlags(cmd)
	cmd.Flags().Lookup("model").Usage = "ONNX detector to use instead of the current run's"
	cmd.Flags().BoolVar(&all, "all", false, "replay every flight")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for the counts")
	cmd.Flags().BoolVar(&options.Promote, "promote", false, "let the run replace the current one even though its settings differ")
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, ids []string) error {
		if all == (len(ids) > 0) {
			return errors.New("name the flights to replay, or give --all")
		}
		flights, err := pipeline.Find(ctx, b, orchard, ids...)
		if err != nil {
			return err
		}
		if options.Change, err = settingsChange(ctx, cmd, b); err != nil {
			return err
		}
		bar := progress.New(cmd.ErrOrStderr(), "Replaying")
		runs, err := pipeline.ReplayAll(ctx, b, flights, options)
		var text string
		for _, run := range runs {
			if wait && ctx.Err() == nil {
				err = errors.Join(err, run.Wait(ctx, b, bar))
			}
			text += run.String()
		}
		bar.Close()
		switch {
		case len(ids) != 1:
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
		pinned, err = pipeline.StoreModel(ctx, b, file)
	}
	return func(settings *schemas.Settings) error {
		if pinned != nil && pinned.Model != settings.Model {
			settings.Model, settings.DullModel = pinned.Model, pinned.DullModel
			settings.Threshold = 0 // which belongs to its model
		}
		return applySettingsFlags(cmd, settings)
	}, err
}
