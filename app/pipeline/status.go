package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"bushel/aggregate"
	"bushel/internal/bus"
	"bushel/internal/files/table"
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

// Statuses is a list of flights.
type Statuses []Status

// StatusOf reads where flights stand.
func StatusOf(ctx context.Context, b *bus.Bus, flights []*schemas.Flight) (Statuses, error) {
	statuses := Statuses{}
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

// String gives the flights as a table.
func (statuses Statuses) String() string {
	if len(statuses) == 0 {
		return "There are no flights yet. Send one with `bushel upload`, or publish to rtmp://HOST/live/NAME.\n"
	}
	return tabulate("ORCHARD\tFLIGHT\tSTARTED\tSTATE\tAPPLES\tWINDFALLS\tRUN\tARCHIVED\tBACKLOG", func(row func(string, ...any)) {
		for _, s := range statuses {
			row("%s\t%s\t%s\t%s\t%s\t%d\t%d\t%s\t%s", s.Orchard, s.ID, s.Created.Local().Format(minutes), s.State,
				Apples(s.Count, s.Partial), s.Windfalls, s.Run, Clock(s.ArchivedSeconds), Clock(s.BacklogSeconds))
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
		text += tabulate("FLIGHT\tRUN\tSTARTED\tSTATE\tAPPLES\tWINDFALLS\tSETTINGS", func(row func(string, ...any)) {
			for _, run := range s.Runs {
				row("%s\t%d\t%s\t%s\t%d\t%d\t%s", s.ID, run.Number, run.Created.Local().Format(minutes), s.standing(run),
					run.Count, run.Windfalls, describe(run.Settings))
			}
		})
	}
	return text
}

const minutes = "2006-01-02 15:04"

func (s Status) standing(run schemas.Run) string {
	restart := slices.IndexFunc(s.Runs, func(other schemas.Run) bool { return other.Restarts == run.Number })
	switch {
	case restart >= 0:
		return fmt.Sprintf("restarted as run %d", s.Runs[restart].Number)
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
	text := fmt.Sprintf("method %d, model %.12s, %s tracker", settings.MethodVersion(), settings.Model,
		strings.ToLower(strings.TrimPrefix(settings.Tracker.String(), "TRACKER_")))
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
