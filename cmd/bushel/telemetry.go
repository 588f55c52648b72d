package main

import (
	"errors"

	"github.com/spf13/cobra"

	"bushel/ingest/card"
)

func telemetryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "telemetry FILE",
		Short: "Show the positions in subtitles, a flight log, a GPX track, stills or a video",
		Long: "Fixes of 0,0 are left out. Where the file does not label latitude and longitude, they are shown in its\n" +
			"dialect's usual order; in a forecast, the orchard decides.",
		Example: "  bushel telemetry DJI_0007.SRT\n  bushel telemetry --json DJI_0007.MP4",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := card.Read(args[0])
			if errors.Is(err, card.ErrNoTelemetry) {
				cmd.PrintErrln(err)
			} else if err != nil {
				return err
			}
			listing := listTelemetry(t)
			return printResult(cmd, listing, listing.String())
		},
	}
}
