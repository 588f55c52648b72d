// Package forecast reads an orchard's yield for those who ask for it.
package forecast

import (
	"context"
	"errors"
	"fmt"
	"slices"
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

// noSurvey marks the ledger's refusal of a survey's name.
type noSurvey struct{ error }

func (noSurvey) Is(target error) bool { return target == bus.ErrNotFound }

// Named gives the name of the survey that has a name or, as the ledger does, one of its days. Any other comes back as it is.
func Named(surveys []schemas.Survey, name string) string {
	day := schemas.Day(name)
	if day.Time().IsZero() || slices.ContainsFunc(surveys, func(s schemas.Survey) bool { return s.Name == name }) {
		return name
	}
	for _, s := range surveys {
		if schemas.DayOf(s.From) <= day && day <= schemas.DayOf(s.To) {
			return s.Name
		}
	}
	return name
}

// Choice says which report is wanted.
type Choice struct {
	// Survey and Issued are names, of which one at most is given. With neither, it is the current survey's.
	Survey, Issued string
	Fruit          bool
	// Units are empty for the orchard's own.
	Units schemas.Units
}

// ErrChoice is the error of asking an issued forecast for what it lacks.
var ErrChoice = errors.New("an issued forecast is of one survey, and keeps no single fruit")

// Report reads an issued forecast's report, or a survey's with the season's issued forecasts.
func Report(ctx context.Context, b *bus.Bus, id string, choice Choice) (*report.Report, error) {
	if choice.Issued != "" {
		if choice.Survey != "" || choice.Fruit {
			return nil, ErrChoice
		}
		issued, err := farm.FindIssued(ctx, b, id, choice.Issued)
		if err != nil {
			return nil, err
		}
		return Frozen(issued).In(choice.Units), nil
	}
	read := Survey
	if choice.Fruit {
		read = SurveyWithFruit
	}
	r, err := read(ctx, b, id, choice.Survey)
	if err == nil {
		r.Issued, err = Outcomes(ctx, b, id, r.Survey.Season)
	}
	if err != nil {
		return nil, err
	}
	return r.In(choice.Units), nil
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
	return ByPlan(ctx, b, id, plan, name)
}

func plannedOrchard(ctx context.Context, b *bus.Bus, id string) (*orchard.Plan, error) {
	plan, err := farm.Plan(ctx, b, id)
	if err == nil && plan.Orchard == nil {
		err = fmt.Errorf("orchard %s: %w", id, orchard.ErrNoOrchard)
	}
	return plan, err
}

// FlownRows gives the plan's orchard the rows that flights show, where its file has none.
func FlownRows(ctx context.Context, b *bus.Bus, id string, plan *orchard.Plan) error {
	reader := aggregate.NewReader(b, id)
	reader.SetPlan(plan)
	if err := reader.CatchUp(ctx); err != nil {
		return err
	} else if with := reader.FlownRows(); with != nil {
		return plan.SetOrchard(with, time.Time{})
	}
	return nil
}

// ByPlan works out a survey from an orchard's flights and a plan, which need not be the stored one.
func ByPlan(ctx context.Context, b *bus.Bus, id string, plan *orchard.Plan, name string) (*report.Report, error) {
	reader := aggregate.NewReader(b, id)
	reader.SetPlan(plan)
	if err := reader.CatchUp(ctx); err != nil {
		return nil, err
	}
	if with := reader.FlownRows(); with != nil {
		plan = new(*plan)
		plan.Orchard = with
		reader.SetPlan(plan)
	}
	forecast, err := reader.Forecast(name)
	if err != nil {
		return nil, noSurvey{err}
	}
	fruit, err := reader.Fruit(name)
	return &report.Report{Forecast: forecast, Surveys: reader.Surveys(), Fruit: fruit}, err
}
