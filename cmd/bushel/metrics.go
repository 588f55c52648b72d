package main

import (
	"context"
	"net/http"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"bushel/app/pipeline"
	"bushel/internal/bus"
	"bushel/internal/listen"
	"bushel/internal/metrics"
)

func addMetricsFlags(cmd *cobra.Command) {
	addHTTPFlags(cmd, "metrics", "", "/metrics, /healthz and /readyz")
}

// startMetrics gives a context with a meter for the roles that are about to start and, if it is wanted, the role that serves it.
func startMetrics(ctx context.Context, cmd *cobra.Command, b *bus.Bus, starters map[string]roleStarter) (context.Context, map[string]pipeline.Role, error) {
	meter, roles := metrics.New(), map[string]pipeline.Role{}
	for name := range starters {
		meter.Expect(metrics.Stage(name))
	}
	if starters[string(metrics.Aggregate)] != nil {
		meter.ShowBacklog(b)
	}
	if cmd.Flag("metrics-listen") == nil {
		return meter.WithContext(ctx), roles, nil
	}
	listener, password, err := listenHTTP(cmd, "metrics")
	if listener != nil {
		zerolog.Ctx(ctx).Info().Str("url", "http://"+listener.Addr().String()+"/metrics").Msg("metrics are served")
		roles["metrics"] = func(ctx context.Context) error {
			return listen.ServeHTTP(ctx, listener, meter.Handler(b, password, http.NotFoundHandler()))
		}
	}
	return meter.WithContext(ctx), roles, err
}
