package main

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandHasExamplesWhoseFlagsExist(t *testing.T) {
	invocation, flag := regexp.MustCompile(`\bbushel ([^|>#&\n]*)`), regexp.MustCompile(`(?:^| )--([a-z-]+)`)
	root := rootCommand()
	visit(root, func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
		for _, line := range invocation.FindAllStringSubmatch(cmd.Example, -1) {
			shown, _, _ := root.Find(strings.Fields(strings.TrimSuffix(line[1], ")")))
			if shown == root {
				t.Errorf("%s: %q is no command", cmd.CommandPath(), line[0])
			}
			for _, name := range flag.FindAllStringSubmatch(line[1], -1) {
				if shown.Flag(name[1]) == nil {
					t.Errorf("%s: %q has no --%s", cmd.CommandPath(), line[0], name[1])
				}
			}
		}
	})
}

func TestShellsAreOfferedCommandsValuesAndFiles(t *testing.T) {
	// The last line tells the shell whether to add files (0), none (4), those with these endings (8) or folders (16).
	for typed, want := range map[string]string{
		"cou":                      "count\n:4",
		"count --device c":         "auto\ncpu\ncuda\ntensorrt\n:4",
		"eval detector --model ":   "onnx\n:8",
		"serve --data ":            ":16",
		"count --threshold ":       ":4",
		"count --every-frame row3": ":0",
	} {
		var out bytes.Buffer
		root := rootCommand()
		root.SetOut(&out)
		root.SetErr(&bytes.Buffer{})
		root.SetArgs(append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(typed, " ")...))
		if err := root.Execute(); err != nil || out.String() != want+"\n" {
			t.Errorf("after %q: got %q, %v", typed, &out, err)
		}
	}
}

func TestTheVersionNamesTheLibraries(t *testing.T) {
	t.Setenv("BUSHEL_VERSION", "1.2")
	got := jsonOf[versions](t, "--version")
	for _, version := range []string{got.FFmpeg, got.OpenCV, got.ONNXRuntime} {
		if !regexp.MustCompile(`^\d+\.\d+`).MatchString(version) {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAMistakeFailsAndSaysWhatIsTaken(t *testing.T) {
	for typed, want := range map[string]string{
		"drone lst":                   "see `bushel drone --help`",
		"orchard sett a":              "see `bushel orchard --help`",
		"eval track a b":              "see `bushel eval --help`",
		"count --anotate b a":         "see `bushel count --help`",
		"count":                       "bushel count VIDEO...",
		"serve orchard-data":          "bushel serve --data DIR",
		"count a --report b":          "--report needs --orchard",
		"count a --block b":           "--block needs --row",
		"count a --orchard b --fruit": "--fruit needs --report",
		"track --log-level loud":      "must be debug, info",
	} {
		root := rootCommand()
		root.SetArgs(strings.Fields(typed))
		if err := root.Execute(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", typed, err, want)
		}
	}
}
