package ingest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
	"google.golang.org/protobuf/proto"

	"bushel/ingest/live"
	"bushel/internal/bus"
	"bushel/internal/coordination"
	"bushel/internal/metrics"
	"bushel/internal/store"
	"bushel/schemas"
)

// A flight that nobody could end, because the whole system was down, is not continued after this many silences.
const staleAfterSilences = 10

// busStore is the live.Store on the bus. It names a stream ORCHARD.NAME.
type busStore struct{ *Worker }

// streamState is what one writer of a stream leaves to the next.
type streamState struct {
	// Flight is the ID of the stream's latest flight, which is its Flights-th.
	Flight  string `json:"flight"`
	Flights int    `json:"flights"`
}

func streamName(orchard, name string) string { return orchard + "." + schemas.IDFrom(name) }

// ownerSubject holds a stream's fence.
func ownerSubject(stream string) string { return schemas.StreamCheckpoints.Subject(stream, "owner") }

// refusal marks the errors that trying again cannot cure.
func refusal(err error) error {
	if errors.Is(err, bus.ErrFull) {
		return fmt.Errorf("%w: %w", live.ErrRefused, err)
	}
	return err
}

func (s busStore) Open(ctx context.Context, stream string) (live.Writer, error) {
	if err := s.bus.CheckSpace(ctx); err != nil {
		return nil, refusal(err)
	}
	fence, err := coordination.Seize[streamState](ctx, s.bus, ownerSubject(stream))
	if err != nil {
		return nil, refusal(err)
	}
	orchard, name, _ := strings.Cut(stream, ".")
	f := &flightWriter{bus: s.bus, fence: fence, key: schemas.FlightKey{Orchard: orchard, ID: fence.State.Flight}}
	resumed, err := f.resume(ctx, staleAfterSilences*s.Limits.Silence)
	if err == nil && !resumed {
		err = f.begin(ctx, name)
	}
	if err != nil {
		return nil, refusal(err)
	}
	zerolog.Ctx(ctx).Info().Str("orchard", orchard).Str("flight", f.key.ID).Bool("resumed", resumed).Msg("live flight")
	f.presence, err = s.bus.Conn().Subscribe(writerSubject(f.key), func(ping *nats.Msg) { _ = ping.Respond(nil) })
	return f, err
}

// writerSubject is answered by the process that has a live flight open.
func writerSubject(flight schemas.FlightKey) string { return "bushel.writer." + flight.String() }

// flightWriter appends to a live flight under its stream's fence.
type flightWriter struct {
	bus      *bus.Bus
	fence    *coordination.Fence[streamState]
	key      schemas.FlightKey
	latest   *schemas.Segment
	presence *nats.Subscription
}

// resume reports whether the stream's latest flight can go on.
func (f *flightWriter) resume(ctx context.Context, stale time.Duration) (bool, error) {
	if f.key.ID == "" {
		return false, nil
	}
	flight, err := store.Flight(ctx, f.bus, f.key)
	if err != nil || flight.Successor(1).State != schemas.StateCounting {
		return false, bus.Ignore(err, bus.ErrNotFound)
	}
	latest, err := store.LastHeader(ctx, f.bus, f.key)
	if err != nil || latest.GetLast() || latest != nil && time.Since(time.UnixMilli(latest.ArrivedUnixMs)) > stale {
		return false, err
	}
	f.latest = latest
	return true, nil
}

// begin starts a flight named after the stream: NAME, then NAME-2 and so on.
func (f *flightWriter) begin(ctx context.Context, name string) error {
	for state := &f.fence.State; ; {
		state.Flights++
		if state.Flight = name; state.Flights > 1 {
			state.Flight = fmt.Sprintf("%s-%d", name, state.Flights)
		}
		f.key.ID = state.Flight
		err := store.CreateFlight(ctx, f.bus, schemas.NewFlight(f.key, name, schemas.PriorityLive, time.Now().UTC()))
		if err == nil {
			return f.fence.Commit(ctx)
		} else if !errors.Is(err, bus.ErrConflict) {
			return err
		}
	}
}

func (f *flightWriter) Latest() *schemas.Segment { return f.latest }

func (f *flightWriter) Put(ctx context.Context, segment *schemas.Segment) error {
	started := time.Now()
	if err := f.fence.Check(ctx); errors.Is(err, bus.ErrConflict) {
		return fmt.Errorf("%w: another ingest has taken over flight %s", live.ErrRefused, f.key.ID)
	} else if err != nil {
		return err
	}
	if err := store.PutSegment(ctx, f.bus, f.key, segment); err == nil {
		metrics.Ctx(ctx).Passed(metrics.Ingest, 1, started, segment.Frames, segment.ArrivedUnixMs)
		return nil
	} else if !errors.Is(err, bus.ErrConflict) {
		return refusal(err)
	}
	stored, err := store.Header(ctx, f.bus, f.key, segment.Number)
	if err != nil || proto.Equal(stored, store.HeaderOf(segment)) {
		return err
	}
	// An ending, or the last writer's final segment, came first. Either way, Open finds where to go on.
	return live.ErrFlightEnded
}

func (f *flightWriter) Close() { _ = f.presence.Unsubscribe() } // fails only on a closed connection
