// Package yield works out an orchard's forecasts through its seasons.
//
// Flights make surveys (surveys.go). In a block's own survey (block_survey.go), each stretch of a row side takes its
// count from one pass (claims.go, side.go). The grower's records join those surveys (records.go), and hand counts
// calibrate them (panels.go). A forecast takes each block's latest (outlook.go), weighs its fruit (mass.go), and adds
// them up (figures.go).
//
// Every figure is a function of the plan and of the flights with their times of storing, whatever order the ledger is
// given them in. Caches only save work.
package yield

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"bushel/aggregate/place"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// Ledger holds an orchard's plan and flights, and works out its forecasts. It is not safe for concurrent use.
type Ledger struct {
	plan    *orchard.Plan
	ground  *orchard.Ground // nil until the orchard is set
	flights map[string]*entry
	// outlooks has one for each survey, in order of time; nil after a change.
	outlooks []*outlook
	// counted is what each survey last came to, by its name.
	counted map[string]*counted
	// rowsSought says that the finished flights, as they are, give no block its rows.
	rowsSought bool
}

// entry is a flight and its current run.
type entry struct {
	record    *schemas.Flight // nil until it is known
	run       int
	finished  bool
	tallies   *place.Run
	telemetry place.Telemetry
	placed    *place.PlacedFlight // nil after a change

	began time.Time
	// clocked says that began is by the flight's own clock, and misdated that this had to be set aside. dated says that
	// it can be compared with other flights'. Otherwise day is the nearest of its survey's.
	clocked, misdated, dated bool
	day                      day
}

// NewLedger returns a ledger without a plan or flights.
func NewLedger() *Ledger { return &Ledger{plan: orchard.NewPlan(), flights: map[string]*entry{}} }

// SetPlan replaces the plan, which the caller must not change afterwards.
func (l *Ledger) SetPlan(plan *orchard.Plan) {
	redrawn := !reflect.DeepEqual(plan.Orchard, l.plan.Orchard)
	if redrawn {
		if l.ground, l.counted, l.rowsSought = nil, nil, false; plan.Orchard != nil {
			l.ground = orchard.NewGround(plan.Orchard)
		}
	}
	for id, e := range l.flights {
		if redrawn || !slices.Equal(plan.Flights[id].Rows, l.plan.Flights[id].Rows) {
			e.placed = nil
		}
	}
	l.plan, l.outlooks = plan, nil
}

// SetFlight takes a flight's record. If its current run is another, the ledger needs that run's tallies from the first.
func (l *Ledger) SetFlight(record *schemas.Flight) {
	e := l.changing(record.ID)
	if e.record = record; e.run != record.Current {
		e.run, e.tallies, e.finished = record.Current, &place.Run{}, false
	}
}

// Next returns the segment of a flight's current run whose tally is due, after SetFlight.
func (l *Ledger) Next(id string) uint32 { return l.flights[id].tallies.Next() }

// AddTally takes the next tally of a flight's current run, after SetFlight.
func (l *Ledger) AddTally(id string, tally *schemas.Tally) {
	e := l.changing(id)
	if e.tallies.Add(tally); tally.Last {
		e.finished, l.rowsSought = true, false
	}
}

// AddTelemetry takes a flight's telemetry, at any time.
func (l *Ledger) AddTelemetry(id string, t *schemas.Telemetry) { l.changing(id).telemetry.Add(t) }

func (l *Ledger) changing(id string) *entry {
	e := l.flights[id]
	if e == nil {
		e = &entry{tallies: &place.Run{}}
		l.flights[id] = e
	}
	e.placed, l.outlooks, l.rowsSought = nil, nil, l.rowsSought && !e.finished
	return e
}

// Surveys returns the orchard's yield after each survey, oldest first. Without an orchard or a flight there are none.
func (l *Ledger) Surveys() (totals []schemas.Survey) {
	for _, o := range l.settle() {
		if len(o.flights) > 0 {
			totals = append(totals, o.totals.Survey)
		}
	}
	return totals
}

// find returns a survey's outlook by its name or one of its days, or the current one's for an empty name.
func (l *Ledger) find(name string) (*outlook, error) {
	if l.ground == nil {
		return nil, orchard.ErrNoOrchard
	}
	var surveys []*survey
	var names []string
	for _, o := range l.settle() {
		if name == "" && o.current {
			return o, nil
		}
		surveys, names = append(surveys, o.survey), append(names, o.name)
	}
	if i := slices.Index(surveys, named(surveys, name)); i >= 0 {
		return l.outlooks[i], nil
	}
	return nil, fmt.Errorf("there is no survey %.40q; the surveys are %q", name, slices.DeleteFunc(names, func(name string) bool { return name == "" }))
}

// settle brings every survey's outlook up to date. Before the first flight there is one, without a name.
func (l *Ledger) settle() []*outlook {
	if l.outlooks != nil || l.ground == nil {
		return l.outlooks
	}
	surveys, all := l.group(), map[string]*counted{}
	if len(surveys) == 0 {
		surveys = []*survey{{}}
	}
	for _, s := range surveys {
		for _, e := range s.flights {
			if e.placed == nil {
				e.placed = &place.PlacedFlight{}
				if !e.record.Withdrawn {
					e.placed = place.Find(e.tallies, &e.telemetry, l.ground, l.plan.Flights[e.record.ID].Rows)
				}
			}
		}
		s.counted = l.count(s, l.counted[s.name])
		all[s.name] = s.counted
	}
	l.counted, l.outlooks = all, l.lookOut(surveys)
	return l.outlooks
}
