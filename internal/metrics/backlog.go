package metrics

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/schemas"
)

const (
	// Reading the backlog gives up before Prometheus does, at 10 s, so that the other metrics still arrive.
	backlogTimeout = 8 * time.Second
	// Runs that are read at once.
	backlogReaders = 16
)

// backlog reads the whole installation's waiting video from the streams at each scrape. The length of the job queues
// would not do: trackers order only a few segments ahead.
type backlog struct {
	bus           *bus.Bus
	seconds, runs *prometheus.Desc

	mutex   sync.Mutex
	records *bus.Cursor
	open    map[schemas.FlightKey]*schemas.Flight // those with a run that is counting
}

// ShowBacklog adds the installation's backlog to the meter.
func (m *Meter) ShowBacklog(b *bus.Bus) {
	m.registry.MustRegister(&backlog{
		bus: b, records: b.Cursor(schemas.FlightKey{Orchard: "*", ID: "*"}.RecordSubject()), open: map[schemas.FlightKey]*schemas.Flight{},
		seconds: prometheus.NewDesc("bushel_backlog_seconds", "Video that waits for a stage, in the whole installation.", []string{"stage", "priority"}, nil),
		runs:    prometheus.NewDesc("bushel_open_runs", "Runs that are counting, in the whole installation.", []string{"priority"}, nil),
	})
}

func (k *backlog) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- k.seconds
	descriptions <- k.runs
}

func (k *backlog) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	waits, err := k.read(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(k.seconds, err)
		return
	}
	for _, priority := range schemas.Priorities() {
		out <- prometheus.MustNewConstMetric(k.runs, prometheus.GaugeValue, float64(len(waits[priority])), string(priority))
		for _, stage := range []Stage{Detect, Track, Aggregate} {
			var totalMS int64
			for _, waitMS := range waits[priority] {
				totalMS += waitMS[stage]
			}
			out <- prometheus.MustNewConstMetric(k.seconds, prometheus.GaugeValue, float64(totalMS)/1000, string(stage), string(priority))
		}
	}
}

// read gives, for each open run, the milliseconds of video before each stage.
func (k *backlog) read(ctx context.Context) (map[schemas.Priority][]map[Stage]int64, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	counting := func(run schemas.Run) bool { return run.State == schemas.StateCounting }
	err := k.records.Read(ctx, func(record *bus.Message) error {
		if flight, err := store.Decode[schemas.Flight](record); err == nil {
			if k.open[flight.FlightKey] = flight; !slices.ContainsFunc(flight.Runs, counting) {
				delete(k.open, flight.FlightKey)
			}
		}
		return nil
	})
	waits := map[schemas.Priority][]map[Stage]int64{}
	var readers errgroup.Group
	readers.SetLimit(backlogReaders)
	for _, flight := range k.open {
		for _, run := range flight.Runs {
			if counting(run) {
				waitMS := map[Stage]int64{}
				waits[run.Priority] = append(waits[run.Priority], waitMS)
				readers.Go(func() error { return k.readRun(ctx, flight, run.Number, waitMS) })
			}
		}
	}
	return waits, errors.Join(err, readers.Wait())
}

func (k *backlog) readRun(ctx context.Context, flight *schemas.Flight, number int, waitMS map[Stage]int64) error {
	run := schemas.RunKey{Flight: flight.FlightKey, Number: number}
	tally, tallyErr := store.LastTally(ctx, k.bus, run)
	detections, detectionsErr := store.Get[schemas.Detections](ctx, k.bus, schemas.StreamDetections.Subject(run, "*"))
	archived, archiveErr := store.LastHeader(ctx, k.bus, run.Flight)
	count, _, countErr := store.Load[schemas.FlightCount](ctx, k.bus, flight.CountSubject())
	detectedMS := max(detections.GetEndMs(), tally.GetTimeMs())
	waitMS[Detect], waitMS[Track] = max(0, archived.GetEndMs()-detectedMS), detectedMS-tally.GetTimeMs()
	if count != nil && count.Run == number {
		waitMS[Aggregate] = max(0, tally.GetTimeMs()-int64(count.Seconds*1000+0.5))
	}
	return errors.Join(tallyErr, detectionsErr, archiveErr, countErr)
}
