package main

import (
	"errors"

	"github.com/spf13/cobra"

	"bushel/internal/pipeline"
	"bushel/internal/progress"
	"bushel/schemas"
)

func countCommand() *cobra.Command {
	var tracks, annotated string
	cmd := &cobra.Command{
		Use:   "count VIDEO...",
		Short: "Count the apples in videos, or in folders of stills",
		Long: "Count runs the whole pipeline in this process and keeps nothing. Each VIDEO is one flight.\n" +
			"With several, each flight's ID is added to the names given for --tracks and --annotate.",
		Example: "  bushel count row3.mp4\n" +
			"  bushel count row3.mp4 --annotate seen.mp4 --tracks row3.txt\n" +
			"  bushel count --json DCIM/*.MP4",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			options, err := detectionFlags(cmd)
			if err != nil {
				return err
			}
			inputs := pipeline.Inputs(schemas.DefaultOrchard, paths)
			if err := pipeline.PlanOutputs(inputs, tracks, annotated, options.Model.Path); err != nil {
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
			return errors.Join(printResult(cmd, result, result.String()), result.Err())
		},
	}
	addDetectionFlags(cmd)
	cmd.Flags().StringVar(&tracks, "tracks", "", "write the counted fruit's boxes to this MOTChallenge file, or folder")
	cmd.Flags().StringVar(&annotated, "annotate", "", "write the video with boxes, identities and the running count to this MP4 file, or folder")
	return cmd
}
