package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bushel/app/roles"
	"bushel/detect/inference"
	"bushel/detect/yolo"
	"bushel/schemas"
)

func addModelFlags(cmd *cobra.Command) {
	cmd.Flags().String("model", "", "ONNX detector to use instead of the shipped one")
	cmd.Flags().StringSlice("class", nil, "the classes of --model that are fruit, by name or number, or all (default: its apples)")
}

func modelFlags(cmd *cobra.Command) yolo.ModelFile {
	path, _ := cmd.Flags().GetString("model")
	classes, _ := cmd.Flags().GetStringSlice("class")
	return yolo.ModelFile{Path: path, Classes: strings.Join(classes, ",")}
}

// addSettingsFlags adds the flags that decide a count.
func addSettingsFlags(cmd *cobra.Command) {
	addModelFlags(cmd)
	cmd.Flags().Bool("every-frame", false, "detect on every frame, not only as often as the motion needs")
	addTrackerFlags(cmd)
}

// addTrackerFlags adds those of them that need no video.
func addTrackerFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Float32("threshold", 0, "score, between 0 and 1, at which the detector's misses and false detections balance")
	flags.String("tracker", "map", "map, or deepsort for the textbook method as a baseline")
}

// applySettingsFlags changes those settings, other than the model, that the user gave.
func applySettingsFlags(cmd *cobra.Command, settings *schemas.Settings) error {
	flags := cmd.Flags()
	if flags.Changed("threshold") {
		if settings.Threshold, _ = flags.GetFloat32("threshold"); !(settings.Threshold > 0 && settings.Threshold < 1) {
			return fmt.Errorf("--threshold is %v, and must lie between 0 and 1", settings.Threshold)
		}
	}
	if flags.Changed("every-frame") {
		settings.EveryFrame, _ = flags.GetBool("every-frame")
	}
	if flags.Changed("tracker") {
		name, _ := flags.GetString("tracker")
		tracker, known := schemas.Tracker_value["TRACKER_"+strings.ToUpper(name)]
		if !known {
			return fmt.Errorf("--tracker is %q, and must be map or deepsort", name)
		}
		settings.Tracker = schemas.Tracker(tracker)
	}
	return nil
}

// addDetectionFlags adds the flags of a command that runs a detector.
func addDetectionFlags(cmd *cobra.Command) {
	addSettingsFlags(cmd)
	cmd.Flags().String("device", inference.Auto, inference.DeviceHelp)
}

func detectionFlags(cmd *cobra.Command) (roles.Detection, error) {
	options := roles.Detection{Settings: &schemas.Settings{}}
	options.Device, _ = cmd.Flags().GetString("device")
	options.Model = modelFlags(cmd)
	// Serve stands for the whole installation, whereas one more detector should not change how it counts.
	options.Chosen = cmd.Name() == "serve" || slices.ContainsFunc([]string{"model", "threshold", "every-frame", "tracker"}, cmd.Flags().Changed)
	return options, applySettingsFlags(cmd, options.Settings)
}
