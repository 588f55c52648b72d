package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"bushel/ingest/segmenter"
	"bushel/schemas"
)

const (
	// A stream may run ahead of the bitrate limit by this much video, as keyframes and scene changes do.
	bitrateSlack = 2 * time.Second
	// A sender may catch up at this multiple of the bitrate limit; faster ones are slowed, and lose nothing.
	catchUp = 4
	// Each packet counts as at least this much, which bounds the work that tiny ones can cause.
	minPacketBytes = 4 << 10
)

// Session is one connection's video on its way to a stream. One goroutine at a time pushes to it.
type Session struct {
	// Context ends when the connection should, and HangUp ends it.
	Context context.Context
	HangUp  context.CancelCauseFunc

	receiver *Receiver
	stall    time.Duration
	watchdog *time.Timer

	segmenter  segmenter.Segmenter
	codec      schemas.Codec
	throttle   *rate.Limiter
	excessBits float64
	refusal    error // the limit that the video broke

	// Guarded by receiver.mutex.
	stream      *stream
	first       time.Duration // the wait for the first picture
	lastPicture time.Time
	hasPicture  bool
	blocked     bool // by a full buffer, which is no fault of the sender's

	abandoned bool // the stream's writer's own
}

// ErrNoPicture ends a connection that has not begun to send in time.
var ErrNoPicture = errors.New("no H.264 or H.265 picture")

// NewSession starts the wait for a connection's first picture. Stall bounds the wait for each later one.
// The session must be ended.
func (r *Receiver) NewSession(ctx context.Context, first, stall time.Duration) *Session {
	bytesPerSecond := catchUp * r.Limits.BitsPerSecond / 8
	s := &Session{receiver: r, first: first, stall: stall, throttle: rate.NewLimiter(rate.Limit(bytesPerSecond), bytesPerSecond)}
	s.Context, s.HangUp = context.WithCancelCause(ctx)
	s.watchdog = time.AfterFunc(first, func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if s.hasPicture {
			s.HangUp(fmt.Errorf("no picture for %v", stall))
		} else {
			s.HangUp(fmt.Errorf("%w within %v of connecting", ErrNoPicture, s.first))
		}
	})
	return s
}

// AwaitFirst starts the wait for the first picture anew.
func (s *Session) AwaitFirst(first time.Duration) {
	s.receiver.mutex.Lock()
	defer s.receiver.mutex.Unlock()
	s.first = first
	s.watchdog.Reset(first)
}

// Attach makes the session the one that feeds the named stream. It waits for an earlier one that may be dead.
// Sessions of one stream, one after another, continue the same flight. The name is logged, so it must be no secret.
func (s *Session) Attach(stream string) error {
	deadline := time.Now().Add(takeoverQuiet + time.Second)
	for {
		err := s.receiver.attach(stream, s)
		if !errors.Is(err, errBusy) || time.Now().After(deadline) || !Pause(s.Context, pollInterval) {
			return err
		}
	}
}

// HasPicture reports whether Push has been given one.
func (s *Session) HasPicture() bool { return s.hasPicture }

// Push takes one packet's NAL units, with or without a picture. An error should end the connection.
func (s *Session) Push(codec schemas.Codec, units [][]byte, shown time.Duration, damage string) error {
	if s.refusal != nil { // RTSP may deliver a few packets more
		return s.refusal
	}
	if s.codec != codec {
		s.flush("")
		s.codec = codec
		s.segmenter.Start(segmenter.Format{Codec: codec, LooseClock: true, MaxPixels: s.receiver.Limits.FramePixels})
	}
	isPicture, err := s.segmenter.Push(units, segmenter.Picture{Time: shown, Damage: damage, ArrivedUnixMS: time.Now().UnixMilli()})
	done := s.segmenter.Take()
	s.refusal = cmp.Or(err, s.checkBitrate(done)) // before the stream's writer retimes them
	if s.stream.enqueue(s, done); s.refusal != nil {
		s.flush(s.refusal.Error())
		return s.refusal
	}
	if isPicture {
		s.awaitBuffer()
	}
	var bytes int
	for _, unit := range units {
		bytes += len(unit)
	}
	if s.throttle.WaitN(s.Context, min(max(bytes, minPacketBytes), s.throttle.Burst())) != nil {
		<-s.Context.Done() // it would have ended during the wait
	}
	return context.Cause(s.Context)
}

// checkBitrate goes by the video's own time, so that a sender who catches up after a delay is not refused.
func (s *Session) checkBitrate(segments []*schemas.Segment) error {
	limit := float64(s.receiver.Limits.BitsPerSecond)
	for _, segment := range segments {
		s.excessBits = max(0, s.excessBits+8*float64(sizeOf(segment))-limit*float64(segment.EndMs-segment.StartMs)/1000)
		if s.excessBits > limit*bitrateSlack.Seconds() {
			return fmt.Errorf("the bitrate is past the limit of %g Mbit/s", limit/1e6)
		}
	}
	return nil
}

// awaitBuffer notes that a picture came, and holds the sender back while the stream's buffer is full.
func (s *Session) awaitBuffer() {
	s.watchdog.Stop()
	defer s.watchdog.Reset(s.stall)
	for {
		s.receiver.mutex.Lock()
		s.lastPicture, s.hasPicture = time.Now(), true
		s.blocked = s.stream.bufferedBytes >= int64(s.receiver.Limits.BufferBytes)
		s.receiver.mutex.Unlock()
		if !s.blocked || !Pause(s.Context, pollInterval) {
			return
		}
	}
}

func (s *Session) flush(damage string) {
	s.segmenter.End(damage)
	s.stream.enqueue(s, s.segmenter.Take())
}

// End hands on the last of the video, and returns why the connection ended: the session's own reason, or else err.
func (s *Session) End(err error) error {
	s.watchdog.Stop()
	s.HangUp(err)
	if s.stream != nil {
		s.flush("")
		s.receiver.mutex.Lock()
		defer s.receiver.mutex.Unlock()
		if s.stream.session = nil; s.hasPicture {
			s.stream.lastPicture = s.lastPicture
		}
	}
	return context.Cause(s.Context)
}
