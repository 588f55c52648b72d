// Package dashboard serves the web page and its HTTP API. It keeps nothing of its own, so any number can run at once.
package dashboard

import (
	"context"
	"embed"
	"io/fs"
	"net"
	"net/http"

	"github.com/klauspost/compress/gzhttp"
	"golang.org/x/sync/semaphore"

	"bushel/internal/bus"
	"bushel/internal/listen"
	"bushel/internal/metrics"
	"bushel/schemas"
)

//go:embed page
var embedded embed.FS

// pagePolicy lets the page load its own files and nothing else, so that no text of a user's can become script.
const pagePolicy = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"

type Options struct {
	Listener net.Listener
	// Password is empty on loopback, unless the operator wants one.
	Password string
	// Spool is the folder that holds uploads until they are archived; empty for the system's temporary one.
	Spool string
}

// URL is the page's address.
func (o Options) URL() string { return "http://" + o.Listener.Addr().String() + "/" }

// Server is the dashboard role.
type Server struct {
	bus      *bus.Bus
	options  Options
	register *register
	frames   *frames
	// Single fruit are exported, and forecasts issued, one request at a time, since each holds the whole orchard in memory.
	exporting, uploading *semaphore.Weighted
}

func New(b *bus.Bus, options Options) *Server {
	return &Server{
		bus: b, options: options, register: newRegister(b), frames: &frames{bus: b, previews: map[schemas.RunKey]*preview{}},
		exporting: semaphore.NewWeighted(1), uploading: semaphore.NewWeighted(maxUploads),
	}
}

// Run serves until the context ends.
func (s *Server) Run(ctx context.Context) error {
	return listen.ServeHTTP(ctx, s.options.Listener, metrics.Ctx(ctx).Handler(s.bus, s.options.Password, s.routes()))
}

func (s *Server) routes() http.Handler {
	const orchard = "/api/orchards/{orchard}"
	const flight = orchard + "/flights/{flight}"
	mux := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"GET /api/room":                       quick(s.space),
		"GET /api/orchards":                   quick(s.orchards),
		"GET " + orchard + "/total":           quick(s.total),
		"GET " + orchard + "/blocks":          quick(s.blocks),
		"GET " + orchard + "/blocks/{block}":  quick(s.block),
		"GET " + orchard + "/surveys":         quick(s.surveys),
		"GET " + orchard + "/forecast":        quick(s.forecast),
		"GET " + orchard + "/files/{file}":    s.file,
		"GET " + orchard + "/issued":          quick(s.outcomes),
		"POST " + orchard + "/issued":         s.issue,
		"GET " + orchard + "/issued/{issued}": quick(s.issued),
		"POST " + orchard + "/plan":           s.makePlan,
		"GET " + orchard + "/plan":            quick(s.plan),
		"GET " + orchard + "/plan/{file}":     quick(s.plan),
		"DELETE " + orchard + "/plan":         quick(s.forgetPlan),
		"PUT " + orchard + "/layout":          s.setLayout,
		"PUT " + orchard + "/harvest":         quick(s.setHarvest),
		"DELETE " + orchard + "/hand-counts":  quick(s.removeHandCount),
		"GET " + orchard + "/flights":         quick(s.flights),
		"POST " + orchard + "/flights":        s.upload,
		"GET " + flight:                       quick(s.flight),
		"GET " + flight + "/frame.jpg":        quick(s.frame),
		"POST " + flight + "/replay":          quick(s.replay),
		"POST " + flight + "/withdraw":        quick(s.withdraw),
		"POST " + flight + "/restore":         quick(s.withdraw),
		"PUT " + flight + "/row":              quick(s.nameRow),
		"DELETE " + flight + "/row":           quick(s.forgetRows),
	} {
		mux.Handle(pattern, s.answer(handle))
	}
	s.routeRecords(mux, orchard)
	page, _ := fs.Sub(embedded, "page") // the name is valid
	mux.Handle("GET /{$}", http.FileServerFS(page))
	mux.Handle("GET /page/", http.FileServerFS(embedded))
	return gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", pagePolicy)
		w.Header().Set("Cache-Control", "private, no-cache")
		mux.ServeHTTP(w, r)
	}))
}
