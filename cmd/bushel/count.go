package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"bushel/app/count"
	"bushel/app/flights"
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
			"  bushel count --issued september.json --picked bins.csv\n" +
			"  bushel count --json DCIM/*.MP4",
		Args: func(cmd *cobra.Command, paths []string) error {
			if yield.issue.read != "" {
				return nil
			}
			return cobra.MinimumNArgs(1)(cmd, paths)
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return yield.issue.judge(yield)
			}
			options, err := detectionFlags(cmd)
			if err != nil {
				return err
			}
			inputs, leftOut, err := search(cmd, schemas.DefaultOrchard, paths, yield.telemetry)
			if err != nil {
				return err
			}
			if err := flights.PlanOutputs(inputs, tracks, annotated, append(yield.files(), options.Model.Path)...); err != nil {
				return err
			}
			plan, err := yield.plan(inputs)
			if err != nil {
				return err
			}
			bar := progress.New(cmd.ErrOrStderr(), "Counting")
			defer bar.Close()
			local, err := count.StartLocal(cmd.Context(), options)
			if err != nil {
				return err
			}
			defer local.Close()
			result, err := local.Count(inputs, bar)
			if err != nil {
				return err
			}
			bar.Close()
			result.LeftOut = leftOut
			if plan != nil && result.Frames() > 0 {
				return errors.Join(yield.print(local, inputs, result, plan), result.Err())
			}
			return errors.Join(printResult(cmd, result, countText(result)), result.Err())
		},
	}
	addDetectionFlags(cmd)
	yield = addYieldFlags(cmd)
	cmd.Flags().StringVar(&tracks, "tracks", "", "write the counted fruit's boxes to this MOTChallenge file, or folder")
	cmd.Flags().StringVar(&annotated, "annotate", "", "write the video with boxes, identities and the running count to this MP4 file, or folder")
	return cmd
}

func countText(r *count.Result) string {
	var notes []string
	frames := r.Frames()
	text := tabulate("FLIGHT\tAPPLES\tWINDFALLS\tVIDEO\tFRAMES", func(row func(string, ...any)) {
		for _, flight := range r.Flights {
			if flight.Error != "" && flight.Frames == 0 {
				row("%s\tfailed\t-\t-\t-", flight.ID)
				continue
			}
			row("%s\t%s\t%d\t%s\t%d", flight.ID, applesText(flight.Count, flight.Partial), flight.Windfalls, clockText(flight.Seconds), flight.Frames)
			notes = append(notes, noteLines(flight.File, flight.Counted)...)
			notes = append(notes, wroteLines(flight.Tracks, flight.Annotated)...)
		}
		if len(r.Flights) > 1 {
			row("total\t%s\t%d\t\t%d", applesText(r.Count, r.Partial), r.Windfalls, frames)
		}
	})
	if frames == 0 {
		return text
	}
	notes = append(notes, fmt.Sprintf("Counted in %.1f s, %.0f frames a second, on %s (%s)",
		r.Elapsed.Seconds(), float64(frames)/r.Elapsed.Seconds(), r.Device, r.DeviceReason))
	if r.Decoder != "" {
		notes[len(notes)-1] += ", decoded by " + r.Decoder
	}
	return text + "\n" + strings.Join(notes, "\n") + "\n"
}
