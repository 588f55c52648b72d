package flights

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"bushel/aggregate"
	"bushel/app/progress"
	"bushel/detect/inference"
	"bushel/detect/yolo"
	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/internal/store/pin"
	"bushel/schemas"
)

// ReplayOptions says how a replay differs from the flight's current run.
type ReplayOptions struct {
	// Change edits a copy of the current run's settings; nil leaves them.
	Change func(*schemas.Settings) error
	// Promote lets a run with other settings become current when it is done, without a trial.
	Promote bool
}

// Replayed is a run that a replay started.
type Replayed struct {
	schemas.FlightKey
	Run   int           `json:"run"`
	Trial bool          `json:"trial"`
	State schemas.State `json:"state"`
	// Count is null until the run is done. Before is the flight's count when the run started.
	Count  *uint32 `json:"count"`
	Before uint32  `json:"count_before"`
	// Windfalls and WindfallsBefore say the same of the fruit on the ground.
	Windfalls       *uint32 `json:"windfalls"`
	WindfallsBefore uint32  `json:"windfalls_before"`
	schemas.Counted
}

// StoreModel checks that a file is a detector, stores its networks for every worker to fetch, and gives their hashes.
func StoreModel(ctx context.Context, b *bus.Bus, file yolo.ModelFile) (*schemas.Settings, error) {
	networks, err := checkModel(file)
	if err != nil {
		return nil, fmt.Errorf("load the model %s: %w", file.Path, err)
	}
	return networks.Store(ctx, b, nil)
}

func checkModel(file yolo.ModelFile) (pin.Networks, error) {
	runtime, err := inference.Open(inference.CPU)
	if err != nil {
		return pin.Networks{}, err
	}
	defer runtime.Close()
	onnx, err := file.Read(runtime)
	if err == nil {
		_, err = yolo.Load(runtime, onnx)
	}
	if err != nil {
		return pin.Networks{}, err
	}
	return pin.NetworksFor(onnx)
}

// Replay starts a new run over a flight's archived video, by this release's method and shipped networks.
func Replay(ctx context.Context, b *bus.Bus, key schemas.FlightKey, options ReplayOptions) (*Replayed, error) {
	if _, err := archivedFrames(ctx, b, key); err != nil {
		return nil, err
	}
	now := time.Now().UTC()
	ours := func(run schemas.Run) bool { return run.Created.Equal(now) }
	flight, err := store.UpdateFlight(ctx, b, key, func(flight *schemas.Flight) error {
		current := flight.Run(flight.Current)
		if slices.ContainsFunc(flight.Runs, ours) {
			return nil // an earlier try was stored after all
		} else if current.Settings == nil {
			return fmt.Errorf("the first count of flight %s has not started: it needs a detector and a tracker", key.ID)
		}
		unchanged, err := pin.Renew(ctx, b, current.Settings)
		if err != nil {
			return fmt.Errorf("replay flight %s: %w", key.ID, err)
		}
		settings := proto.CloneOf(unchanged)
		if options.Change != nil {
			if err := options.Change(settings); err != nil {
				return err
			}
		}
		flight.Runs = append(flight.Runs, schemas.Run{
			Number: len(flight.Runs) + 1, Priority: schemas.PriorityReplay, Settings: settings, Created: now,
			State: schemas.StateCounting, Trial: !options.Promote && !proto.Equal(settings, unchanged),
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	run, before := flight.Runs[slices.IndexFunc(flight.Runs, ours)], flight.Run(flight.Current)
	return &Replayed{FlightKey: key, Run: run.Number, Trial: run.Trial, State: run.State, Before: before.Count, WindfallsBefore: before.Windfalls}, nil
}

// ReplayAll starts a run of each flight that it can, and says what kept it from the others.
func ReplayAll(ctx context.Context, b *bus.Bus, flights []*schemas.Flight, options ReplayOptions) (runs []*Replayed, failures error) {
	runs = []*Replayed{}
	for _, flight := range flights {
		if run, err := Replay(ctx, b, flight.FlightKey, options); err == nil {
			runs = append(runs, run)
		} else if failures = errors.Join(failures, err); ctx.Err() != nil {
			break
		}
	}
	return runs, failures
}

// Wait fills in the run's result, once the flight's published count reflects it. A run that fails is an error.
func (r *Replayed) Wait(ctx context.Context, b *bus.Bus, bar *progress.Bar) error {
	frames, err := archivedFrames(ctx, b, r.FlightKey)
	if err != nil {
		return err
	}
	task := bar.Add(frames)
	defer task.Finish()
	var count *schemas.FlightCount
	err = b.Until(ctx, []string{r.RecordSubject(), r.CountSubject(), schemas.StreamFruit.Subject(r.FlightKey, "*", "*")}, func() (bool, error) {
		flight, err := store.Flight(ctx, b, r.FlightKey)
		if err != nil {
			return false, err
		}
		r.Run = flight.Successor(r.Run).Number
		tally, err := store.LastTally(ctx, b, schemas.RunKey{Flight: r.FlightKey, Number: r.Run})
		count, r.State = aggregate.FlightCount(flight, r.Run, tally), flight.Run(r.Run).State
		task.Set(int(count.Frames), int(count.Count))
		if err != nil || flight.Current != r.Run {
			return r.State.Settled(), err
		}
		published, _, err := store.Load[schemas.FlightCount](ctx, b, r.CountSubject())
		return r.State.Settled() && published != nil && published.Run == r.Run, err
	})
	if err != nil {
		return err
	}
	if r.Counted = count.Counted; r.State == schemas.StateFailed {
		return fmt.Errorf("run %d of flight %s failed: %s", r.Run, r.ID, r.Error)
	}
	r.Count, r.Windfalls = &count.Count, &count.Windfalls
	return nil
}

// Promote makes a finished run, a trial or an earlier one, give its flight's count.
func Promote(ctx context.Context, b *bus.Bus, key schemas.FlightKey, number int) (*schemas.Run, error) {
	flight, err := store.UpdateFlight(ctx, b, key, func(flight *schemas.Flight) error {
		if number < 1 || number > len(flight.Runs) {
			return noRun(flight, number)
		}
		run := flight.Run(number)
		if run.State != schemas.StateDone {
			return fmt.Errorf("run %d of flight %s is %s, and only a run that is done can be promoted", number, key.ID, run.State)
		}
		run.Trial, flight.Current = false, number
		return nil
	})
	if err != nil {
		return nil, err
	}
	return flight.Run(number), nil
}
