package pipeline

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"bushel/aggregate"
	"bushel/app/report"
	"bushel/ingest/card"
	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/store/farm"
	"bushel/internal/telemetry"
	"bushel/schemas"
)

// aggregatorPatience is how long a command waits for the aggregator to catch up, before it does the sums itself.
const aggregatorPatience = 3 * time.Second

// UseTelemetry gives inputs a log to take their telemetry from, if one is named and can be read.
func UseTelemetry(inputs []Input, path string) error {
	if path == "" {
		return nil
	}
	log, err := telemetry.ReadFile(path)
	if len(log.GetFixes()) > 0 && log.Fixes[0].TimeMs != nil && len(inputs) > 1 {
		return fmt.Errorf("%s holds the subtitles of one video, but there are %d flights", path, len(inputs))
	}
	for i := range inputs {
		inputs[i].Telemetry = path
	}
	return err
}

// sendTelemetry stores what telemetry an input has under a flight. A fault in the telemetry is returned in words, since
// the video still counts.
func (in Input) sendTelemetry(ctx context.Context, b *bus.Bus, key schemas.FlightKey) (warning string, err error) {
	t, fault := card.Telemetry(in.Paths, in.Telemetry)
	if fault != nil {
		warning = "telemetry: " + fault.Error()
	}
	return warning, farm.SendTelemetry(ctx, b, key, telemetry.Thin(t))
}

// Survey reads one survey of a running system's orchard, with everything that was stored before the call.
// An empty name is the current survey's. It has no single fruit.
func Survey(ctx context.Context, b *bus.Bus, id, name string) (*report.Report, error) {
	if _, err := plannedOrchard(ctx, b, id); err != nil {
		return nil, err
	}
	waiting, stop := context.WithTimeout(ctx, aggregatorPatience)
	defer stop()
	if err := farm.AwaitForecasts(waiting, b, id); err != nil {
		return SurveyWithFruit(ctx, b, id, name)
	}
	index, err := farm.Surveys(ctx, b, id)
	if err != nil {
		return nil, err
	}
	forecast, err := farm.Forecast(ctx, b, id, name)
	if errors.Is(err, bus.ErrNotFound) {
		return SurveyWithFruit(ctx, b, id, name) // the name may be one of a survey's days
	}
	return &report.Report{Forecast: forecast, Surveys: index.Surveys}, err
}

// SurveyWithFruit is Survey with single fruit, for which it reads every flight of the orchard.
func SurveyWithFruit(ctx context.Context, b *bus.Bus, id, name string) (*report.Report, error) {
	plan, err := plannedOrchard(ctx, b, id)
	if err != nil {
		return nil, err
	}
	return surveyBy(ctx, b, id, plan, name)
}

func plannedOrchard(ctx context.Context, b *bus.Bus, id string) (*orchard.Plan, error) {
	plan, err := farm.Plan(ctx, b, id)
	if err == nil && plan.Orchard == nil {
		err = fmt.Errorf("orchard %s: %w", id, orchard.ErrNoOrchard)
	}
	return plan, err
}

func surveyBy(ctx context.Context, b *bus.Bus, id string, plan *orchard.Plan, name string) (*report.Report, error) {
	book := aggregate.NewBook(b, id)
	book.SetPlan(plan)
	if err := book.CatchUp(ctx); err != nil {
		return nil, err
	}
	forecast, err := book.Forecast(name)
	var fruit iter.Seq[schemas.PlacedFruit]
	if err == nil {
		fruit, err = book.Fruit(name)
	}
	return &report.Report{Forecast: forecast, Surveys: book.Surveys(), Fruit: fruit}, err
}

// Survey works out the yield of the flights that Count has counted.
func (l *Local) Survey(inputs []Input, result *Result, plan *orchard.Plan, name string) (*report.Report, error) {
	for i, input := range inputs {
		if flight := &result.Flights[i]; flight.Frames > 0 {
			warning, err := input.sendTelemetry(l.running, l.Bus, input.Flight)
			if err != nil {
				return nil, err
			} else if warning != "" {
				flight.Warnings = append(flight.Warnings, warning)
			}
		}
	}
	return surveyBy(l.running, l.Bus, schemas.DefaultOrchard, plan, name)
}
