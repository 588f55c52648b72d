package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"bushel/app/annotate"
	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/schemas"
)

const (
	frameWidth = 960
	// recentSegments is how many segments are searched for a picture with fruit, and how many of a chain are decoded for it.
	// More finds a picture more often, and takes longer from the detectors.
	recentSegments = 10
	// maxPreviews is how many flights' pictures are kept: more than fly at once.
	maxPreviews = 128
)

// frames draws flights' latest pictures: one at a time and once for each segment, however many pages ask.
type frames struct {
	bus      *bus.Bus
	mutex    sync.Mutex
	previews map[schemas.RunKey]*preview
}

// preview follows one run.
type preview struct {
	counted, windfall map[uint32]bool // by identity
	tally             *schemas.Tally
	next              uint32 // the first segment whose tally has not been read
	drawn             uint32 // next, when the picture was drawn
	picture           []byte
	asked             time.Time
}

// latest gives a JPEG of a flight's latest counted video, with boxes on the fruit that count and on the windfalls.
func (f *frames) latest(ctx context.Context, key schemas.FlightKey) ([]byte, error) {
	flight, err := store.Flight(ctx, f.bus, key)
	if err != nil {
		return nil, err
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	run := flight.CurrentKey()
	v := f.preview(run)
	for tally, err := range store.Tallies(ctx, f.bus, run, v.next) {
		if err != nil {
			return nil, err
		}
		for _, fruit := range tally.Changed {
			v.counted[fruit.Id], v.windfall[fruit.Id] = fruit.Counted, fruit.Windfall
		}
		v.tally, v.next = tally, tally.Segment+1
	}
	if v.drawn != v.next {
		if err := f.draw(ctx, run, v); err != nil {
			return nil, err
		}
	}
	if v.picture == nil {
		return nil, fmt.Errorf("a picture of flight %s: %w; its video is not counted yet, or has been pruned", key.ID, bus.ErrNotFound)
	}
	return v.picture, nil
}

func (f *frames) preview(run schemas.RunKey) *preview {
	if f.previews[run] == nil {
		if len(f.previews) == maxPreviews {
			oldest, when := run, time.Now()
			for key, v := range f.previews {
				if !v.asked.After(when) {
					oldest, when = key, v.asked
				}
			}
			delete(f.previews, oldest)
		}
		f.previews[run] = &preview{counted: map[uint32]bool{}, windfall: map[uint32]bool{}}
	}
	f.previews[run].asked = time.Now()
	return f.previews[run]
}

// draw keeps the picture before if the video cannot be decoded. Pruned video is looked for again, since it may come back.
func (f *frames) draw(ctx context.Context, run schemas.RunKey, v *preview) error {
	number, observations, err := f.choose(ctx, run, v)
	if err != nil {
		return err
	}
	var chain []*schemas.Segment
	for len(chain) == 0 || chain[0].Chained && len(chain) < recentSegments {
		segment, err := store.Segment(ctx, f.bus, run.Flight, number-uint32(len(chain)))
		if segment == nil {
			return err
		}
		chain = slices.Insert(chain, 0, segment)
	}
	v.drawn = v.next
	last := len(chain) - 1
	if picture, err := annotate.JPEG(chain[last], observations, v.tally, frameWidth, chain[:last]...); err == nil {
		v.picture = picture
	}
	return nil
}

// choose gives the latest segment and its fruit. A flight ends beyond its row, so once it is over, the fullest
// of its last segments is taken.
func (f *frames) choose(ctx context.Context, run schemas.RunKey, v *preview) (number uint32, observations annotate.Observations, err error) {
	first := v.next - 1
	if v.tally.Last {
		first = v.next - min(v.next, recentSegments)
	}
	number = first
	for n := first; n < v.next; n++ {
		tracks, err := store.Get[schemas.Tracks](ctx, f.bus, run.TracksSubject(n))
		if err != nil {
			return 0, annotate.Observations{}, err
		}
		var seen annotate.Observations
		for _, s := range tracks.GetObservations() {
			if v.counted[s.Fruit] {
				seen.Counted = append(seen.Counted, s)
			} else if v.windfall[s.Fruit] {
				seen.Windfalls = append(seen.Windfalls, s)
			}
		}
		if cmp.Or(len(seen.Counted)-len(observations.Counted), len(seen.Windfalls)-len(observations.Windfalls)) > 0 {
			number, observations = n, seen
		}
	}
	return number, observations, nil
}
