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
	addGroup(root, "On their own", planCommand(), countCommand(), demoCommand(), telemetryCommand(), linkCommand(), evalCommand(), simulateCommand())
	addGroup(root, "Run a pipeline, whole or role by role",
		serveCommand(), ingestCommand(), detectCommand(), trackCommand(), aggregateCommand(), dashboardCommand())
	addGroup(root, "Flights of a running pipeline",
		uploadCommand(), flightsCommand(), watchCommand(), replayCommand(), promoteCommand(), exportCommand(), pruneCommand())
	addGroup(root, "Yield of a running pipeline", orchardCommand(), surveysCommand(), placeCommand(), withdrawCommand(), reportCommand(), forecastCommand())
	addGroup(root, "Credentials", userCommand(), droneCommand())
	addVersion(root)
	addCompletion(root)
	explainMistakes(root)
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
