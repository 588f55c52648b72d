package main

import (
	"context"
	"errors"
	"os"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"bushel/app/demo"
	"bushel/app/progress"
)

func demoCommand() *cobra.Command {
	options := demo.Options{Layout: demo.UsualLayout()}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Fly simulated drones over a simulated orchard, with the dashboard",
		Long: "The demo ends with the forecast beside the simulator's truth, and leaves no files. On a terminal the dashboard\n" +
			"then stays up until Ctrl-C.",
		Example: "  bushel demo\n  bushel demo --rows 8 --trees 60 --http-listen 8080",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runDemo(cmd, options) },
	}
	cmd.Flags().IntVar(&options.Layout.Rows, "rows", options.Layout.Rows, "rows in the orchard")
	cmd.Flags().IntVar(&options.Layout.Trees, "trees", options.Layout.Trees, "trees in each row")
	cmd.Flags().Uint64Var(&options.Layout.Seed, "seed", options.Layout.Seed, "picks the trees and their fruit")
	addHTTPFlags(cmd, "http", "127.0.0.1:0", "the dashboard")
	addDetectionFlags(cmd)
	return cmd
}

func runDemo(cmd *cobra.Command, options demo.Options) (err error) {
	if options.Detection, err = detectionFlags(cmd); err != nil {
		return err
	}
	if options.Dashboard.Listener, options.Dashboard.Password, err = listenHTTP(cmd, "http"); err != nil {
		return err
	} else if options.Dashboard.Listener == nil {
		return errors.New("--http-listen needs an address")
	}
	url := options.Dashboard.URL()
	cmd.PrintErrf("Watch the drones at %s\n", url)
	options.Bar = progress.New(cmd.ErrOrStderr(), "Flying")
	defer options.Bar.Close()
	return demo.Run(cmd.Context(), options, func(ctx context.Context, result *demo.Result) error {
		options.Bar.Close()
		err := printResult(cmd, result, result.String())
		if out, ok := cmd.OutOrStdout().(*os.File); ok && err == nil && isatty.IsTerminal(out.Fd()) && isatty.IsTerminal(os.Stdin.Fd()) {
			cmd.PrintErrf("\nThe dashboard stays at %s until Ctrl-C.\n", url)
			<-ctx.Done()
		}
		return err
	})
}
