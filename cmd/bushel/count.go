package main

import (
	"errors"

	"github.com/spf13/cobra"

	"bushel/app/pipeline"
	"bushel/app/progress"
	"bushel/schemas"
)

func countCommand() *cobra.Command {
	var tracks, annotated string
	var yield *yieldFlags
	cmd := &cobra.Command{
		Use:   "count VIDEO...",
		Short: "Count the apples in videos, or in folders of stills",
		Long: "Count runs the whole pipeline in this process and keeps nothing. Each VIDEO is one flight, or a card's folder.\n" +
			"With several, each flight's ID is added to the names given for --tracks and --annotate.",
		Example: "  bushel count row3.mp4\n" +
			"  bushel count row3.mp4 --annotate seen.mp4 --tracks row3.txt\n" +
			"  bushel count /media/card --orchard orchard.geojson --hand-counts panels.csv --report forecast\n" +
			"  bushel count --json DCIM/*.MP4",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			options, err := detectionFlags(cmd)
			if err != nil {
				return err
			}
			inputs := pipeline.Inputs(schemas.DefaultOrchard, paths)
			if err := pipeline.PlanOutputs(inputs, tracks, annotated, append(yield.files(), options.Model.Path)...); err != nil {
				return err
			}
			plan, err := yield.plan(inputs)
			if err != nil {
				return err
			}
			bar := progress.New(cmd.ErrOrStderr(), "Counting")
			defer bar.Close()
			local, err := pipeline.StartLocal(cmd.Context(), options)
			if err != nil {
				return err
			}
			defer local.Close()
			result, err := local.Count(inputs, bar)
			if err != nil {
				return err
			}
			bar.Close()
			if plan != nil && result.Frames() > 0 {
				return errors.Join(yield.print(local, inputs, result, plan), result.Err())
			}
			return errors.Join(printResult(cmd, result, result.String()), result.Err())
		},
	}
	addDetectionFlags(cmd)
	yield = addYieldFlags(cmd)
	cmd.Flags().StringVar(&tracks, "tracks", "", "write the counted fruit's boxes to this MOTChallenge file, or folder")
	cmd.Flags().StringVar(&annotated, "annotate", "", "write the video with boxes, identities and the running count to this MP4 file, or folder")
	return cmd
}
