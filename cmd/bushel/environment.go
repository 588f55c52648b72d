package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// variableOf gives the environment variable that stands for a flag or a secret.
func variableOf(name string) string {
	return "BUSHEL_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// readEnvironment sets the flags that were not given from their variables. It runs after --help, which so never shows one.
func readEnvironment(cmd *cobra.Command, _ []string) (failures error) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		value := os.Getenv(variableOf(flag.Name))
		// The root's own flag is left out, since BUSHEL_VERSION is a likely name for something else.
		if flag.Changed || value == "" || !cmd.HasParent() {
			return
		}
		values := []string{value}
		if _, repeated := flag.Value.(pflag.SliceValue); repeated {
			values = strings.Fields(value)
		}
		for _, value := range values {
			if cmd.Flags().Set(flag.Name, value) != nil {
				failures = errors.Join(failures, fmt.Errorf("%s is no valid %s for --%s", variableOf(flag.Name), flag.Value.Type(), flag.Name))
			}
		}
	})
	return failures
}

// addSecret lets a command take a secret from a file or a variable. No flag holds one, since other users can list flags.
func addSecret(cmd *cobra.Command, name, what string) {
	cmd.Flags().String(name+"-file", "", fmt.Sprintf("file that holds %s; or put it in %s", what, variableOf(name)))
}

// secret gives what addSecret asked for, or nothing if the user gave none.
func secret(cmd *cobra.Command, name string) (string, error) {
	path, _ := cmd.Flags().GetString(name + "-file")
	if path == "" {
		return os.Getenv(variableOf(name)), nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		// The path is not quoted, since the user may have given the secret in its place.
		return "", fmt.Errorf("--%s-file: %w", name, errors.Unwrap(err))
	}
	value := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	if value == "" {
		return "", fmt.Errorf("--%s-file: the file is empty", name)
	}
	return value, nil
}
