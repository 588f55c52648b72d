package ingest

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/time/rate"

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

// session is one connection's video on its way to a stream. One goroutine at a time pushes to it.
type session struct {
	live     *Live
	ctx      context.Context // ends when the connection should
	hangUp   context.CancelCauseFunc
	stall    time.Duration
	watchdog *time.Timer

	segmenter  segmenter
	feed       *feed
	throttle   *rate.Limiter
	excessBits float64
	refusal    error // the limit that the video broke

	// Guarded by live.mutex.
	stream   *stream
	heard    time.Time
	pictured bool
	blocked  bool // by a full buffer, which is no fault of the sender's

	abandoned bool // the stream's writer's own
}

// newSession starts the wait for a connection's first picture. The session must be ended.
func (l *Live) newSession(ctx context.Context, stall time.Duration) *session {
	bytesPerSecond := catchUp * l.limits.BitsPerSecond / 8
	s := &session{live: l, stall: stall, throttle: rate.NewLimiter(rate.Limit(bytesPerSecond), bytesPerSecond)}
	s.ctx, s.hangUp = context.WithCancelCause(ctx)
	s.watchdog = time.AfterFunc(l.limits.Start, func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		if s.pictured {
			s.hangUp(fmt.Errorf("no picture for %v", stall))
		} else {
			s.hangUp(fmt.Errorf("no H.264 or H.265 picture within %v of connecting", l.limits.Start))
		}
	})
	return s
}

// push takes one packet's NAL units, with or without a picture. An error should end the connection.
func (s *session) push(codec schemas.Codec, units [][]byte, shown time.Duration, damage string) error {
	if s.refusal != nil { // RTSP may deliver a few packets more
		return s.refusal
	}
	if s.feed == nil || s.segmenter.codec != codec {
		s.flush("")
		s.feed = newFeed(&s.segmenter, codec, clock{loose: true}, s.live.limits.FramePixels)
	}
	before := s.feed.pictures
	done, err := s.feed.push(units, picture{time: shown, damage: damage, arrivedUnixMS: time.Now().UnixMilli()})
	s.stream.enqueue(s, done)
	if s.refusal = cmp.Or(err, s.checkBitrate(done)); s.refusal != nil {
		s.flush(s.refusal.Error())
		return s.refusal
	}
	if s.feed.pictures > before {
		s.awaitRoom()
	}
	var bytes int
	for _, unit := range units {
		bytes += len(unit)
	}
	if s.throttle.WaitN(s.ctx, min(max(bytes, minPacketBytes), s.throttle.Burst())) != nil {
		<-s.ctx.Done() // it would have ended during the wait
	}
	return context.Cause(s.ctx)
}

// checkBitrate goes by the video's own time, so that a sender who catches up after a delay is not refused.
func (s *session) checkBitrate(segments []*schemas.Segment) error {
	limit := float64(s.live.limits.BitsPerSecond)
	for _, segment := range segments {
		s.excessBits = max(0, s.excessBits+8*float64(weigh(segment))-limit*float64(segment.EndMs-segment.StartMs)/1000)
		if s.excessBits > limit*bitrateSlack.Seconds() {
			return fmt.Errorf("the bitrate is past the limit of %g Mbit/s", limit/1e6)
		}
	}
	return nil
}

// awaitRoom notes that a picture came, and holds the sender back while the stream's buffer is full.
func (s *session) awaitRoom() {
	s.watchdog.Stop()
	defer s.watchdog.Reset(s.stall)
	for {
		s.live.mutex.Lock()
		s.heard, s.pictured = time.Now(), true
		s.blocked = s.stream.bufferedBytes >= int64(s.live.limits.BufferBytes)
		s.live.mutex.Unlock()
		if !s.blocked || !pause(s.ctx, pollInterval) {
			return
		}
	}
}

func (s *session) flush(damage string) {
	if s.feed != nil {
		s.stream.enqueue(s, s.feed.end(damage))
	}
}

// end hands on the last of the video, and returns why the connection ended: the session's own reason, or else err.
func (s *session) end(err error) error {
	s.watchdog.Stop()
	s.hangUp(err)
	if s.stream != nil {
		s.flush("")
		s.live.mutex.Lock()
		defer s.live.mutex.Unlock()
		if s.stream.session = nil; s.pictured {
			s.stream.heard = s.heard
		}
	}
	return context.Cause(s.ctx)
}
