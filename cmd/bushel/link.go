package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"bushel/internal/files/mot"
	"bushel/internal/files/outfile"
	"bushel/schemas"
	"bushel/track/tracker"
)

func linkCommand() *cobra.Command {
	var boxes tracker.Boxes
	var size, tracks string
	cmd := &cobra.Command{
		Use:   "link DETECTIONS --size WxH --fps N",
		Short: "Count the fruit in another detector's boxes, without the video",
		Long: "Link tracks a MOTChallenge file of detections, whose identities it ignores. Without pixels it knows fruit by its\n" +
			"place among its neighbours alone, so it recognises fruit that returns only by way of fruit that stayed in view.",
		Example: "  bushel link det.txt --size 3840x2160 --fps 15 --tracks tracks.txt",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			settings := &schemas.Settings{}
			if err := applySettingsFlags(cmd, settings); err != nil {
				return err
			}
			if _, err := fmt.Sscanf(strings.ToLower(size)+"\n", "%dx%d\n", &boxes.Size.X, &boxes.Size.Y); err != nil {
				return fmt.Errorf("--size is %q, and must be the picture's width and height, such as 1920x1080", size)
			}
			if err := outfile.Check([]string{tracks}, args); err != nil {
				return err
			}
			if boxes.Observations, err = mot.Read(args[0]); err != nil {
				return err
			}
			tally, observations, err := tracker.Link(cmd.Context(), boxes, settings)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			if tracks != "" {
				if err := outfile.Write(tracks, func(w io.Writer) error { return mot.Write(w, observations) }); err != nil {
					return err
				}
			}
			result := map[string]any{"count": tally.Count, "frames": tally.Frames, "detections": len(boxes.Observations)}
			return printResult(cmd, result, fmt.Sprintf("%d fruit, from %d detections on %d frames. Boxes alone cannot tell windfalls, so any are included.\n",
				tally.Count, len(boxes.Observations), tally.Frames))
		},
	}
	addTrackerFlags(cmd)
	cmd.Flags().StringVar(&size, "size", "", "the picture's width and height in pixels, such as 1920x1080")
	cmd.Flags().Float64Var(&boxes.FPS, "fps", 0, "frames a second")
	cmd.Flags().StringVar(&tracks, "tracks", "", "write the counted fruit's boxes to this MOTChallenge file")
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("size"), cmd.MarkFlagRequired("fps")))
	return cmd
}
