package ingest

import (
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"bushel/schemas"
)

// stream is one drone's video between its connections and the store. It lives while it has a session or a flight.
type stream struct {
	live *Live
	name string
	log  zerolog.Logger
	wake chan struct{}

	// Guarded by live.mutex.
	session       *session
	queue         []queued
	bufferedBytes int64
	heard         time.Time // the last picture of any session that has ended

	// The writer's own.
	flight Flight
	latest *schemas.Segment // the flight's
	source *session         // where latest came from
}

// queued is a segment that is still numbered and timed from the start of its session.
type queued struct {
	segment *schemas.Segment
	from    *session
}

func newStream(l *Live, name string) *stream {
	return &stream{live: l, name: name, log: l.log.With().Str("stream", name).Logger(), wake: make(chan struct{}, 1)}
}

// enqueue never waits; a session asks for room before it reads on.
func (s *stream) enqueue(from *session, segments []*schemas.Segment) {
	s.live.mutex.Lock()
	defer s.live.mutex.Unlock()
	for _, segment := range segments {
		s.queue = append(s.queue, queued{segment, from})
		s.bufferedBytes += weigh(segment)
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

// weigh returns about how many bytes of memory a segment takes.
func weigh(segment *schemas.Segment) (bytes int64) {
	const overhead = 128
	for _, packet := range segment.Packets {
		bytes += int64(len(packet.Data)) + overhead
	}
	return bytes
}

// write stores the stream's segments in order, and ends its flight after silence.
func (s *stream) write() {
	defer s.release()
	tick := time.NewTicker(pollInterval)
	defer tick.Stop()
	for {
		next, silent, done := s.take()
		switch {
		case done:
			return
		case next.segment != nil:
			s.handle(next)
		case silent && s.flight != nil:
			if err := s.put(Ending(s.latest)); err == nil {
				s.log.Info().Msg("silence ended the flight")
			}
			s.release()
		default:
			select {
			case <-s.wake:
			case <-tick.C:
			}
		}
	}
}

// take returns the next segment or, without one, whether the flight is over and whether the stream is.
func (s *stream) take() (next queued, silent, done bool) {
	l := s.live
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(s.queue) > 0 {
		next, s.queue[0], s.queue = s.queue[0], queued{}, s.queue[1:]
		s.bufferedBytes -= weigh(next.segment)
		return next, false, false
	}
	if s.session == nil && (s.flight == nil || l.closing) {
		delete(l.streams, s.name)
		return next, false, true
	}
	return next, (s.session == nil || !s.session.pictured) && time.Since(s.heard) >= l.limits.Silence, false
}

func (s *stream) handle(next queued) {
	if next.from.abandoned {
		return
	}
	err := s.append(next)
	for errors.Is(err, ErrFlightEnded) && pause(s.live.storing, retryPause) {
		s.release()
		err = s.append(next)
	}
	if err != nil {
		s.log.Error().Err(err).Msg("video that has arrived cannot be stored")
		next.from.abandoned = true
		next.from.hangUp(err)
		s.release()
	}
}

// append stores a segment as the flight's next, after one that records the outage if it comes from a new session.
func (s *stream) append(next queued) error {
	if s.flight == nil {
		err := insist(s.live.storing, s.log, func() (err error) {
			flight, err := s.live.store.Open(s.live.storing, s.name)
			if err == nil {
				s.flight, s.latest = flight, flight.Latest()
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if s.source != next.from && s.latest != nil {
		outage := emptyAfter(s.latest)
		length := time.Duration(0)
		if outage.ArrivedUnixMs != 0 {
			length = max(0, time.Duration(next.segment.ArrivedUnixMs-outage.ArrivedUnixMs)*time.Millisecond)
		}
		outage.EndMs += length.Milliseconds()
		outage.Damage = describeOutage(length)
		if err := s.put(outage); err != nil {
			return err
		}
	}
	moveTo(next.segment, emptyAfter(s.latest))
	s.source = next.from
	return s.put(next.segment)
}

func describeOutage(length time.Duration) string {
	return fmt.Sprintf("the stream was interrupted for %.1f s", length.Seconds())
}

// moveTo renumbers and retimes a segment to start where an empty one stands.
func moveTo(segment, place *schemas.Segment) {
	frames, ms := place.FirstFrame-segment.FirstFrame, place.StartMs-segment.StartMs
	segment.Number, segment.FirstFrame, segment.Chained = place.Number, place.FirstFrame, place.Chained
	segment.StartMs, segment.EndMs = place.StartMs, segment.EndMs+ms
	for _, packet := range segment.Packets {
		packet.Frame, packet.TimeMs = packet.Frame+frames, packet.TimeMs+ms
	}
}

func (s *stream) put(segment *schemas.Segment) error {
	err := insist(s.live.storing, s.log, func() error { return s.flight.Put(s.live.storing, segment) })
	if err == nil {
		s.latest = segment
	}
	return err
}

func (s *stream) release() {
	if s.flight != nil {
		s.flight.Close()
	}
	s.flight, s.latest, s.source = nil, nil, nil
}
