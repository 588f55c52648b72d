package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// addGroup adds commands under a heading of the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

// explainMistakes has a wrong command line fail, and say what the command takes.
func explainMistakes(root *cobra.Command) {
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	visit(root, func(cmd *cobra.Command) {
		if !cmd.Runnable() {
			// Otherwise cobra answers a misspelt subcommand with help and success.
			cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
		check := cmd.Args
		if check == nil {
			return
		}
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			switch err := check(cmd, args); {
			case err == nil:
				return nil
			case cmd.HasSubCommands():
				return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
			}
			return fmt.Errorf("the usage is `%s`, for example:\n%s", cmd.UseLine(), cmd.Example)
		}
	})
}
