package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"bushel/internal/progress"
	"bushel/internal/sim"
	"bushel/internal/sim/film"
)

func simulateCommand() *cobra.Command {
	plan := sim.DefaultPlan()
	cmd := &cobra.Command{
		Use:   "simulate OUT.mp4",
		Short: "Film a simulated orchard whose fruit is known",
		Long: `Writes the video and, beside it, DJI-style telemetry (.SRT), the true boxes (.gt.txt), the true count
(.truth.json) and the orchard's map (.geojson). Drawn apples are no evidence of accuracy on real trees.`,
		Example: `  bushel simulate row.mp4 --path return
  bushel count row.mp4 --every-frame --tracks row.txt
  bushel eval tracks row.gt.txt row.txt`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !strings.EqualFold(filepath.Ext(args[0]), ".mp4") {
				return fmt.Errorf("cannot write %s: the video's name must end in .mp4", args[0])
			}
			flight, err := plan.Flight()
			if err != nil {
				return err
			}
			files := film.Beside(args[0])
			truth, err := filmWithProgress(cmd, flight, files)
			if err != nil {
				return err
			}
			result := map[string]any{"count": truth.Count, "frames": truth.Frames, "files": files}
			return printResult(cmd, result, fmt.Sprintf("%s shows %d apples in %d frames.\n", files.Video, truth.Count, truth.Frames))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&plan.Route, "path", plan.Route, "how to fly: "+strings.Join(sim.Routes(), ", "))
	flags.Float64Var(&plan.MetresPerSecond, "speed", plan.MetresPerSecond, "metres a second")
	flags.Uint64Var(&plan.Seed, "seed", plan.Seed, "picks the trees and their fruit")
	flags.Uint64Var(&plan.Take, "take", plan.Take, "picks the wind, the light and the GPS error")
	flags.IntVar(&plan.Rows, "rows", plan.Rows, "rows of trees")
	flags.IntVar(&plan.Trees, "trees", plan.Trees, "trees in a row, a metre apart")
	flags.IntVar(&plan.FruitPerTree, "fruit", plan.FruitPerTree, "apples on an average tree, over both sides")
	flags.IntVar(&plan.GapEvery, "gap-every", plan.GapEvery, "leave out one tree in so many, so that the row behind shows")
	flags.IntVar(&plan.Height, "height", plan.Height, "picture height in pixels")
	flags.Float64Var(&plan.FPS, "fps", plan.FPS, "frames a second")
	flags.Float64Var(&plan.GPSErrorM, "gps-error", plan.GPSErrorM, "the most that the GPS is out by, in metres each way")
	return cmd
}

func filmWithProgress(cmd *cobra.Command, flight sim.Flight, files film.Files) (sim.Truth, error) {
	bar := progress.New(cmd.ErrOrStderr(), "Filming")
	defer bar.Close()
	task := bar.Add(flight.Frames())
	return film.Record(cmd.Context(), flight, files, func(frames int) { task.Set(frames, 0) })
}
