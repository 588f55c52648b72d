package main

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"bushel/app/roles"
	"bushel/ingest"
	"bushel/ingest/live"
	"bushel/internal/bus"
	"bushel/internal/listen"
	"bushel/internal/store/drones"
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
	return asRole(cmd, roles.Wiring{}, ingestRole)
}

func addIngestFlags(cmd *cobra.Command) {
	flags, limits := cmd.Flags(), live.DefaultLimits()
	flags.String("rtmp-listen", "127.0.0.1:1935", "address that drones publish to, as rtmp://HOST/live/NAME; off loopback it needs stream keys; empty for none")
	flags.StringArray("rtsp", nil, "pull a stream, given as NAME=URL; may be repeated; with a password, set BUSHEL_RTSP instead")
	flags.String("orchard", schemas.DefaultOrchard, "orchard of the streams that are not named ORCHARD/NAME")
	flags.Duration("silence", limits.Silence, "end a live flight after this long without video")
	flags.Uint("max-streams", uint(limits.Streams), "live streams that this process takes at once")
	flags.Uint("max-mbps", uint(limits.BitsPerSecond/1e6), "highest bitrate of a live stream, in Mbit/s")
	flags.Float64("max-megapixels", float64(limits.FramePixels)/1e6, "largest frame of a live stream; the default is 4096x2304")
	flags.Bool("require-keys", false, "ask for stream keys on loopback too, as behind a proxy")
}

func ingestRole(ctx context.Context, cmd *cobra.Command, b *bus.Bus, wiring *roles.Wiring) error {
	flags, options := cmd.Flags(), ingest.LiveOptions{RTSP: map[string]string{}}
	options.Orchard, _ = flags.GetString("orchard")
	if err := schemas.CheckID("an orchard", options.Orchard); err != nil {
		return err
	}
	streams, _ := flags.GetUint("max-streams")
	mbps, _ := flags.GetUint("max-mbps")
	megapixels, _ := flags.GetFloat64("max-megapixels")
	if limits := []float64{float64(streams), float64(mbps), megapixels}; !(slices.Min(limits) > 0 && slices.Max(limits) <= 1e6) {
		return errors.New("--max-streams, --max-mbps and --max-megapixels must be above zero, and at most a million")
	}
	options.Limits = live.Limits{Streams: int(streams), BitsPerSecond: int(mbps) * 1e6, FramePixels: int(math.Round(megapixels * 1e6))}
	if options.Limits.Silence, _ = flags.GetDuration("silence"); options.Limits.Silence <= 0 {
		return errors.New("--silence must be above zero")
	}
	sources, _ := flags.GetStringArray("rtsp")
	for _, source := range sources {
		name, address, _ := strings.Cut(source, "=")
		if _, _, err := ingest.SplitStream(name, options.Orchard); err != nil || options.RTSP[name] != "" {
			return errors.New("--rtsp takes NAME=URL or ORCHARD/NAME=URL, and each name once")
		}
		options.RTSP[name] = address
	}
	if address, _ := flags.GetString("rtmp-listen"); address != "" {
		register, err := drones.NewRegister(b).Read(ctx)
		if err != nil {
			return err
		}
		if options.RTMP, err = (listen.Listener{Name: "rtmp", Address: address, Locked: len(register) > 0}).Open(); err != nil {
			return err
		}
		required, _ := flags.GetBool("require-keys")
		options.RequireKeys = required || !listen.Loopback(options.RTMP.Addr())
		zerolog.Ctx(ctx).Info().Str("url", "rtmp://"+options.RTMP.Addr().String()+"/live/NAME").Msg("RTMP is listening")
	}
	wiring.Ingest = &options
	return nil
}
