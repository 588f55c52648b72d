// Package ingest is the worker that archives uploads and live streams as flights, and joins telemetry to the live ones.
package ingest

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"bushel/ingest/live"
	"bushel/ingest/rtmp"
	"bushel/ingest/rtsp"
	"bushel/ingest/segmenter"
	"bushel/internal/bus"
	"bushel/internal/coordination"
	"bushel/internal/store"
	"bushel/internal/store/drones"
	"bushel/schemas"
)

// LiveOptions says where live video comes from.
type LiveOptions struct {
	// RTMP takes drones that publish; nil for none.
	RTMP net.Listener
	// RTSP holds the addresses to pull, by stream name: NAME or ORCHARD/NAME.
	RTSP map[string]string
	// Orchard takes the streams that name none.
	Orchard string
	Limits  live.Limits
	// RequireKeys refuses RTMP senders that have no stream key. Otherwise they are who they say.
	RequireKeys bool
}

// Worker archives live streams as flights. Any number can run at once, and a drone may reconnect to any of them.
type Worker struct {
	*live.Receiver
	bus      *bus.Bus
	options  LiveOptions
	register *drones.Register
}

// NewWorker gives a worker that logs to the context's logger.
func NewWorker(ctx context.Context, b *bus.Bus, options LiveOptions) *Worker {
	options.Orchard = cmp.Or(options.Orchard, schemas.DefaultOrchard)
	w := &Worker{bus: b, options: options, register: drones.NewRegister(b)}
	w.Receiver = live.NewReceiver(zerolog.Ctx(ctx).With().Str("role", "ingest").Logger().WithContext(ctx), busStore{w}, options.Limits)
	return w
}

// SplitStream reads NAME or ORCHARD/NAME. Its error does not quote them, since a sender may have put a key there.
func SplitStream(path, defaultOrchard string) (orchard, name string, err error) {
	orchard, name, found := strings.Cut(path, "/")
	if !found {
		orchard, name = defaultOrchard, path
	}
	if (schemas.FlightKey{Orchard: orchard, ID: name}).Check() != nil || schemas.IDFrom(name) != name {
		return "", "", fmt.Errorf("%w: a stream is named NAME or ORCHARD/NAME, each of up to 48 letters, digits, - and _", live.ErrRefused)
	}
	return orchard, name, nil
}

// Run works until the context ends, and then stores the video that has arrived.
func (w *Worker) Run(ctx context.Context) error {
	defer w.Close()
	group, ctx := errgroup.WithContext(ctx)
	if w.options.RTMP != nil {
		group.Go(func() error {
			return rtmp.Server{Receiver: w.Receiver, Authorise: w.authorise}.Serve(ctx, w.options.RTMP)
		})
	}
	group.Go(func() error { return w.followRemovals(ctx) })
	group.Go(func() error { return w.storeTelemetry(ctx) })
	for path, address := range w.options.RTSP {
		group.Go(func() error {
			orchard, name, err := SplitStream(path, w.options.Orchard)
			if err != nil {
				return err
			}
			// Two ingests with the same source would fence each other in turn.
			stream := streamName(orchard, name)
			return coordination.Lead(ctx, w.bus, "rtsp."+stream, func(ctx context.Context) error { return rtsp.Pull(ctx, w.Receiver, stream, address) })
		})
	}
	group.Go(func() error {
		return coordination.Share(ctx, w.bus, coordination.ByHeartbeat, coordination.Duties[schemas.FlightKey]{
			Role: "ingest", Records: schemas.FlightKey{Orchard: "*", ID: "*"}.RecordSubject(), Of: liveFlight, Do: w.endIfAbandoned,
		})
	})
	return group.Wait()
}

func liveFlight(record *bus.Message) ([]schemas.FlightKey, error) {
	flight, err := store.Decode[schemas.Flight](record)
	if err != nil || !flight.Live || flight.Run(flight.Current).State == schemas.StateDone {
		return nil, err
	}
	return []schemas.FlightKey{flight.FlightKey}, nil
}

// endIfAbandoned ends a live flight once no process has had it open for the length of a silence, as after a crash.
// It counts checks and not time, so that an outage of the server is no silence.
func (w *Worker) endIfAbandoned(ctx context.Context, flight schemas.FlightKey) error {
	interval := min(time.Second, w.Limits.Silence/4)
	for quiet := time.Duration(0); ; quiet += interval {
		if err := bus.Sleep(ctx, interval); err != nil {
			return err
		}
		latest, err := store.LastHeader(ctx, w.bus, flight)
		if err != nil || latest.GetLast() {
			return err
		}
		if _, err := w.bus.Conn().Request(writerSubject(flight), nil, time.Second); err == nil {
			quiet = 0
		} else if quiet >= w.Limits.Silence {
			zerolog.Ctx(ctx).Info().Str("orchard", flight.Orchard).Str("flight", flight.ID).Msg("ending a flight whose drone did not return")
			return store.PutSegment(ctx, w.bus, flight, segmenter.Ending(latest))
		}
	}
}
