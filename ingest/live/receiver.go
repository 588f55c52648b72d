// Package live turns the connections of live streams into flights, across reconnects and outages of the store.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

// Limits bounds live ingest. A field left at zero takes its value from DefaultLimits.
type Limits struct {
	// Silence is how long a flight outlasts its last picture. It is also how long an RTMP sender may stall.
	Silence time.Duration
	// Handshake is how long an RTMP sender may take to be authorised.
	Handshake time.Duration
	// Start is how long a camera may then take to its first picture.
	Start time.Duration
	// Stall is how long an RTSP source may send no picture before it is dialled again.
	Stall time.Duration
	// Drain is how long a shutdown waits for buffered video to be stored.
	Drain time.Duration
	// Streams counts those that are connected, and those whose flight waits for a reconnect.
	Streams       int
	BitsPerSecond int
	FramePixels   int
	// BufferBytes is how much of each stream waits for a slow store before the sender is made to wait.
	BufferBytes int
}

// DefaultLimits are well above what drones send: DJI's live video is at most 1080p at 3 Mbit/s.
func DefaultLimits() Limits {
	return Limits{
		Silence: 30 * time.Second, Handshake: 20 * time.Second, Start: 8 * time.Minute, Stall: 10 * time.Second, Drain: 10 * time.Second,
		Streams: 64, BitsPerSecond: 50_000_000, FramePixels: 4096 * 2304, BufferBytes: 64 << 20,
	}
}

const (
	// A connection that has been quiet for this long gives way to a new one of its stream: the drone has reconnected,
	// and the old connection's end was lost with the link. A shorter time would let two drones with one name mix their video.
	takeoverQuiet = 2 * time.Second
	// How often waits look at a stream's state.
	pollInterval = 50 * time.Millisecond
	// RetryPause passes before a store or a source is tried again.
	RetryPause = 500 * time.Millisecond
)

// Receiver turns live streams into flights. A protocol gives it a Session for each connection.
type Receiver struct {
	Limits Limits
	Log    zerolog.Logger
	store  Store

	// Storing outlasts the connections' contexts, so that a shutdown loses nothing that has arrived.
	storing     context.Context
	stopStoring context.CancelFunc
	writers     sync.WaitGroup

	mutex   sync.Mutex // also guards the fields of each stream that say so
	streams map[string]*stream
	closing bool
}

// NewReceiver takes its logger from the context, and gives the store the context's values but not its end.
func NewReceiver(ctx context.Context, store Store, limits Limits) *Receiver {
	d := DefaultLimits()
	r := &Receiver{store: store, Log: *zerolog.Ctx(ctx), streams: map[string]*stream{}, Limits: Limits{
		Silence: cmp.Or(limits.Silence, d.Silence), Handshake: cmp.Or(limits.Handshake, d.Handshake), Start: cmp.Or(limits.Start, d.Start),
		Stall: cmp.Or(limits.Stall, d.Stall), Drain: cmp.Or(limits.Drain, d.Drain),
		Streams: cmp.Or(limits.Streams, d.Streams), BitsPerSecond: cmp.Or(limits.BitsPerSecond, d.BitsPerSecond),
		FramePixels: cmp.Or(limits.FramePixels, d.FramePixels), BufferBytes: cmp.Or(limits.BufferBytes, d.BufferBytes),
	}}
	r.storing, r.stopStoring = context.WithCancel(context.WithoutCancel(ctx))
	return r
}

// Close stores the video that has arrived, for at most Limits.Drain, and leaves flights unfinished.
// Call it after every session has ended.
func (r *Receiver) Close() {
	r.mutex.Lock()
	r.closing = true
	r.mutex.Unlock()
	defer r.stopStoring()
	defer time.AfterFunc(r.Limits.Drain, r.stopStoring).Stop()
	r.writers.Wait()
}

// Load returns, for metrics, the number of streams and the bytes of their video that wait for the store.
func (r *Receiver) Load() (streams int, bufferedBytes int64) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, s := range r.streams {
		bufferedBytes += s.bufferedBytes
	}
	return len(r.streams), bufferedBytes
}

// Disconnect hangs up on the stream's connection, if it has one.
func (r *Receiver) Disconnect(stream string, cause error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if s := r.streams[stream]; s != nil && s.session != nil {
		s.session.HangUp(cause)
	}
}

var errBusy = errors.New("another sender is publishing this stream")

func (r *Receiver) attach(name string, next *Session) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s := r.streams[name]
	switch {
	case s == nil && len(r.streams) >= r.Limits.Streams:
		return fmt.Errorf("the limit of %d streams is reached", r.Limits.Streams)
	case s == nil:
		s = &stream{receiver: r, name: name, log: r.Log.With().Str("stream", name).Logger(), wake: make(chan struct{}, 1)}
		r.streams[name] = s
		r.writers.Go(s.write)
	case s.session != nil:
		if !s.session.blocked && time.Since(s.session.lastPicture) >= takeoverQuiet {
			s.session.HangUp(errors.New("the sender has connected again"))
		}
		return errBusy
	}
	s.session, next.stream, next.lastPicture = next, s, time.Now()
	return nil
}

// Pause reports whether the time passed before the context ended.
func Pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// Retry calls the store until it succeeds, gives one of the errors that steer ingest, or the context ends.
func Retry(ctx context.Context, log zerolog.Logger, call func() error) error {
	log = log.Sample(&zerolog.BurstSampler{Burst: 1, Period: 10 * time.Second})
	for {
		err := call()
		if err == nil || errors.Is(err, ErrRefused) || errors.Is(err, ErrFlightEnded) || ctx.Err() != nil {
			return err
		}
		log.Warn().Err(err).Msg("cannot reach the store; trying again")
		if !Pause(ctx, RetryPause) {
			return err
		}
	}
}

// Recover is deferred to turn a panic, such as a library's on malformed input, into an error of one connection.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the stream cannot be parsed: %v", cause)
	}
}
