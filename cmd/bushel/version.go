package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"
	"gocv.io/x/gocv"

	"bushel/detect/inference"
	"bushel/internal/media/decode"
	"bushel/internal/release"
)

type versions struct {
	Bushel      string `json:"bushel"`
	Go          string `json:"go"`
	FFmpeg      string `json:"ffmpeg"`
	OpenCV      string `json:"opencv"`
	ONNXRuntime string `json:"onnxruntime"`
}

// addVersion does without cobra's own flag, which would need ONNX Runtime loaded for every command, and has no JSON.
func addVersion(root *cobra.Command) {
	wanted := root.Flags().Bool("version", false, "print the versions of bushel and its libraries")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if !*wanted {
			return cmd.Help()
		}
		onnx, err := inference.Version()
		if err != nil {
			return err
		}
		v := versions{release.Version, runtime.Version(), decode.Version(), gocv.OpenCVVersion(), onnx}
		return printResult(cmd, v, fmt.Sprintf("bushel %s (%s)\nFFmpeg %s\nOpenCV %s\nONNX Runtime %s\n", v.Bushel, v.Go, v.FFmpeg, v.OpenCV, v.ONNXRuntime))
	}
}
