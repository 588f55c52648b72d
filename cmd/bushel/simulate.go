package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"bushel/app/progress"
	"bushel/eval/sim"
	"bushel/eval/sim/film"
)

func simulateCommand() *cobra.Command {
	plan := sim.DefaultPlan()
	cmd := &cobra.Command{
		Use:   "simulate OUT.mp4",
		Short: "Film a simulated orchard whose fruit is known",
		Long: `Writes the video and, beside it, DJI-style telemetry (.SRT), the true boxes (.gt.txt), the true count and diameters
(.truth.json) and the orchard's map (.geojson). Drawn apples are no evidence of accuracy on real trees.`,
		Example: `  bushel simulate row.mp4 --path return
  bushel count row.mp4 --every-frame --tracks row.txt
  bushel eval tracks row.gt.txt row.txt
  bushel simulate fallen.mp4 --windfalls 40 --rows 2 --row 2 --portrait --slope-along 8
  bushel simulate over.mp4 --path above --rows 3 --row 3 --height 2160
  bushel simulate ride.mp4 --path forward --rows 2 --vehicle --height 1080`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !strings.EqualFold(filepath.Ext(args[0]), ".mp4") {
				return fmt.Errorf("cannot write %s: the video's name must end in .mp4", args[0])
			}
			flight, err := plan.Flight()
			if err != nil {
				return err
			}
			files := film.For(flight, args[0])
			truth, err := filmWithProgress(cmd, flight, files)
			if err != nil {
				return err
			}
			result := map[string]any{"count": truth.Count, "windfalls": truth.Windfalls, "frames": truth.Frames, "files": files}
			apples := fmt.Sprintf("%d apples", truth.Count)
			if truth.Windfalls > 0 {
				apples += fmt.Sprintf(" on the trees and %d on the ground", truth.Windfalls)
			}
			return printResult(cmd, result, fmt.Sprintf("%s shows %s in %d frames.\n", files.Video, apples, truth.Frames))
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
	flags.Float64Var(&plan.DiameterMM, "diameter", 0, "the apples' mean diameter in mm, 20 to 110 (default 74)")
	flags.Float64Var(&plan.SpreadMM, "diameter-spread", 0, "mm by which an apple's diameter may differ from that, up to half of it (default: 10 in 74)")
	flags.IntVar(&plan.GapEvery, "gap-every", plan.GapEvery, "leave out one tree in so many, so that the row behind shows")
	flags.IntVar(&plan.WindfallsPerTree, "windfalls", 0, "apples on the ground beneath an average tree, up to 200")
	flags.Float64Var(&plan.SlopeAlongDegrees, "slope-along", 0, "degrees by which the ground rises along the rows, -20 to 20")
	flags.Float64Var(&plan.SlopeAcrossDegrees, "slope-across", 0, "degrees by which the ground rises from row to row, -20 to 20")
	flags.Float64Var(&plan.TreeHeightM, "tree-height", 0, "metres to the top of the tallest trees, 2 to 3.5 (default 2.45)")
	flags.Float64Var(&plan.LowestFruitM, "lowest-fruit", 0, "metres from the ground to the lowest hanging apples, 0.35 to 1.2 (default 0.65)")
	flags.Float64Var(&plan.CanopyDepthM, "canopy-depth", 0, "metres through a row, 0.6 to 2.5 (default 1.1)")
	flags.IntVar(&plan.Row, "row", 1, "the row to fly; those with lower numbers stand behind it")
	flags.Float64Var(&plan.HeightM, "camera-height", 0, "metres above the ground, 0.3 to 15 (default: the canopy's middle, or 7 from above)")
	flags.Float64Var(&plan.DistanceM, "distance", 0, "metres from the row's trunks, up to 25 (default 2.25, or at 45 degrees from above)")
	flags.Float64Var(&plan.FocalMM, "focal", 0, "focal length in mm, for 36 mm across the picture's long side, 14 to 120 (default 24, or 16 on a vehicle)")
	flags.Float64Var(&plan.PitchDegrees, "pitch", 0, "degrees by which the camera is tilted up, -60 to 30")
	flags.Float64Var(&plan.RollDegrees, "roll", 0, "degrees by which the camera leans clockwise, -30 to 30")
	flags.BoolVar(&plan.Vehicle, "vehicle", false, "film from a vehicle: a bumpy ride, a wide lens, and a GPX track in place of the .SRT")
	flags.BoolVar(&plan.Portrait, "portrait", false, "film upright, at 9:16")
	flags.IntVar(&plan.Height, "height", plan.Height, "picture height in pixels, or its width with --portrait")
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
