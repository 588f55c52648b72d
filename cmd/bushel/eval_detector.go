package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"bushel/detect/inference"
	"bushel/detect/yolo"
	"bushel/eval/score"
	"bushel/eval/score/photos"
)

func evalDetectorCommand() *cobra.Command {
	var device string
	var stress, alone bool
	cmd := &cobra.Command{
		Use:   "detector FOLDER",
		Short: "Score a detector on photos with YOLO-format labels, at the photos' own size",
		Long:  "FOLDER holds images/ and labels/, directly or with a split named test, val or valid.",
		Example: `  bushel eval detector my-orchard
  bushel eval detector my-orchard/val --model tuned.onnx --stress
  bushel eval detector my-orchard --model yolo11n.onnx --class apple`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			runtime, err := inference.Open(device)
			if err != nil {
				return err
			}
			model := modelFlags(cmd)
			onnx, err := model.Read(runtime)
			if err != nil {
				return err
			}
			detector, err := yolo.Load(runtime, onnx)
			if err != nil {
				return fmt.Errorf("load the model %s: %w", model.Path, err)
			}
			defer runtime.Close()
			chosen := detector
			if !alone {
				if chosen, err = photos.Choose(cmd.Context(), detector, args[0]); err != nil {
					return err
				}
			}
			if chosen != detector {
				cmd.PrintErrln("The fruit is small and dull, so these are the scores of the network for dull fruit; --alone scores the detector itself.")
			}
			if stress {
				s, err := photos.Stress(cmd.Context(), chosen, args[0])
				if err != nil {
					return err
				}
				return printResult(cmd, s, describeDetection(s.Detection)+"\n"+s.Table())
			}
			s, err := photos.Score(cmd.Context(), chosen, args[0])
			if err != nil {
				return err
			}
			return printResult(cmd, s, describeDetection(s))
		},
	}
	addModelFlags(cmd)
	cmd.Flags().StringVar(&device, "device", inference.Auto, inference.DeviceHelp)
	cmd.Flags().BoolVar(&stress, "stress", false, "also score dimmed, brightened, blurred and noisy copies, and sparse against dense photos")
	cmd.Flags().BoolVar(&alone, "alone", false, "score the detector itself, even where it would hand dull fruit over to another network")
	return cmd
}

func describeDetection(s score.Detection) string {
	return fmt.Sprintf("%d fruit in %d photos\nAP50 %.3f, AP %.3f\nBest F1 %.3f at a score of %.2f: precision %.3f, recall %.3f\n",
		s.Fruit, s.Photos, s.AP50, s.AP, s.F1, s.Threshold, s.Precision, s.Recall)
}
