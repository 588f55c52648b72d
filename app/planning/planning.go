// Package planning plans a survey: a sampling design, the missions that film it, and its field sheet.
package planning

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"bushel/aggregate/sampling"
	"bushel/app/forecast"
	"bushel/app/mission"
	"bushel/app/report"
	"bushel/internal/bus"
	"bushel/internal/orchard"
	"bushel/internal/store/farm"
	"bushel/schemas"
)

// Request says what is wanted, and with what.
type Request struct {
	sampling.Wish
	schemas.Rig
	// Extend adds to the earlier survey. Left out, that is done if flights of today would join it.
	Extend *bool `json:"extend"`
	// Survey names a running system's earlier survey; empty for the current one.
	Survey string `json:"survey"`
}

// DefaultRequest asks for 10 % on the whole.
func DefaultRequest() Request {
	return Request{Wish: sampling.Wish{Within: 10, Seed: 1}, Rig: mission.DefaultRig()}
}

// Result is a planned survey.
type Result struct {
	schemas.Itinerary
	missions []mission.Mission
}

// Refusal marks an error as the fault of what was asked.
type Refusal struct{ error }

func (r Refusal) Unwrap() error { return r.error }

// New plans a survey of an orchard. The earlier one may be nil.
func New(o *orchard.Orchard, request Request, earlier *schemas.Forecast, units schemas.Units, now time.Time) (*Result, error) {
	g, design := orchard.NewGround(o), sampling.New
	open := earlier != nil && earlier.Survey.Coverage > 0 && now.Sub(earlier.Survey.To).Abs() <= orchard.SurveyPause && sampling.Next(g, earlier) != ""
	if *cmp.Or(request.Extend, &open) {
		design = sampling.Extend
	}
	d, err := design(g, request.Wish, earlier)
	if err != nil {
		return nil, Refusal{err}
	}
	d.Rig = request.Rig
	r, err := of(g, d, units)
	if err == nil && earlier != nil {
		r.Next = sampling.Next(g, earlier)
	}
	return r, err
}

// of works out a design's missions.
func of(g *orchard.Ground, d *schemas.Design, units schemas.Units) (*Result, error) {
	missions, err := mission.For(g, d)
	if err != nil {
		return nil, Refusal{err}
	}
	r := &Result{schemas.Itinerary{Orchard: g.Name, Units: cmp.Or(units, schemas.Metric), Design: *d, Missions: []schemas.Mission{}, Passes: []schemas.PlannedPass{}}, missions}
	for _, m := range missions {
		r.Missions, r.Passes = append(r.Missions, m.Mission), append(r.Passes, m.Filmed...)
		r.Minutes, r.Gigabytes, r.Batteries = r.Minutes+m.Minutes, r.Gigabytes+m.Gigabytes, max(r.Batteries, m.Battery)
	}
	r.Minutes, r.Gigabytes = math.Round(10*r.Minutes)/10, math.Round(100*r.Gigabytes)/100
	r.Cautions = report.Cautions(&r.Itinerary)
	for _, block := range g.Blocks {
		if note := block.RowsNote(); note != "" && !block.NonBearing && block.Inferred.From != orchard.FromTrees {
			r.Cautions = append(r.Cautions, note+" Its missions follow those rows, and cannot correct them.")
		}
	}
	return r, nil
}

// Draft plans a survey of a running system's orchard, weighted by its surveys. Empty units are the orchard's.
func Draft(ctx context.Context, b *bus.Bus, id string, request Request, units schemas.Units) (*Result, error) {
	earlier, err := forecast.Survey(ctx, b, id, request.Survey)
	if err != nil {
		return nil, err
	}
	plan, err := farm.Plan(ctx, b, id)
	if err != nil {
		return nil, err
	}
	return New(plan.Orchard, request, earlier.Forecast, cmp.Or(units, plan.Units), time.Now())
}

// Store has an orchard's surveys follow the result, in place of any earlier design.
func (r *Result) Store(ctx context.Context, b *bus.Bus, id string) error {
	r.Stored = time.Now().UTC()
	_, err := farm.Edit(ctx, b, id, func(plan *orchard.Plan) error { return plan.SetDesign(&r.Design) })
	return err
}

// Forget leaves an orchard without a design.
func Forget(ctx context.Context, b *bus.Bus, id string) error {
	_, err := farm.Edit(ctx, b, id, func(plan *orchard.Plan) error { return plan.SetDesign(nil) })
	return err
}

// Stored reads what Store kept.
func Stored(ctx context.Context, b *bus.Bus, id string, units schemas.Units) (*Result, error) {
	plan, err := farm.Plan(ctx, b, id)
	if err != nil {
		return nil, err
	} else if plan.Design == nil {
		return nil, fmt.Errorf("a plan for orchard %s: %w", id, bus.ErrNotFound)
	}
	return of(orchard.NewGround(plan.Orchard), plan.Design, cmp.Or(units, plan.Units))
}
