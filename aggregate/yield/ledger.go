// Package yield keeps an orchard's accounts: which flights make a survey, which pass each stretch of a row side takes
// its count from, and what that comes to in fruit and tonnes.
//
// Every figure is a function of the plan and the set of flights, whatever order they came in. Caches only save work.
package yield

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"bushel/aggregate/place"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// Ledger is one orchard's accounts. It is not safe for concurrent use.
type Ledger struct {
	plan    *orchard.Plan
	ground  *orchard.Ground // nil until the orchard is set
	flights map[string]*entry
	// surveys are in order of time; nil after a change. settled holds their last accounts, by name.
	surveys []*survey
	settled map[string]*accounts
	// seams are those that each survey's last accounts used. They outlast a change of plan.
	seams map[string]map[pair]*[2]place.Seam
}

// entry is a flight and its current run.
type entry struct {
	record    *schemas.Flight // nil until it is known
	run       int
	tallies   *place.Run
	telemetry place.Telemetry
	placed    *place.PlacedFlight // nil after a change
}

// NewLedger returns a ledger without a plan or flights.
func NewLedger() *Ledger {
	return &Ledger{plan: orchard.NewPlan(), flights: map[string]*entry{}, seams: map[string]map[pair]*[2]place.Seam{}}
}

// SetPlan replaces the plan, which the caller must not change afterwards.
func (l *Ledger) SetPlan(plan *orchard.Plan) {
	redrawn := !reflect.DeepEqual(plan.Orchard, l.plan.Orchard)
	if redrawn {
		if l.ground = nil; plan.Orchard != nil {
			l.ground = orchard.NewGround(plan.Orchard)
		}
	}
	for id, e := range l.flights {
		if redrawn || !slices.Equal(plan.Flights[id].Rows, l.plan.Flights[id].Rows) {
			e.placed = nil
		}
	}
	l.plan, l.surveys, l.settled = plan, nil, nil
}

// SetFlight takes a flight's record. If its current run is another, the ledger needs that run's tallies from the first.
func (l *Ledger) SetFlight(record *schemas.Flight) {
	e := l.changing(record.ID)
	if e.record = record; e.run != record.Current {
		e.run, e.tallies = record.Current, &place.Run{}
	}
}

// Next returns the segment of a flight's current run whose tally is due, after SetFlight.
func (l *Ledger) Next(id string) uint32 { return l.flights[id].tallies.Next() }

// AddTally takes the next tally of a flight's current run, after SetFlight.
func (l *Ledger) AddTally(id string, tally *schemas.Tally) { l.changing(id).tallies.Add(tally) }

// AddTelemetry takes a flight's telemetry, at any time.
func (l *Ledger) AddTelemetry(id string, t *schemas.Telemetry) { l.changing(id).telemetry.Add(t) }

func (l *Ledger) changing(id string) *entry {
	e := l.flights[id]
	if e == nil {
		e = &entry{tallies: &place.Run{}}
		l.flights[id] = e
	}
	e.placed, l.surveys = nil, nil
	return e
}

// began is when a flight began by its own clock or, if it has none, when it was stored.
func (e *entry) began() (when time.Time, dated bool) {
	if unixMS := place.BeganUnixMS(e.tallies, &e.telemetry); unixMS != 0 {
		return time.UnixMilli(unixMS).UTC(), true
	}
	return e.record.Created.UTC(), e.record.Live
}

// Surveys returns each survey's total, oldest first. Without an orchard there are none.
func (l *Ledger) Surveys() []schemas.Survey {
	var totals []schemas.Survey
	for _, s := range l.settle() {
		totals = append(totals, l.settled[s.name].total(s))
	}
	return totals
}

// find returns a survey's accounts by its name or one of its days, or the current one's for an empty name.
func (l *Ledger) find(name string) (*survey, *accounts, error) {
	if l.ground == nil {
		return nil, nil, orchard.ErrNoOrchard
	}
	surveys := l.settle()
	if len(surveys) == 0 && name == "" {
		none := &survey{current: true}
		return none, l.account(none), nil
	}
	s := named(surveys, name)
	if name == "" {
		s = surveys[slices.IndexFunc(surveys, func(s *survey) bool { return s.current })]
	} else if s == nil {
		var names []string
		for _, s := range surveys {
			names = append(names, s.name)
		}
		return nil, nil, fmt.Errorf("there is no survey %.40q; the surveys are %q", name, names)
	}
	return s, l.settled[s.name], nil
}

// settle brings every survey's accounts up to date.
func (l *Ledger) settle() []*survey {
	if l.surveys != nil || l.ground == nil {
		return l.surveys
	}
	l.surveys = l.group()
	for _, s := range l.surveys {
		for _, e := range s.flights {
			if e.placed == nil {
				e.placed = &place.PlacedFlight{}
				if !e.record.Withdrawn {
					e.placed = place.Find(e.tallies, &e.telemetry, l.ground, l.plan.Flights[e.record.ID].Rows)
				}
			}
			s.placed = append(s.placed, e.placed)
		}
	}
	l.measure(l.surveys)
	settled, current := map[string]*accounts{}, len(l.surveys)-1
	for i, s := range l.surveys {
		a := l.settled[s.name]
		if a == nil || !slices.Equal(a.of.placed, s.placed) || !slices.Equal(a.of.panels, s.panels) || !reflect.DeepEqual(a.of.samples, s.samples) {
			a = l.account(s)
		}
		if settled[s.name] = a; a.orchard.Coverage > 0 {
			current = i
		}
	}
	maps.DeleteFunc(l.seams, func(name string, _ map[pair]*[2]place.Seam) bool { return settled[name] == nil })
	if l.settled = settled; current >= 0 {
		l.surveys[current].current = true
	}
	return l.surveys
}
