package ingest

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
	// Start is how long a connection may take to its first picture.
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
		Silence: 30 * time.Second, Start: 20 * time.Second, Stall: 10 * time.Second, Drain: 10 * time.Second,
		Streams: 64, BitsPerSecond: 50_000_000, FramePixels: 4096 * 2304, BufferBytes: 64 << 20,
	}
}

const (
	// A connection that has been quiet for this long gives way to a new one of its stream: the drone has reconnected,
	// and the old connection's end was lost with the link. A shorter time would let two drones with one name mix their video.
	takeoverQuiet = 2 * time.Second
	// How often waits look at a stream's state.
	pollInterval = 50 * time.Millisecond
	// The pause before a store or an RTSP source is tried again.
	retryPause = 500 * time.Millisecond
)

// Live turns live streams into flights. Run ServeRTMP and any number of PullRTSP on it, then Close it.
type Live struct {
	store  Store
	limits Limits
	log    zerolog.Logger

	// Storing outlasts the connections' contexts, so that a shutdown loses nothing that has arrived.
	storing     context.Context
	stopStoring context.CancelFunc
	writers     sync.WaitGroup

	mutex   sync.Mutex // also guards the fields of each stream that say so
	streams map[string]*stream
	closing bool
}

// NewLive returns a Live that has no streams yet.
func NewLive(store Store, limits Limits, log zerolog.Logger) *Live {
	d := DefaultLimits()
	l := &Live{store: store, log: log, streams: map[string]*stream{}, limits: Limits{
		Silence: cmp.Or(limits.Silence, d.Silence), Start: cmp.Or(limits.Start, d.Start),
		Stall: cmp.Or(limits.Stall, d.Stall), Drain: cmp.Or(limits.Drain, d.Drain),
		Streams: cmp.Or(limits.Streams, d.Streams), BitsPerSecond: cmp.Or(limits.BitsPerSecond, d.BitsPerSecond),
		FramePixels: cmp.Or(limits.FramePixels, d.FramePixels), BufferBytes: cmp.Or(limits.BufferBytes, d.BufferBytes),
	}}
	l.storing, l.stopStoring = context.WithCancel(context.Background())
	return l
}

// Close stores the video that has arrived, for at most Limits.Drain, and leaves flights unfinished.
// Call it after ServeRTMP and PullRTSP have returned.
func (l *Live) Close() {
	l.mutex.Lock()
	l.closing = true
	l.mutex.Unlock()
	defer l.stopStoring()
	defer time.AfterFunc(l.limits.Drain, l.stopStoring).Stop()
	l.writers.Wait()
}

// Load returns, for metrics, the number of streams and the bytes of their video that wait for the store.
func (l *Live) Load() (streams int, bufferedBytes int64) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, s := range l.streams {
		bufferedBytes += s.bufferedBytes
	}
	return len(l.streams), bufferedBytes
}

// attach makes a session the one that feeds the named stream. It waits for an earlier one that may be dead.
func (l *Live) attach(ctx context.Context, name string, next *session) error {
	deadline := time.Now().Add(takeoverQuiet + time.Second)
	for {
		err := l.tryAttach(name, next)
		if !errors.As(err, new(busyError)) || time.Now().After(deadline) || !pause(ctx, pollInterval) {
			return err
		}
	}
}

type busyError struct{}

func (busyError) Error() string { return "another sender is publishing this stream" }

func (l *Live) tryAttach(name string, next *session) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	s := l.streams[name]
	switch {
	case s == nil && len(l.streams) >= l.limits.Streams:
		return fmt.Errorf("the limit of %d streams is reached", l.limits.Streams)
	case s == nil:
		s = newStream(l, name)
		l.streams[name] = s
		l.writers.Go(s.write)
	case s.session != nil:
		if !s.session.blocked && time.Since(s.session.heard) >= takeoverQuiet {
			s.session.hangUp(errors.New("the sender has connected again"))
		}
		return busyError{}
	}
	s.session, next.stream, next.heard = next, s, time.Now()
	return nil
}

// pause reports whether the time passed before the context ended.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// insist calls the store until it succeeds, gives one of the errors that steer ingest, or the context ends.
func insist(ctx context.Context, log zerolog.Logger, call func() error) error {
	log = log.Sample(&zerolog.BurstSampler{Burst: 1, Period: 10 * time.Second})
	for {
		err := call()
		if err == nil || errors.Is(err, ErrRefused) || errors.Is(err, ErrFlightEnded) || ctx.Err() != nil {
			return err
		}
		log.Warn().Err(err).Msg("cannot reach the store; trying again")
		if !pause(ctx, retryPause) {
			return err
		}
	}
}

// contain turns a panic, such as a library's on malformed input, into an error of one connection.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the stream cannot be parsed: %v", cause)
	}
}
