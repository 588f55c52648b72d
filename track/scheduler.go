package track

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"bushel/internal/bus"
	"bushel/internal/coordination"
	"bushel/internal/store"
	"bushel/schemas"
)

// How many segments of a run may be with the detectors at once. Equal limits share the detectors equally among the
// runs of a priority; higher ones let a single run use more detectors.
const (
	liveAhead      = 8
	recordingAhead = 32
)

// scheduler asks detectors for the segments that a run needs next. Since the run's owner asks, and asks again for what
// it lacks, no job has to survive a crash.
type scheduler struct {
	bus     *bus.Bus
	key     schemas.RunKey
	run     *schemas.Run
	ahead   uint32
	watcher *bus.Watcher

	first uint32   // the segment that heads starts at
	heads []uint32 // where decoding starts, for each segment asked for and not yet received
	head  uint32   // of the segment before first+len(heads)
	ended bool     // the last segment has been asked for
}

func newScheduler(ctx context.Context, b *bus.Bus, key schemas.RunKey, run *schemas.Run, first, ahead uint32) (*scheduler, error) {
	s := &scheduler{bus: b, key: key, run: run, ahead: ahead, first: first, head: max(first, 1) - 1}
	if run.Priority == schemas.PriorityLive {
		s.ahead = liveAhead
	}
	for ; s.head > 0; s.head-- {
		header, err := store.Header(ctx, b, key.Flight, s.head)
		if header == nil {
			return nil, cmp.Or(err, fmt.Errorf("the archive lacks segment %d", s.head))
		}
		if !header.Chained {
			break
		}
	}
	var err error
	s.watcher, err = b.Watch(schemas.StreamVideo.Subject(key.Flight, "*"), schemas.StreamDetections.Subject(key, "*"))
	return s, err
}

// await gives the detections of the next segment, or errParked if its video does not come.
func (s *scheduler) await(ctx context.Context, segment uint32, parkAfter time.Duration) (*schemas.Detections, error) {
	s.heads, s.first = s.heads[segment-s.first:], segment
	for start, overdue := time.Now(), false; ; {
		if err := s.extend(ctx); err != nil {
			return nil, err
		}
		if len(s.heads) > 0 {
			detections, err := store.Get[schemas.Detections](ctx, s.bus, s.key.DetectionsSubject(segment))
			if detections != nil || err != nil {
				return detections, err
			}
			if overdue {
				if err := s.ask(ctx, segment, s.heads[0]); err != nil {
					return nil, err
				}
			}
		} else if time.Since(start) > parkAfter {
			return nil, errParked
		}
		var err error
		if overdue, err = s.watcher.Wait(ctx); err != nil {
			return nil, err
		}
	}
}

// extend asks for the archived segments that have come within reach. One job covers a whole chain.
func (s *scheduler) extend(ctx context.Context) error {
	for !s.ended && uint32(len(s.heads)) < s.ahead {
		header, err := store.Header(ctx, s.bus, s.key.Flight, s.first+uint32(len(s.heads)))
		if header == nil {
			return err
		}
		if !header.Chained {
			s.head = header.Number
			if err := s.ask(ctx, header.Number, s.head); err != nil {
				return err
			}
		}
		s.heads, s.ended = append(s.heads, s.head), header.Last
	}
	return nil
}

func (s *scheduler) ask(ctx context.Context, segment, head uint32) error {
	return coordination.Enqueue(ctx, s.bus, s.run.Priority, schemas.Job{Run: s.key, Settings: s.run.Settings, Segment: segment, Head: head})
}
