package ingest

import (
	"cmp"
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

// fixRouter joins drones' positions to their live flights. Workers share the messages, and need not agree on anything.
type fixRouter struct {
	*Worker
	sampled zerolog.Logger
	sources map[string]*fixSource // by serial
}

// fixSource is a registered drone that has sent positions.
type fixSource struct {
	drone   drones.Drone
	skew    telemetry.Skew
	waiting []receivedFix
}

type receivedFix struct {
	*schemas.Fix
	serial  string
	arrived time.Time
	skewed  bool // timed by a clock that is not trusted
}

// storeTelemetry stores live telemetry until the context ends.
func (w *Worker) storeTelemetry(ctx context.Context) error {
	r := &fixRouter{Worker: w, sampled: w.Log.Sample(&zerolog.BurstSampler{Burst: 3, Period: 30 * time.Second}), sources: map[string]*fixSource{}}
	received := make(chan receivedFix, maxFixMessages)
	for subject, handle := range map[string]nats.MsgHandler{
		schemas.FixSubject("*"):    func(message *nats.Msg) { r.receive(ctx, message, telemetry.ReadFix, received) },
		schemas.OSDSubject("*"):    func(message *nats.Msg) { r.receive(ctx, message, telemetry.ReadOSD, received) },
		schemas.StatusSubject("*"): r.acknowledge,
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
		if err := r.round(storing, received); err != nil {
			r.sampled.Warn().Err(err).Msg("cannot store telemetry")
		}
	}
	return ctx.Err()
}

// serialOf gives the serial number in any of the three subjects.
func serialOf(message *nats.Msg) string { return strings.Split(message.Subject, ".")[2] }

func (r *fixRouter) receive(ctx context.Context, message *nats.Msg, read func([]byte) (*schemas.Fix, error), received chan<- receivedFix) {
	serial, now := serialOf(message), time.Now()
	fix, err := read(message.Data)
	if fix != nil {
		skewed := fix.UnixMs != 0 && message.Subject == schemas.OSDSubject(serial)
		fix.UnixMs = cmp.Or(fix.UnixMs, now.UnixMilli())
		select {
		case received <- receivedFix{fix, serial, now, skewed}:
		default:
			err = errors.New("too many messages at once")
		}
	}
	if err != nil {
		metrics.Ctx(ctx).Fixes("refused", 1)
		r.sampled.Warn().Err(err).Str("serial", serial).Msg("refused a telemetry message")
	}
}

// acknowledge answers a DJI remote control's or dock's list of aircraft, as its protocol asks of a cloud.
func (r *fixRouter) acknowledge(message *nats.Msg) {
	var status struct{ TID, BID, Method string }
	if json.Unmarshal(message.Data, &status) != nil || status.Method != "update_topo" {
		return
	}
	reply, _ := json.Marshal(map[string]any{ // all of it is plain data
		"tid": status.TID, "bid": status.BID, "method": status.Method, "timestamp": time.Now().UnixMilli(), "data": map[string]int{"result": 0},
	})
	_ = r.bus.Conn().Publish(schemas.StatusReplySubject(serialOf(message)), reply) // fails only without a server
}

func (r *fixRouter) round(ctx context.Context, received <-chan receivedFix) error {
	if len(received)+len(r.sources) == 0 {
		return nil
	}
	register, err := r.register.Read(ctx)
	if err != nil {
		return err
	}
	bySerial := map[string]drones.Drone{}
	for _, record := range register {
		bySerial[record.Serial] = record.Drone
	}
	for range len(received) {
		fix := <-received
		if drone, known := bySerial[fix.serial]; known {
			r.take(drone, fix)
		} else {
			metrics.Ctx(ctx).Fixes("unknown_serial", 1)
			r.sampled.Warn().Str("serial", fix.serial).Msg("telemetry from a serial that no drone has; add the drone with its serial")
		}
	}
	var writers errgroup.Group
	writers.SetLimit(fixWriters)
	for serial, source := range r.sources {
		if source.drone != bySerial[serial] {
			delete(r.sources, serial)
		} else if len(source.waiting) > 0 {
			writers.Go(func() error { return r.store(ctx, source) })
		}
	}
	return writers.Wait()
}

func (r *fixRouter) take(drone drones.Drone, fix receivedFix) {
	source := r.sources[drone.Serial]
	if source == nil || source.drone != drone {
		source = &fixSource{drone: drone}
		r.sources[drone.Serial] = source
	}
	if fix.skewed {
		source.skew.Note(fix.UnixMs, fix.arrived.UnixMilli())
	}
	source.waiting = append(source.waiting, fix)
}

// store gives a drone's waiting fixes to its live flight or, if it has none, drops those that have waited too long.
func (r *fixRouter) store(ctx context.Context, source *fixSource) error {
	meter, before := metrics.Ctx(ctx), len(source.waiting)
	source.waiting = source.waiting[max(0, before-maxWaitingFixes):]
	meter.Fixes("refused", before-len(source.waiting))
	flight, live, err := r.liveFlightOf(ctx, source.drone)
	if !live {
		before = len(source.waiting)
		source.waiting = slices.DeleteFunc(source.waiting, func(fix receivedFix) bool { return time.Since(fix.arrived) > fixPatience })
		meter.Fixes("no_flight", before-len(source.waiting))
		return err
	}
	message := &schemas.Telemetry{}
	for i, fix := range source.waiting {
		if fix.skewed {
			fix.UnixMs, source.waiting[i].skewed = source.skew.Ours(fix.UnixMs), false
		}
		message.Fixes = append(message.Fixes, fix.Fix)
	}
	if err := store.Put(ctx, r.bus, flight.TelemetrySubject(rand.Text()), message); err != nil {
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
