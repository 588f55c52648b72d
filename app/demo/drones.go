package demo

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"bushel/app/progress"
	"bushel/eval/sim"
	"bushel/eval/sim/film"
	"bushel/ingest"
	"bushel/ingest/card"
	"bushel/ingest/recordings"
	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// Larger pictures and more of them look better, and make the demo longer.
const (
	drones             = 3
	metresPerSecond    = 2
	width, height, fps = 640, 360, 10
)

// pass is one pass, and once it is filmed, its files and what they truly show.
type pass struct {
	sim.Flight
	key   schemas.FlightKey
	task  *progress.Task
	files film.Files
	truth sim.Truth
}

// mission flies each row side, but breaks off the last halfway, and flies the first again.
func mission(trees *sim.Orchard) (flights []*pass) {
	sides := trees.Sides()
	for i, side := range append(sides, sides[0]) {
		fromM, toM := -sim.HeadlandM, trees.LengthM()+sim.HeadlandM
		if i == len(sides)-1 {
			toM = trees.LengthM() / 2
		} else if i%2 == 1 {
			fromM, toM = toM, fromM
		}
		f := &pass{Flight: sim.NewFlight(trees, sim.Pass(side, metresPerSecond, fromM, toM))}
		f.Width, f.Height, f.FPS, f.Take = width, height, fps, uint64(i)
		flights = append(flights, f)
	}
	return flights
}

// nameOf names a drone's flights as ingest names those of a live stream.
func nameOf(drone, flight int) schemas.FlightKey {
	key := schemas.FlightKey{Orchard: schemas.DefaultOrchard, ID: fmt.Sprint("drone", drone+1)}
	if flight > 0 {
		key.ID += fmt.Sprint("-", flight+1)
	}
	return key
}

type drone struct {
	bus     *bus.Bus
	folder  string
	flights []*pass
}

// fly films each flight while the one before is on air.
func (d drone) fly(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	filmed := make(chan *pass, len(d.flights))
	group.Go(func() (err error) {
		defer close(filmed)
		for _, f := range d.flights {
			f.files, f.Began = film.Beside(filepath.Join(d.folder, f.key.ID+".mp4")), cameraClock(time.Now())
			if f.truth, err = film.Record(ctx, f.Flight, f.files, func(int) {}); err != nil {
				return err
			}
			filmed <- f
		}
		return nil
	})
	group.Go(func() error {
		for f := range filmed {
			group.Go(func() error { return d.transmit(ctx, f) })
			// On a slow machine the drone waits on the ground, so that no backlog builds up.
			if err := d.await(ctx, f); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// cameraClock is the local time without its zone, as cameras keep it.
func cameraClock(now time.Time) time.Time {
	_, offset := now.Zone()
	return now.UTC().Add(time.Duration(offset) * time.Second)
}

// transmit archives a flight as a live one, at the speed at which it was flown.
func (d drone) transmit(ctx context.Context, f *pass) error {
	recording, err := recordings.Open(f.files.Video)
	if err != nil {
		return err
	}
	fixes, err := card.Read(f.files.Video)
	if err != nil {
		return err
	}
	start := time.Now()
	record := schemas.NewFlight(f.key, f.key.ID, schemas.PriorityLive, start.UTC())
	if err := cmp.Or(store.CreateFlight(ctx, d.bus, record), farm.SendTelemetry(ctx, d.bus, f.key, fixes)); err != nil {
		return err
	}
	return ingest.Send(ctx, d.bus, f.key, recording.Segments(), func(segment *schemas.Segment) error {
		return bus.Sleep(ctx, time.Until(start.Add(time.Duration(segment.EndMs)*time.Millisecond)))
	})
}

func (d drone) await(ctx context.Context, f *pass) error {
	count, err := store.Await(ctx, d.bus, f.key.CountSubject(), func(count *schemas.FlightCount) bool {
		f.task.Set(int(count.Frames), 0)
		return count.State.Settled()
	})
	if err == nil && count.Error != "" {
		err = fmt.Errorf("flight %s: %s", f.key.ID, count.Error)
	}
	return err
}
