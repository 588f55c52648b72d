package main

import (
	"encoding/json"

	"github.com/spf13/cobra"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "bushel",
		Short:         "Count the fruit in drone video of orchards, and forecast the harvest",
		Example:       "  bushel demo\n  bushel count row3.mp4 --annotate seen.mp4\n  bushel serve --data orchard-data",
		SilenceUsage:  true,
		SilenceErrors: true,

		PersistentPreRunE: readEnvironment,
	}
	root.PersistentFlags().Bool("json", false, "print the result as one JSON value")
	root.AddCommand(countCommand(), serveCommand(), ingestCommand(), detectCommand(), trackCommand(), aggregateCommand())
	root.AddCommand(uploadCommand(), flightsCommand(), watchCommand(), replayCommand(), promoteCommand(), exportCommand(), pruneCommand())
	root.AddCommand(orchardCommand(), surveysCommand(), placeCommand(), withdrawCommand(), reportCommand(), telemetryCommand())
	root.AddCommand(userCommand(), droneCommand())
	root.AddCommand(linkCommand(), evalCommand())
	root.AddCommand(dashboardCommand(), simulateCommand(), demoCommand())
	addVersion(root)
	addCompletion(root)
	return root
}

// printResult writes a command's result to standard output: as JSON under --json, otherwise as text.
func printResult(cmd *cobra.Command, result any, text string) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		return encoder.Encode(result)
	}
	_, err := cmd.OutOrStdout().Write([]byte(text))
	return err
}
