package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"bushel/app/flights"
	"bushel/ingest/card"
)

func addTelemetryFlags(cmd *cobra.Command, options *card.Options) {
	cmd.Flags().StringVar(&options.Log, "telemetry", "", "a flight log or GPX track to use instead of the telemetry in and beside the videos")
	cmd.Flags().DurationVar(&options.ClockOffset, "clock-offset", 0, "what to add to the videos' clock to give the log's, such as 5m30s or -2h")
}

// search finds the flights at some paths, and says at once what it leaves out.
func search(cmd *cobra.Command, orchard string, paths []string, options card.Options) ([]flights.Input, []card.LeftOut, error) {
	inputs, leftOut, err := flights.Search(orchard, paths, options)
	cmd.PrintErr(leftOutText(leftOut))
	return inputs, leftOut, err
}

// leftOutText gives a line for each reason.
func leftOutText(leftOut []card.LeftOut) string {
	const named = 5
	var reasons []string
	files := map[string][]string{}
	for _, left := range leftOut {
		if files[left.Reason] == nil {
			reasons = append(reasons, left.Reason)
		}
		files[left.Reason] = append(files[left.Reason], left.File)
	}
	var text strings.Builder
	for _, reason := range reasons {
		list := files[reason]
		if len(list) > named+1 {
			list = append(list[:named], fmt.Sprintf("and %d more", len(list)-named))
		}
		fmt.Fprintf(&text, "Left out %s: %s\n", strings.Join(list, ", "), reason)
	}
	return text.String()
}
