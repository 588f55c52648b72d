// Package metrics measures a process for Prometheus, and answers health checks.
package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type Stage string

const (
	Ingest    Stage = "ingest"
	Detect    Stage = "detect"
	Track     Stage = "track"
	Aggregate Stage = "aggregate"
)

// Meter holds a process's metrics. It travels in the context, as the logger does. A nil Meter measures nothing.
type Meter struct {
	registry      *prometheus.Registry
	frames, fixes *prometheus.CounterVec
	work, latency *prometheus.HistogramVec
}

type contextKey struct{}

// New gives a meter that has the process's memory and processor time so far.
func New() *Meter {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add, stage := promauto.With(registry), []string{"stage"}
	return &Meter{
		registry: registry,
		frames:   add.NewCounterVec(prometheus.CounterOpts{Name: "bushel_frames_total", Help: "Frames that have passed a stage."}, stage),
		fixes:    add.NewCounterVec(prometheus.CounterOpts{Name: "bushel_fixes_total", Help: "Live positions, by what became of them."}, []string{"outcome"}),
		work: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "bushel_work_seconds", Help: "Time that a stage took over a segment, with storing its result.",
		}, stage),
		latency: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "bushel_latency_seconds", Help: "Time from a live segment's first frame reaching ingest to the end of a stage.",
			Buckets: []float64{0.5, 1, 1.25, 1.5, 2, 2.5, 3, 4, 6, 10, 30, 60, 300},
		}, stage),
	}
}

func (m *Meter) WithContext(ctx context.Context) context.Context {
	return context.WithValue(ctx, contextKey{}, m)
}

// Ctx gives a context's meter, or nil.
func Ctx(ctx context.Context) *Meter {
	m, _ := ctx.Value(contextKey{}).(*Meter)
	return m
}

// Passed notes that a stage has finished with some frames of a run. ArrivedUnixMS is 0 for a recording's.
func (m *Meter) Passed(stage Stage, run int, started time.Time, frames uint32, arrivedUnixMS int64) {
	if m == nil || frames == 0 {
		return
	}
	m.frames.WithLabelValues(string(stage)).Add(float64(frames))
	m.work.WithLabelValues(string(stage)).Observe(time.Since(started).Seconds())
	// A replay of a live flight has the arrival times of the original.
	if arrivedUnixMS != 0 && run == 1 {
		m.latency.WithLabelValues(string(stage)).Observe(time.Since(time.UnixMilli(arrivedUnixMS)).Seconds())
	}
}

// Expect starts a stage's series at zero, so that its first frames show in a rate.
func (m *Meter) Expect(stage Stage) {
	m.frames.WithLabelValues(string(stage))
	m.work.WithLabelValues(string(stage))
	m.latency.WithLabelValues(string(stage))
}

// Fixes notes what became of some live positions.
func (m *Meter) Fixes(outcome string, count int) {
	if m != nil {
		m.fixes.WithLabelValues(outcome).Add(float64(count))
	}
}

// ShowLiveStreams adds what ingest holds, which is read at each scrape.
func (m *Meter) ShowLiveStreams(load func() (streams int, bytes int64)) {
	add := promauto.With(m.registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "bushel_live_streams", Help: "Streams that are connected, or wait for a reconnect."},
		func() float64 { streams, _ := load(); return float64(streams) })
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "bushel_live_buffered_bytes", Help: "Live video that waits to be archived."},
		func() float64 { _, bytes := load(); return float64(bytes) })
}
