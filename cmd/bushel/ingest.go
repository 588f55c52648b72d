package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"bushel/ingest"
	"bushel/internal/bus"
	"bushel/internal/pipeline"
	"bushel/schemas"
)

func ingestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ingest",
		Short: "Archive live RTMP and RTSP streams as flights",
		Example: "  bushel ingest --nats nats://127.0.0.1:4222\n" +
			"  bushel ingest --rtsp dock1=rtsp://192.168.1.20:8554/live",
	}
	addIngestFlags(cmd)
	return asRole(cmd, startIngest)
}

func addIngestFlags(cmd *cobra.Command) {
	flags, limits := cmd.Flags(), ingest.DefaultLimits()
	flags.String("rtmp-listen", "127.0.0.1:1935", "address that drones publish to, as rtmp://HOST/live/NAME; empty for none")
	flags.StringArray("rtsp", nil, "pull a stream, given as NAME=URL; may be repeated")
	flags.String("orchard", schemas.DefaultOrchard, "orchard of the streams that are not named ORCHARD/NAME")
	flags.Duration("silence", limits.Silence, "end a live flight after this long without video")
	flags.Uint("max-streams", uint(limits.Streams), "live streams that this process takes at once")
	flags.Uint("max-mbps", uint(limits.BitsPerSecond/1e6), "highest bitrate of a live stream, in Mbit/s")
}

func startIngest(ctx context.Context, cmd *cobra.Command, b *bus.Bus) (pipeline.Role, error) {
	flags, options := cmd.Flags(), ingest.LiveOptions{RTSP: map[string]string{}}
	options.Orchard, _ = flags.GetString("orchard")
	if err := schemas.CheckID("an orchard", options.Orchard); err != nil {
		return nil, err
	}
	streams, _ := flags.GetUint("max-streams")
	mbps, _ := flags.GetUint("max-mbps")
	options.Limits = ingest.Limits{Streams: int(streams), BitsPerSecond: int(mbps) * 1e6}
	if options.Limits.Silence, _ = flags.GetDuration("silence"); options.Limits.Silence <= 0 {
		return nil, errors.New("--silence must be above zero")
	}
	sources, _ := flags.GetStringArray("rtsp")
	for _, source := range sources {
		name, address, _ := strings.Cut(source, "=")
		if _, _, err := ingest.SplitStream(name, options.Orchard); err != nil || options.RTSP[name] != "" {
			return nil, errors.New("--rtsp takes NAME=URL or ORCHARD/NAME=URL, and each name once")
		}
		options.RTSP[name] = address
	}
	if address, _ := flags.GetString("rtmp-listen"); address != "" {
		var err error
		if options.RTMP, err = net.Listen("tcp", address); err != nil {
			return nil, fmt.Errorf("--rtmp-listen: %w", err)
		}
		zerolog.Ctx(ctx).Info().Str("url", "rtmp://"+options.RTMP.Addr().String()+"/live/NAME").Msg("RTMP is listening")
	}
	return ingest.NewWorker(ctx, b, options).Run, nil
}
