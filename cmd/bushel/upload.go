package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/app/progress"
	"bushel/ingest/card"
	"bushel/internal/bus"
	"bushel/schemas"
)

func uploadCommand() *cobra.Command {
	var orchard, id string
	var telemetry card.Options
	var wait bool
	cmd := &cobra.Command{
		Use:   "upload VIDEO...",
		Short: "Send recordings to a running pipeline",
		Long: "Upload returns once the recordings are in the archive. Run it again after an interruption, and it goes on\n" +
			"where it stopped. The same recording is one flight under any file name, unless --flight asks for another.",
		Example: "  bushel upload /media/card\n  bushel upload DJI_0007.MP4 --flight row3-east --wait",
		Args:    cobra.MinimumNArgs(1),
	}
	cmd.Flags().StringVar(&orchard, "orchard", schemas.DefaultOrchard, "orchard that the flights belong to")
	cmd.Flags().StringVar(&id, "flight", "", "ID of the flight (default from the file's name)")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for the counts too")
	addTelemetryFlags(cmd, &telemetry)
	return asClient(cmd, func(ctx context.Context, cmd *cobra.Command, b *bus.Bus, paths []string) error {
		inputs, _, err := search(cmd, orchard, paths, telemetry)
		if err != nil {
			return err
		}
		named := cmd.Flags().Changed("flight")
		if named && len(inputs) > 1 {
			return errors.New("--flight names one flight: give it one recording")
		} else if named {
			inputs[0].Flight.ID, inputs[0].Named = id, true
		}
		bar := progress.New(cmd.ErrOrStderr(), "Uploading")
		uploads := flights.Upload(ctx, b, inputs, bar)
		bar.Close()
		err = ctx.Err()
		if wait {
			bar = progress.New(cmd.ErrOrStderr(), "Counting")
			err = uploads.Wait(ctx, b, bar)
			bar.Close()
		}
		return errors.Join(printResult(cmd, uploads, uploadsText(uploads)), uploads.Err(), err)
	})
}

// uploadsText gives a line for each recording that is in the archive.
func uploadsText(uploads flights.Uploads) string {
	var text strings.Builder
	for _, u := range uploads {
		if u.Error != "" {
			continue
		}
		verb := "is stored"
		if u.Known {
			verb = "was already stored"
		}
		fmt.Fprintf(&text, "%s %s as flight %s: %d frames", u.File, verb, u.ID, u.Frames)
		if u.Count != nil {
			fmt.Fprintf(&text, ", %d apples%s", *u.Count, andWindfalls(*u.Windfalls))
		}
		if u.Warning != "" {
			text.WriteString("; " + u.Warning)
		}
		text.WriteString("\n")
	}
	return text.String()
}
