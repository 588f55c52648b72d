package yield

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"bushel/aggregate/place"
	"bushel/internal/orchard"
)

// survey is an orchard's flights with no pause of over a week, or those that the grower has put together.
type survey struct {
	name     string
	from, to time.Time
	// byDate says that the survey takes in the flights of its days, and not only those that were moved to it.
	byDate bool
	// joined says that the grower has put flights in it, so that no pause divides it.
	joined bool
	// number is its place among the orchard's.
	number  int
	flights []*entry
	*counted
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

// group sorts the flights into surveys.
func (l *Ledger) group() []*survey {
	var byClock, others, moved []*entry
	for _, e := range l.dateFlights() {
		switch {
		case l.plan.Flights[e.record.ID].Survey != "":
			moved = append(moved, e)
		case e.dated && !e.record.Withdrawn:
			byClock = append(byClock, e)
		default:
			others = append(others, e)
		}
	}
	if len(byClock) == 0 {
		byClock, others = others, nil
		for _, e := range byClock {
			e.dated = true // by its upload, as all the others are
		}
	}
	surveys := l.name(byPauses(byClock))
	for _, e := range others {
		nearest(surveys, e.began).add(e)
	}
	for _, e := range moved {
		name := l.plan.Flights[e.record.ID].Survey
		s := named(surveys, name)
		if s == nil {
			s = &survey{name: name}
			surveys = append(surveys, s)
		}
		s.joined = true
		if s.add(e); !s.byDate {
			s.span(e.began)
		}
	}
	slices.SortStableFunc(surveys, func(a, b *survey) int { return a.to.Compare(b.to) })
	for number, s := range surveys {
		s.number = number
		slices.SortFunc(s.flights, byContent)
		for _, e := range s.flights {
			if e.day = dayOf(e.began); !e.dated {
				e.day = min(max(e.day, dayOf(s.from)), dayOf(s.to))
			}
		}
	}
	return surveys
}

// byContent orders flights by what they hold, so that the order of their arrival decides nothing. IDs only tell copies apart.
func byContent(a, b *entry) int {
	return cmp.Or(cmp.Compare(place.BeganUnixMS(a.tallies, &a.telemetry), place.BeganUnixMS(b.tallies, &b.telemetry)),
		cmp.Compare(a.tallies.Count(), b.tallies.Count()), cmp.Compare(a.tallies.DurationMS(), b.tallies.DurationMS()), cmp.Compare(a.record.ID, b.record.ID))
}

// byPauses starts a survey after each pause of over a week.
func byPauses(flights []*entry) (surveys []*survey) {
	for _, e := range flights {
		if len(surveys) == 0 || surveys[len(surveys)-1].away(e.began) > orchard.SurveyPause {
			surveys = append(surveys, &survey{byDate: true})
		}
		surveys[len(surveys)-1].add(e)
		surveys[len(surveys)-1].span(e.began)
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
			surveys[i].flights, surveys[i].to, surveys[i].joined = append(surveys[i].flights, s.flights...), s.to, true
		} else {
			surveys = append(surveys, s)
		}
	}
	return surveys
}
