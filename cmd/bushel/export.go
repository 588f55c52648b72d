package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/app/progress"
	"bushel/internal/bus"
	"bushel/schemas"
)

func exportCommand() *cobra.Command {
	var export flights.Export
	cmd := &cobra.Command{
		Use:     "export ID",
		Short:   "Write an archived flight's video, its tracks or an annotated video",
		Example: "  bushel export drone1 --video drone1.mp4\n  bushel export row3-east --run 2 --tracks row3.txt --annotate seen.mp4",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&export.Video, "video", "", "write the archived video, without re-encoding, to this MP4 file")
	cmd.Flags().StringVar(&export.Tracks, "tracks", "", "write the counted fruit's boxes to this MOTChallenge file")
	cmd.Flags().StringVar(&export.Annotated, "annotate", "", "write the video with boxes, identities and the running count to this MP4 file")
	cmd.Flags().IntVar(&export.Run, "run", 0, "the run whose fruit is written (default the current one)")
	cmd.MarkFlagsOneRequired("video", "tracks", "annotate")
	return onFlights(cmd, 0, func(ctx context.Context, b *bus.Bus, found []*schemas.Flight) error {
		bar := progress.New(cmd.ErrOrStderr(), "Exporting")
		err := export.Write(ctx, b, found[0], bar)
		bar.Close()
		if err != nil {
			return err
		}
		return printResult(cmd, export, strings.Join(wroteLines(export.Video, export.Tracks, export.Annotated), "\n")+"\n")
	})
}
