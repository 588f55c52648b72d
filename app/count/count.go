package count

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"bushel/app/flights"
	"bushel/app/progress"
	"bushel/ingest"
	"bushel/ingest/card"
	"bushel/ingest/recordings"
	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/schemas"
)

// Result is what Count found.
type Result struct {
	// Count adds up the flights. Fruit that two flights saw is in it twice.
	Count uint32 `json:"count"`
	// Windfalls adds up the flights' fruit on the ground, which is no part of Count.
	Windfalls uint32         `json:"windfalls"`
	Partial   bool           `json:"partial"`
	Flights   []FlightResult `json:"flights"`
	// LeftOut is for the caller to fill in, from its search for the flights.
	LeftOut []card.LeftOut `json:"left_out,omitempty"`
	Device  string         `json:"device"`
	// DeviceReason says why that device was chosen.
	DeviceReason string `json:"device_reason"`
	// Decoder is what decoded the video on a GPU: see reader.Engine.Decoder.
	Decoder string `json:"decoder,omitempty"`

	// Elapsed is not in JSON, which is the same on every run.
	Elapsed time.Duration `json:"-"`
}

// FlightResult is the count of one input or, in Error, why it has none or why its files were not written.
type FlightResult struct {
	ID        string `json:"id"`
	File      string `json:"file"`
	Count     uint32 `json:"count"`
	Windfalls uint32 `json:"windfalls"`
	schemas.Counted
	flights.Files
}

func (r *Result) Err() (err error) {
	for _, flight := range r.Flights {
		if flight.Error != "" {
			err = errors.Join(err, errors.New(flight.Error))
		}
	}
	return err
}

func (r *Result) Frames() (frames uint32) {
	for _, flight := range r.Flights {
		frames += flight.Frames
	}
	return frames
}

// Count counts flights, several at once, and writes their files. A flight that fails says so in its own result; an
// error means that the pipeline was stopped. The bar may be nil.
func (l *Local) Count(inputs []flights.Input, bar *progress.Bar) (*Result, error) {
	start, ctx := time.Now(), l.running
	result := &Result{Flights: make([]FlightResult, len(inputs)), Device: l.workers.Detect.Device()}
	var counting []func() error
	for i, input := range inputs {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		flight := &result.Flights[i]
		flight.ID, flight.File = input.Flight.ID, input.Paths[0]
		recording, err := input.Open()
		if err != nil {
			flight.Error = err.Error()
			continue
		}
		task, drawing := bar.Add(recording.Frames()), bar.Add(0)
		if input.Annotated != "" {
			drawing = bar.Add(recording.Frames())
		}
		counting = append(counting, func() error {
			defer task.Finish()
			defer drawing.Finish()
			if err := l.countFlight(ctx, input, recording, flight, task, drawing); err != nil {
				flight.Error = err.Error()
			}
			return context.Cause(ctx)
		})
	}
	var group errgroup.Group
	// A video with a single GOP can use only one slot; the extra flight covers the start and end of the others.
	group.SetLimit(l.workers.Detect.Slots() + 1)
	for _, count := range counting {
		group.Go(count)
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, flight := range result.Flights {
		result.Count += flight.Count
		result.Windfalls += flight.Windfalls
		result.Partial = result.Partial || flight.Partial || flight.Error != ""
	}
	result.DeviceReason, result.Decoder = l.workers.Detect.Reason(), l.workers.Detect.Decoder()
	result.Elapsed = time.Since(start)
	return result, nil
}

func (l *Local) countFlight(ctx context.Context, input flights.Input, recording *recordings.Recording, result *FlightResult, task, drawing *progress.Task) error {
	flight := schemas.NewFlight(input.Flight, filepath.Base(input.Paths[0]), schemas.PriorityUpload, time.Now())
	if err := store.CreateFlight(ctx, l.Bus, flight); err != nil {
		return err
	}
	run := flight.CurrentKey()
	count, err := l.send(ctx, run, recording, task)
	if err != nil {
		return err
	}
	result.Count, result.Windfalls, result.Counted = count.Count, count.Windfalls, count.Counted
	if count.Error != "" {
		return fmt.Errorf("%s: %s", result.File, count.Error)
	}
	if err := input.Write(ctx, l.Bus, run, recording.Segments(), drawing); err != nil {
		return err
	}
	result.Files = input.Files
	return l.Bus.Purge(ctx, schemas.StreamTracks.Subject(run, ">"))
}

// send feeds a recording to the workers no faster than they count it, and gives the final count.
func (l *Local) send(ctx context.Context, run schemas.RunKey, recording *recordings.Recording, task *progress.Task) (*schemas.FlightCount, error) {
	l.sending.Add(1)
	defer l.sending.Add(-1)
	sending, stop := context.WithCancel(ctx)
	defer stop()
	var sender errgroup.Group
	sender.Go(func() error {
		err := ingest.Send(sending, l.Bus, run.Flight, recording.Segments(), func(segment *schemas.Segment) error {
			// Two segments a slot keep the slots busy while the tracker waits for the slowest.
			ahead := uint32(2*l.workers.Detect.Slots())/uint32(l.sending.Load()) + 1
			if segment.Number < ahead {
				return nil
			}
			return l.Bus.AwaitStored(sending, run.TallySubject(segment.Number-ahead))
		})
		if err = bus.Ignore(err, context.Canceled); err == nil {
			return nil
		}
		return errors.Join(err, store.FailRun(ctx, l.Bus, run, err))
	})
	count, err := flights.AwaitCount(ctx, l.Bus, run.Flight, task)
	stop()
	if err := errors.Join(err, sender.Wait(), l.Bus.Purge(ctx, schemas.StreamVideo.Subject(run.Flight, ">"))); err != nil {
		return nil, err
	}
	return count, nil
}
