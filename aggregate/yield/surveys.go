package yield

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"bushel/aggregate/place"
	"bushel/internal/orchard"
)

// survey is the flights and hand measurements of one crop at one time.
type survey struct {
	name     string
	from, to time.Time
	// byDate says that the survey takes in the flights of its days, and not only those that were moved to it.
	byDate  bool
	current bool
	flights []*entry
	sorties []*place.Sortie
	panels  []orchard.Panel
	samples []orchard.Sample
}

func (s *survey) add(e *entry) { s.flights = append(s.flights, e) }

func (s *survey) span(when time.Time) {
	if s.from.IsZero() || when.Before(s.from) {
		s.from = when
	}
	if when.After(s.to) {
		s.to = when
	}
}

// away is the time from the survey to a moment.
func (s *survey) away(when time.Time) time.Duration { return max(s.from.Sub(when), when.Sub(s.to), 0) }

// holds reports whether a day, written as 2026-09-10, is one of the survey's.
func (s *survey) holds(day string) bool {
	return s.byDate && len(day) == len(time.DateOnly) && s.from.Format(time.DateOnly) <= day && day <= s.to.Format(time.DateOnly)
}

// named finds a survey by its name or, as an earlier flight may change a name that is a day, by one of its days.
func named(surveys []*survey, name string) *survey {
	for _, match := range []func(*survey) bool{func(s *survey) bool { return s.name == name }, func(s *survey) bool { return s.holds(name) }} {
		if i := slices.IndexFunc(surveys, match); i >= 0 {
			return surveys[i]
		}
	}
	return nil
}

// nearest returns the survey nearest to a moment, or the later of two, or nil if there is none.
func nearest(surveys []*survey, when time.Time) (best *survey) {
	for _, s := range surveys {
		if best == nil || s.away(when) <= best.away(when) {
			best = s
		}
	}
	return best
}

// group sorts the flights and hand measurements into surveys.
func (l *Ledger) group() []*survey {
	var byClock, others, moved []*entry
	for _, e := range l.inOrder() {
		switch _, dated := e.began(); {
		case l.plan.Flights[e.record.ID].Survey != "":
			moved = append(moved, e)
		case dated && !e.record.Withdrawn:
			byClock = append(byClock, e)
		default:
			others = append(others, e)
		}
	}
	if len(byClock) == 0 {
		byClock, others = others, nil
	}
	surveys := l.name(byPauses(byClock))
	for _, e := range others {
		when, _ := e.began()
		nearest(surveys, when).add(e)
	}
	for _, e := range moved {
		name := l.plan.Flights[e.record.ID].Survey
		s := named(surveys, name)
		if s == nil {
			s = &survey{name: name}
			surveys = append(surveys, s)
		}
		if s.add(e); !s.byDate {
			when, _ := e.began()
			s.span(when)
		}
	}
	slices.SortStableFunc(surveys, func(a, b *survey) int { return a.to.Compare(b.to) })
	for _, panel := range l.plan.Panels {
		if s := chosen(surveys, panel.Record.Survey, panel.At); s != nil {
			s.panels = append(s.panels, panel.Record)
		}
	}
	for _, sample := range l.plan.Samples {
		if s := chosen(surveys, sample.Record.Survey, sample.At); s != nil {
			s.samples = append(s.samples, sample.Record)
		}
	}
	return surveys
}

// chosen returns the survey that a hand measurement belongs to, or nil if that has no flights yet.
func chosen(surveys []*survey, name string, entered time.Time) *survey {
	if name != "" {
		return named(surveys, name)
	}
	return nearest(surveys, entered)
}

// inOrder returns the flights in an order that comes from what they hold. IDs only decide between copies.
func (l *Ledger) inOrder() []*entry {
	type keyed struct {
		*entry
		when time.Time
	}
	var all []keyed
	for _, e := range l.flights {
		if e.record != nil {
			when, _ := e.began()
			all = append(all, keyed{e, when})
		}
	}
	slices.SortFunc(all, func(a, b keyed) int {
		return cmp.Or(a.when.Compare(b.when), cmp.Compare(a.flight.Count(), b.flight.Count()),
			cmp.Compare(a.flight.DurationMS(), b.flight.DurationMS()), cmp.Compare(a.record.ID, b.record.ID))
	})
	entries := make([]*entry, len(all))
	for i, one := range all {
		entries[i] = one.entry
	}
	return entries
}

// byPauses starts a survey after each pause of over a week.
func byPauses(flights []*entry) (surveys []*survey) {
	for _, e := range flights {
		when, _ := e.began()
		if len(surveys) == 0 || surveys[len(surveys)-1].away(when) > orchard.SurveyPause {
			surveys = append(surveys, &survey{byDate: true})
		}
		surveys[len(surveys)-1].add(e)
		surveys[len(surveys)-1].span(when)
	}
	return surveys
}

// name gives each survey its first day, or the name that one of its days was given. Surveys of one name become one.
func (l *Ledger) name(spans []*survey) (surveys []*survey) {
	days := slices.Sorted(maps.Keys(l.plan.SurveyNames))
	for _, s := range spans {
		s.name = s.from.Format(time.DateOnly)
		if i := slices.IndexFunc(days, s.holds); i >= 0 {
			s.name = l.plan.SurveyNames[days[i]]
		}
		if i := slices.IndexFunc(surveys, func(other *survey) bool { return other.name == s.name }); i >= 0 {
			surveys[i].flights, surveys[i].to = append(surveys[i].flights, s.flights...), s.to
		} else {
			surveys = append(surveys, s)
		}
	}
	return surveys
}
