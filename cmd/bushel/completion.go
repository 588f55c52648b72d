package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"bushel/detect/inference"
	"bushel/eval/sim"
)

// addCompletion adds cobra's completion command, and tells it what flags and arguments take.
func addCompletion(root *cobra.Command) {
	words := func(words ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
	}
	folders := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	byFlag := map[string]cobra.CompletionFunc{
		"device":    words(inference.Auto, inference.CPU, inference.CUDA, inference.TensorRT),
		"tracker":   words("map", "deepsort"),
		"log-level": words("debug", "info", "warn", "error"),
		"units":     words("metric", "us"),
		"side":      words("left", "right"),
		"path":      words(sim.Routes()...),
		"model":     cobra.FixedCompletions([]string{"onnx"}, cobra.ShellCompDirectiveFilterFileExt),
		"data":      folders,
	}
	visit(root, func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if complete, known := byFlag[flag.Name]; known {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // fails only for a flag that has its own
			} else if !strings.HasPrefix(flag.Value.Type(), "string") {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.NoFileCompletions)
			}
		})
	})
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	for _, shell := range completion.Commands() {
		shell.Example = map[string]string{
			"bash":       "  source <(bushel completion bash)",
			"zsh":        "  source <(bushel completion zsh)",
			"fish":       "  bushel completion fish | source",
			"powershell": "  bushel completion powershell | Out-String | Invoke-Expression",
		}[shell.Name()]
	}
	completion.Example = completion.Commands()[0].Example
}

func visit(cmd *cobra.Command, do func(*cobra.Command)) {
	do(cmd)
	for _, child := range cmd.Commands() {
		visit(child, do)
	}
}
