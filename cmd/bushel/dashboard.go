package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"bushel/app/dashboard"
	"bushel/app/roles"
	"bushel/internal/bus"
)

func dashboardCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Serve the web page and its HTTP API",
		Example: "  bushel dashboard --nats nats://127.0.0.1:4222\n" +
			"  bushel dashboard --http-listen :8080 --http-password-file password.txt",
	}
	addDashboardFlags(cmd)
	return asRole(cmd, roles.Wiring{}, dashboardRole)
}

func addDashboardFlags(cmd *cobra.Command) {
	addHTTPFlags(cmd, "http", "127.0.0.1:8080", "the dashboard and its API")
}

func dashboardRole(ctx context.Context, cmd *cobra.Command, b *bus.Bus, wiring *roles.Wiring) (err error) {
	var options dashboard.Options
	data, _ := cmd.Flags().GetString("data") // which only serve has
	options.Listener, options.Password, err = listenHTTP(cmd, "http")
	if data != "" && !cmd.Flags().Changed("http-listen") && errors.Is(err, syscall.EADDRINUSE) {
		// Many programs want that port, which is no reason to count nothing.
		zerolog.Ctx(ctx).Warn().Err(err).Msg("the dashboard takes a free port instead")
		_ = cmd.Flags().Set("http-listen", "0") // any text is valid
		return dashboardRole(ctx, cmd, b, wiring)
	}
	switch {
	case err != nil:
		return err
	case options.Listener == nil && data == "":
		return errors.New("--http-listen needs an address")
	case options.Listener == nil:
		return nil
	case data != "":
		// Uploads wait on the archive's disk. No other process uses its folder, so what a crash left there can go.
		options.Spool = filepath.Join(data, ".dashboard-spool")
		if err := errors.Join(os.RemoveAll(options.Spool), os.Mkdir(options.Spool, 0o700)); err != nil {
			return err
		}
	}
	zerolog.Ctx(ctx).Info().Str("url", options.URL()).Msg("the dashboard is listening")
	wiring.Dashboard = &options
	return nil
}
