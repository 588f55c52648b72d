package ingest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"bushel/internal/bus"
	"bushel/internal/coordination"
	"bushel/internal/metrics"
	"bushel/internal/store"
	"bushel/internal/store/drones"
	"bushel/internal/telemetry"
	"bushel/schemas"
)

const (
	// Fixes are stored this often. Longer means fewer writes, and more lost in a crash.
	fixRound = time.Second
	// Fixes wait this long for their drone's flight, which starts only with its first whole segment.
	fixPatience = 30 * time.Second
	// Bounds on what waits: for one drone, 30 s at 30 fixes a second; and messages of all drones within a round.
	maxWaitingFixes, maxFixMessages = 900, 1 << 14
	// Drones whose fixes are stored at once, so that a round does not wait for the disk once for each.
	fixWriters = 16
)

// locator joins drones' positions to their live flights. Workers share the messages, and need not agree on anything.
type locator struct {
	*Worker
	flood   zerolog.Logger
	sources map[string]*fixSource // by serial
}

// fixSource is a registered drone that has sent positions.
type fixSource struct {
	drone   drones.Drone
	skew    telemetry.Skew
	waiting []heardFix
}

type heardFix struct {
	*schemas.Fix
	serial  string
	arrived time.Time
	skewed  bool // timed by a clock that is not trusted
}

// storeTelemetry stores live telemetry until the context ends.
func (w *Worker) storeTelemetry(ctx context.Context) error {
	l := &locator{Worker: w, flood: w.Log.Sample(&zerolog.BurstSampler{Burst: 3, Period: 30 * time.Second}), sources: map[string]*fixSource{}}
	heard := make(chan heardFix, maxFixMessages)
	for subject, handle := range map[string]nats.MsgHandler{
		schemas.FixSubject("*"):    func(message *nats.Msg) { l.hear(ctx, message, telemetry.ReadFix, heard) },
		schemas.OSDSubject("*"):    func(message *nats.Msg) { l.hear(ctx, message, telemetry.ReadOSD, heard) },
		schemas.StatusSubject("*"): l.welcome,
	} {
		subscription, err := w.bus.Conn().QueueSubscribe(subject, "ingest", handle)
		if err != nil {
			return err
		}
		defer func() { _ = subscription.Unsubscribe() }() // fails only on a closed connection
	}
	storing, cancel := bus.Linger(ctx, fixRound)
	defer cancel()
	for ended := error(nil); ended == nil; {
		ended = bus.Sleep(ctx, fixRound)
		if err := l.round(storing, heard); err != nil {
			l.flood.Warn().Err(err).Msg("cannot store telemetry")
		}
	}
	return ctx.Err()
}

// serialOf gives the serial number in any of the three subjects.
func serialOf(message *nats.Msg) string { return strings.Split(message.Subject, ".")[2] }

func (l *locator) hear(ctx context.Context, message *nats.Msg, read func([]byte) (*schemas.Fix, error), heard chan<- heardFix) {
	serial, now := serialOf(message), time.Now()
	fix, err := read(message.Data)
	if fix != nil {
		one := heardFix{fix, serial, now, fix.UnixMs != 0 && message.Subject == schemas.OSDSubject(serial)}
		if fix.UnixMs == 0 {
			fix.UnixMs = now.UnixMilli()
		}
		select {
		case heard <- one:
		default:
			err = errors.New("too many messages at once")
		}
	}
	if err != nil {
		metrics.Ctx(ctx).Fixes("refused", 1)
		l.flood.Warn().Err(err).Str("serial", serial).Msg("refused a telemetry message")
	}
}

// welcome acknowledges a DJI remote control's or dock's list of aircraft, as its protocol asks of a cloud.
func (l *locator) welcome(message *nats.Msg) {
	var status struct{ TID, BID, Method string }
	if json.Unmarshal(message.Data, &status) != nil || status.Method != "update_topo" {
		return
	}
	reply, _ := json.Marshal(map[string]any{ // all of it is plain data
		"tid": status.TID, "bid": status.BID, "method": status.Method, "timestamp": time.Now().UnixMilli(), "data": map[string]int{"result": 0},
	})
	_ = l.bus.Conn().Publish(schemas.StatusReplySubject(serialOf(message)), reply) // fails only without a server
}

func (l *locator) round(ctx context.Context, heard <-chan heardFix) error {
	if len(heard)+len(l.sources) == 0 {
		return nil
	}
	register, err := l.register.Read(ctx)
	if err != nil {
		return err
	}
	bySerial := map[string]drones.Drone{}
	for _, record := range register {
		bySerial[record.Serial] = record.Drone
	}
	for range len(heard) {
		one := <-heard
		if drone, known := bySerial[one.serial]; known {
			l.take(drone, one)
		} else {
			metrics.Ctx(ctx).Fixes("unknown_serial", 1)
			l.flood.Warn().Str("serial", one.serial).Msg("telemetry from a serial that no drone has; see `bushel drone add --serial`")
		}
	}
	var writers errgroup.Group
	writers.SetLimit(fixWriters)
	for serial, source := range l.sources {
		if source.drone != bySerial[serial] {
			delete(l.sources, serial)
		} else if len(source.waiting) > 0 {
			writers.Go(func() error { return l.store(ctx, source) })
		}
	}
	return writers.Wait()
}

func (l *locator) take(drone drones.Drone, one heardFix) {
	source := l.sources[drone.Serial]
	if source == nil || source.drone != drone {
		source = &fixSource{drone: drone}
		l.sources[drone.Serial] = source
	}
	if one.skewed {
		source.skew.Note(one.UnixMs, one.arrived.UnixMilli())
	}
	source.waiting = append(source.waiting, one)
}

// store gives a drone's waiting fixes to its live flight or, if it has none, drops those that have waited too long.
func (l *locator) store(ctx context.Context, source *fixSource) error {
	meter, before := metrics.Ctx(ctx), len(source.waiting)
	source.waiting = source.waiting[max(0, before-maxWaitingFixes):]
	meter.Fixes("refused", before-len(source.waiting))
	flight, live, err := l.liveFlightOf(ctx, source.drone)
	if !live {
		before = len(source.waiting)
		source.waiting = slices.DeleteFunc(source.waiting, func(one heardFix) bool { return time.Since(one.arrived) > fixPatience })
		meter.Fixes("no_flight", before-len(source.waiting))
		return err
	}
	message := &schemas.Telemetry{}
	for i, one := range source.waiting {
		if one.skewed {
			one.UnixMs, source.waiting[i].skewed = source.skew.Ours(one.UnixMs), false
		}
		message.Fixes = append(message.Fixes, one.Fix)
	}
	if err := store.Put(ctx, l.bus, flight.TelemetrySubject(rand.Text()), message); err != nil {
		return err
	}
	meter.Fixes("stored", len(source.waiting))
	source.waiting = nil
	return nil
}

// liveFlightOf finds the flight that a drone is sending, to whichever process.
func (w *Worker) liveFlightOf(ctx context.Context, drone drones.Drone) (flight schemas.FlightKey, live bool, err error) {
	fence, _, err := store.Load[coordination.Fence[streamState]](ctx, w.bus, ownerSubject(streamName(drone.Orchard, drone.Name)))
	if err != nil || fence == nil || fence.State.Flight == "" {
		return flight, false, err
	}
	flight = schemas.FlightKey{Orchard: drone.Orchard, ID: fence.State.Flight}
	latest, err := store.LastHeader(ctx, w.bus, flight)
	return flight, latest != nil && !latest.Last, err
}
