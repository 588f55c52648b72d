package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"bushel/internal/pipeline"
	"bushel/internal/progress"
	"bushel/internal/sim"
	"bushel/internal/sim/film"
	"bushel/schemas"
)

func demoCommand() *cobra.Command {
	var annotated string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Film a simulated row, out and back, and count it beside the truth",
		Example: `  bushel demo
  bushel demo --annotate demo.mp4`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := os.MkdirTemp("", "bushel-demo-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(folder)
			return runDemo(cmd, film.Beside(filepath.Join(folder, "demo.mp4")), annotated)
		},
	}
	addDetectionFlags(cmd)
	cmd.Flags().StringVar(&annotated, "annotate", "", "write the video with boxes, identities and the running count to this MP4 file")
	return cmd
}

func runDemo(cmd *cobra.Command, files film.Files, annotated string) error {
	options, err := detectionFlags(cmd)
	if err != nil {
		return err
	}
	local, err := pipeline.StartLocal(cmd.Context(), options)
	if err != nil {
		return err
	}
	defer local.Close()
	plan := sim.DefaultPlan()
	plan.Route = "return"
	flight, err := plan.Flight()
	if err != nil {
		return err
	}
	truth, err := filmWithProgress(cmd, flight, files)
	if err != nil {
		return err
	}
	inputs := pipeline.Inputs(schemas.DefaultOrchard, []string{files.Video})
	if err := pipeline.PlanOutputs(inputs, "", annotated, options.Model.Path); err != nil {
		return err
	}
	bar := progress.New(cmd.ErrOrStderr(), "Counting")
	result, err := local.Count(inputs, bar)
	bar.Close()
	if err != nil {
		return err
	}
	countError := float64(result.Count)/float64(truth.Count) - 1
	text := fmt.Sprintf("A simulated drone flew along %d trees and back, and so passed each apple twice.\n\n%s\n"+
		"The simulator showed %d apples, so the count is out by %+.1f %%.\n"+
		"Drawn apples prove that the pipeline runs; they are no evidence of accuracy on real trees.\n",
		plan.Trees, result, truth.Count, 100*countError)
	figures := map[string]any{"count": result.Count, "true_count": truth.Count, "count_error": countError}
	return errors.Join(printResult(cmd, figures, text), result.Err())
}
