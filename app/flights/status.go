package flights

import (
	"context"
	"time"

	"bushel/aggregate"
	"bushel/app/progress"
	"bushel/internal/bus"
	"bushel/internal/store"
	"bushel/schemas"
)

// Status is a flight's published count, its runs and its backlog.
type Status struct {
	ID string `json:"id"`
	schemas.FlightCount
	Created time.Time `json:"created"`
	// ArchivedSeconds is the length of its video in the archive, and BacklogSeconds the part that is not counted yet.
	ArchivedSeconds float64       `json:"archived_seconds"`
	BacklogSeconds  float64       `json:"backlog_seconds"`
	Runs            []schemas.Run `json:"runs"`
}

func StatusOf(ctx context.Context, b *bus.Bus, flights []*schemas.Flight) ([]Status, error) {
	statuses := []Status{}
	for _, flight := range flights {
		count, _, err := store.Load[schemas.FlightCount](ctx, b, flight.CountSubject())
		if err != nil {
			return nil, err
		}
		if count == nil {
			count = aggregate.FlightCount(flight, flight.Current, nil)
		}
		from, to, err := archivedSpan(ctx, b, flight.FlightKey, count)
		if err != nil {
			return nil, err
		}
		statuses = append(statuses, Status{
			ID: flight.ID, FlightCount: *count, Created: flight.Created, Runs: flight.Runs,
			ArchivedSeconds: max(0, to-from), BacklogSeconds: max(0, to-count.Seconds),
		})
	}
	return statuses, nil
}

// AwaitCount gives a flight's count once it has settled.
func AwaitCount(ctx context.Context, b *bus.Bus, flight schemas.FlightKey, task *progress.Task) (*schemas.FlightCount, error) {
	return store.Await(ctx, b, flight.CountSubject(), func(count *schemas.FlightCount) bool {
		task.Set(int(count.Frames), int(count.Count))
		return count.State.Settled()
	})
}
