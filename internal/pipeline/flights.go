package pipeline

import (
	"context"
	"fmt"
	"strings"
	"time"

	"bushel/aggregate"
	"bushel/internal/bus"
	"bushel/internal/table"
	"bushel/schemas"
)

// AnyOrchard stands for every orchard where flights are looked up.
const AnyOrchard = "*"

// Find gives the flights with the given IDs, in that order, or without IDs all of an orchard's.
func Find(ctx context.Context, b *bus.Bus, orchard string, ids ...string) ([]*schemas.Flight, error) {
	if err := schemas.CheckID("an orchard", orchard); err != nil && orchard != AnyOrchard {
		return nil, err
	}
	if len(ids) == 0 {
		return b.Flights(ctx, orchard)
	}
	var flights []*schemas.Flight
	for _, id := range ids {
		if err := schemas.CheckID("a flight", id); err != nil {
			return nil, err
		}
		found, err := bus.List[schemas.Flight](ctx, b, schemas.FlightKey{Orchard: orchard, ID: id}.RecordSubject())
		switch {
		case err != nil:
			return nil, err
		case len(found) == 0:
			return nil, fmt.Errorf("flight %s: %w; `bushel flights` lists those there are", id, bus.ErrNotFound)
		case len(found) > 1:
			return nil, fmt.Errorf("orchards %s and %s both have a flight %s: choose with --orchard", found[0].Orchard, found[1].Orchard, id)
		}
		flights = append(flights, found[0])
	}
	return flights, nil
}

func noRun(flight *schemas.Flight, number int) error {
	return fmt.Errorf("flight %s has no run %d: its latest is %d", flight.ID, number, len(flight.Runs))
}

// archivedFrames fails if the archive has none of a flight's video.
func archivedFrames(ctx context.Context, b *bus.Bus, key schemas.FlightKey) (int, error) {
	latest, err := b.LastOutline(ctx, key)
	if err == nil && latest == nil {
		err = fmt.Errorf("the archive has no video of flight %s: upload it again", key.ID)
	}
	return int(latest.GetFirstFrame() + latest.GetFrames()), err
}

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

// Statuses is a list of flights.
type Statuses []Status

// StatusOf reads where flights stand.
func StatusOf(ctx context.Context, b *bus.Bus, flights []*schemas.Flight) (Statuses, error) {
	statuses := Statuses{}
	for _, flight := range flights {
		count, _, err := bus.Load[schemas.FlightCount](ctx, b, flight.CountSubject())
		if err != nil {
			return nil, err
		}
		if count == nil {
			count = aggregate.FlightCount(flight, flight.Current, nil)
		}
		latest, err := b.LastOutline(ctx, flight.FlightKey)
		if err != nil {
			return nil, err
		}
		archived := float64(latest.GetEndMs()) / 1000
		statuses = append(statuses, Status{
			ID: flight.ID, FlightCount: *count, Created: flight.Created, Runs: flight.Runs,
			ArchivedSeconds: archived, BacklogSeconds: max(0, archived-count.Seconds),
		})
	}
	return statuses, nil
}

// String gives the flights as a table.
func (statuses Statuses) String() string {
	if len(statuses) == 0 {
		return "There are no flights yet. Send one with `bushel upload`, or publish to rtmp://HOST/live/NAME.\n"
	}
	return tabulate("ORCHARD\tFLIGHT\tSTARTED\tSTATE\tAPPLES\tRUN\tARCHIVED\tBACKLOG", func(row func(string, ...any)) {
		for _, s := range statuses {
			row("%s\t%s\t%s\t%s\t%s\t%d\t%s\t%s", s.Orchard, s.ID, s.Created.Local().Format(minutes), s.State,
				Apples(s.Count, s.Partial), s.Run, Clock(s.ArchivedSeconds), Clock(s.BacklogSeconds))
		}
	})
}

// Details gives the table, then each flight's gaps, warnings and runs.
func (statuses Statuses) Details() string {
	text := statuses.String()
	for _, s := range statuses {
		text += "\n"
		for _, note := range Notes(s.ID, s.Counted) {
			text += note + "\n"
		}
		text += tabulate("FLIGHT\tRUN\tSTARTED\tSTATE\tAPPLES\tSETTINGS", func(row func(string, ...any)) {
			for _, run := range s.Runs {
				row("%s\t%d\t%s\t%s\t%d\t%s", s.ID, run.Number, run.Created.Local().Format(minutes), s.standing(run), run.Count, describe(run.Settings))
			}
		})
	}
	return text
}

const minutes = "2006-01-02 15:04"

func (s Status) standing(run schemas.Run) string {
	switch {
	case run.State == schemas.StateFailed:
		return "failed: " + run.Error
	case run.State != schemas.StateDone:
		return string(run.State)
	case run.Number == s.Run:
		return "current"
	case run.Trial:
		return "trial"
	}
	return "superseded"
}

func describe(settings *schemas.Settings) string {
	if settings == nil {
		return "waiting for a detector and a tracker to start"
	}
	text := fmt.Sprintf("model %.12s, %s tracker", settings.Model, strings.ToLower(strings.TrimPrefix(settings.Tracker.String(), "TRACKER_")))
	if settings.Threshold != 0 {
		text += fmt.Sprint(", threshold ", settings.Threshold)
	}
	if settings.EveryFrame {
		text += ", every frame"
	}
	return text
}

// tabulate lines up the tab-separated columns of a heading and the rows that fill writes.
func tabulate(heading string, fill func(row func(format string, values ...any))) string {
	rows := []string{heading}
	fill(func(format string, values ...any) { rows = append(rows, fmt.Sprintf(format, values...)) })
	return table.Align(rows)
}

// Prune deletes a flight's video from the archive. Its counts, tracks and fruit stay.
func Prune(ctx context.Context, b *bus.Bus, flight *schemas.Flight) error {
	latest, err := b.LastOutline(ctx, flight.FlightKey)
	if err != nil || latest == nil {
		return err
	}
	if flight.Live && !latest.Last {
		return fmt.Errorf("flight %s is still live", flight.ID)
	}
	for _, run := range flight.Runs {
		// The run of an upload that was broken off is still open, but has no more use for what arrived.
		counted, err := b.Has(ctx, schemas.RunKey{Flight: flight.FlightKey, Number: run.Number}.TallySubject(latest.Number))
		if err != nil {
			return err
		}
		if !counted && run.State == schemas.StateCounting {
			return fmt.Errorf("run %d of flight %s still needs its video", run.Number, flight.ID)
		}
	}
	return b.Purge(ctx, schemas.StreamVideo.Subject(flight.FlightKey, ">"))
}
