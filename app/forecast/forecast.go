// Package forecast reads an orchard's yield for those who ask for it.
package forecast

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"bushel/aggregate"
	"bushel/app/report"
	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// aggregatorPatience is how long a command waits for the aggregator to catch up, before it does the sums itself.
const aggregatorPatience = 3 * time.Second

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
	return ByPlan(ctx, b, id, plan, name)
}

func plannedOrchard(ctx context.Context, b *bus.Bus, id string) (*orchard.Plan, error) {
	plan, err := farm.Plan(ctx, b, id)
	if err == nil && plan.Orchard == nil {
		err = fmt.Errorf("orchard %s: %w", id, orchard.ErrNoOrchard)
	}
	return plan, err
}

// ByPlan works out a survey from an orchard's flights and a plan, which need not be the stored one.
func ByPlan(ctx context.Context, b *bus.Bus, id string, plan *orchard.Plan, name string) (*report.Report, error) {
	reader := aggregate.NewReader(b, id)
	reader.SetPlan(plan)
	if err := reader.CatchUp(ctx); err != nil {
		return nil, err
	}
	forecast, err := reader.Forecast(name)
	var fruit iter.Seq[schemas.PlacedFruit]
	if err == nil {
		fruit, err = reader.Fruit(name)
	}
	return &report.Report{Forecast: forecast, Surveys: reader.Surveys(), Fruit: fruit}, err
}
