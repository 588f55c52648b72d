package metrics

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"bushel/internal/bus"
	"bushel/internal/listen"
	"bushel/schemas"
)

// readyTimeout is how long JetStream may take to answer a check.
const readyTimeout = 2 * time.Second

// Handler serves /metrics, and any other path by rest, both through listen.Guard. /healthz and /readyz tell nothing
// but yes or no, and are open to probes that have no password.
func (m *Meter) Handler(b *bus.Bus, password string, rest http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", listen.Guard(rest, password))
	if m != nil {
		mux.Handle("GET /metrics", listen.Guard(promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}), password))
	}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
		defer cancel()
		if _, err := b.Has(ctx, schemas.DefaultsSubject); err != nil {
			http.Error(w, "NATS does not answer", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}
