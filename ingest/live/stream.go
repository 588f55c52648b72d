package live

import (
	"errors"
	"time"

	"github.com/rs/zerolog"

	"bushel/ingest/segmenter"
	"bushel/schemas"
)

// stream is one drone's video between its connections and the store. It lives while it has a session or a flight.
type stream struct {
	receiver *Receiver
	name     string
	log      zerolog.Logger
	wake     chan struct{}

	// Guarded by receiver.mutex.
	session       *Session
	queue         []queued
	bufferedBytes int64
	lastPicture   time.Time // of any session that has ended

	// The writer's own.
	flight Writer
	latest *schemas.Segment // the flight's
	source *Session         // where latest came from
}

// queued is a segment that is still numbered and timed from the start of its session.
type queued struct {
	segment *schemas.Segment
	from    *Session
}

// enqueue never waits; a session waits for free space before it reads on.
func (s *stream) enqueue(from *Session, segments []*schemas.Segment) {
	s.receiver.mutex.Lock()
	defer s.receiver.mutex.Unlock()
	for _, segment := range segments {
		s.queue = append(s.queue, queued{segment, from})
		s.bufferedBytes += sizeOf(segment)
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

// sizeOf returns about how many bytes of memory a segment takes.
func sizeOf(segment *schemas.Segment) (bytes int64) {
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
			if err := s.put(segmenter.Ending(s.latest)); err == nil {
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
	r := s.receiver
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(s.queue) > 0 {
		next, s.queue[0], s.queue = s.queue[0], queued{}, s.queue[1:]
		s.bufferedBytes -= sizeOf(next.segment)
		return next, false, false
	}
	if s.session == nil && (s.flight == nil || r.closing) {
		delete(r.streams, s.name)
		return next, false, true
	}
	return next, (s.session == nil || !s.session.hasPicture) && time.Since(s.lastPicture) >= r.Limits.Silence, false
}

func (s *stream) handle(next queued) {
	if next.from.abandoned {
		return
	}
	err := s.append(next)
	for errors.Is(err, ErrFlightEnded) && Pause(s.receiver.storing, RetryPause) {
		s.release()
		err = s.append(next)
	}
	if err != nil {
		s.log.Error().Err(err).Msg("video that has arrived cannot be stored")
		next.from.abandoned = true
		next.from.HangUp(err)
		s.release()
	}
}

// append stores a segment as the flight's next, after one that records the outage if it comes from a new session.
func (s *stream) append(next queued) error {
	if s.flight == nil {
		err := Retry(s.receiver.storing, s.log, func() (err error) {
			flight, err := s.receiver.store.Open(s.receiver.storing, s.name)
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
		outage := segmenter.EmptyAfter(s.latest)
		length := time.Duration(0)
		if outage.ArrivedUnixMs != 0 {
			length = max(0, time.Duration(next.segment.ArrivedUnixMs-outage.ArrivedUnixMs)*time.Millisecond)
		}
		outage.EndMs += length.Milliseconds()
		outage.Damage = segmenter.DescribeOutage(length)
		if err := s.put(outage); err != nil {
			return err
		}
	}
	moveTo(next.segment, segmenter.EmptyAfter(s.latest))
	s.source = next.from
	return s.put(next.segment)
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
	err := Retry(s.receiver.storing, s.log, func() error { return s.flight.Put(s.receiver.storing, segment) })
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
