package main

import (
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"bushel/app/roles"
	"bushel/internal/bus"
	"bushel/internal/server"
)

func serveCommand() *cobra.Command {
	var options server.Options
	var reserveMB uint64
	cmd := &cobra.Command{
		Use:   "serve --data DIR",
		Short: "Run every role and the NATS server in one process",
		Long:  "Serve takes live streams and uploads, archives them in DIR, and publishes their counts until it is stopped.",
		Example: "  bushel serve --data orchard-data\n" +
			"  ffmpeg -re -i row3.mp4 -c copy -f flv rtmp://127.0.0.1/live/drone1",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, err := logContext(cmd)
			if err != nil {
				return err
			}
			if options.Users, err = serverLogin(cmd); err != nil {
				return err
			}
			return server.Use(ctx, options, func(s *server.Server, b *bus.Bus) error {
				if err := b.GuardSpace(func() error { return server.CheckDisk(options.Folder, reserveMB*1e6) }); err != nil {
					return err
				}
				zerolog.Ctx(ctx).Info().Str("url", s.URL()).Str("mqtt", s.MQTTAddress()).Msg("NATS is listening")
				return runRoles(ctx, cmd, b, roles.Wiring{Track: true, Aggregate: true}, ingestRole, detectRole, dashboardRole)
			})
		},
	}
	cmd.Flags().StringVar(&options.Folder, "data", "", "folder for the archive and the counts")
	cmd.Flags().StringVar(&options.Listen, "nats-listen", "127.0.0.1:4222", "address for NATS clients and further workers; off loopback it needs credentials")
	cmd.Flags().Uint64Var(&reserveMB, "reserve-mb", 1000, "refuse new video while the disk has less than this free")
	_ = cmd.MarkFlagRequired("data")
	addServerFlags(cmd, &options)
	addDashboardFlags(cmd)
	addIngestFlags(cmd)
	addDetectionFlags(cmd)
	addRoleFlags(cmd)
	return cmd
}
