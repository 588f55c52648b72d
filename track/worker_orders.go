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

// orders asks detectors for the segments that a run needs next. Since the run's owner asks, and asks again for what
// it lacks, no job has to survive a crash.
type orders struct {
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

func newOrders(ctx context.Context, b *bus.Bus, key schemas.RunKey, run *schemas.Run, first, ahead uint32) (*orders, error) {
	o := &orders{bus: b, key: key, run: run, ahead: ahead, first: first, head: max(first, 1) - 1}
	if run.Priority == schemas.PriorityLive {
		o.ahead = liveAhead
	}
	for ; o.head > 0; o.head-- {
		outline, err := store.Header(ctx, b, key.Flight, o.head)
		if outline == nil {
			return nil, cmp.Or(err, fmt.Errorf("the archive lacks segment %d", o.head))
		}
		if !outline.Chained {
			break
		}
	}
	var err error
	o.watcher, err = b.Watch(schemas.StreamVideo.Subject(key.Flight, "*"), schemas.StreamDetections.Subject(key, "*"))
	return o, err
}

func (o *orders) close() { o.watcher.Close() }

// await gives the detections of the next segment, or errParked if its video does not come.
func (o *orders) await(ctx context.Context, segment uint32, parkAfter time.Duration) (*schemas.Detections, error) {
	o.heads, o.first = o.heads[segment-o.first:], segment
	for start, overdue := time.Now(), false; ; {
		if err := o.extend(ctx); err != nil {
			return nil, err
		}
		if len(o.heads) > 0 {
			detections, err := store.Get[schemas.Detections](ctx, o.bus, o.key.DetectionsSubject(segment))
			if detections != nil || err != nil {
				return detections, err
			}
			if overdue {
				if err := o.ask(ctx, segment, o.heads[0]); err != nil {
					return nil, err
				}
			}
		} else if time.Since(start) > parkAfter {
			return nil, errParked
		}
		var err error
		if overdue, err = o.watcher.Wait(ctx); err != nil {
			return nil, err
		}
	}
}

// extend asks for the archived segments that have come within reach. One job covers a whole chain.
func (o *orders) extend(ctx context.Context) error {
	for !o.ended && uint32(len(o.heads)) < o.ahead {
		outline, err := store.Header(ctx, o.bus, o.key.Flight, o.first+uint32(len(o.heads)))
		if outline == nil {
			return err
		}
		if !outline.Chained {
			o.head = outline.Number
			if err := o.ask(ctx, outline.Number, o.head); err != nil {
				return err
			}
		}
		o.heads, o.ended = append(o.heads, o.head), outline.Last
	}
	return nil
}

func (o *orders) ask(ctx context.Context, segment, head uint32) error {
	return coordination.Enqueue(ctx, o.bus, o.run.Priority, schemas.Job{Run: o.key, Settings: o.run.Settings, Segment: segment, Head: head})
}
