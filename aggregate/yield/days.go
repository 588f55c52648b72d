package yield

import (
	"maps"
	"slices"
	"time"

	"bushel/aggregate/place"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// day counts days from 1970.
type day int32

const (
	pauseDays = day(orchard.SurveyPause / (24 * time.Hour))
	// A clock is wrong if it is further ahead of the upload than any time zone. If no flight's is right, the fault may be
	// the server's, and only a clock that is a year ahead is held to be wrong.
	aheadOfZones, aheadOfAny = 48 * time.Hour, 366 * 24 * time.Hour
)

func dayOf(t time.Time) day { return day(t.Unix() / (24 * 60 * 60)) }

func (d day) date() schemas.Day { return schemas.DayOf(time.Unix(int64(d)*24*60*60, 0).UTC()) }

func (d day) apart(other day) day { return max(d-other, other-d) }

// dateFlights works out when each flight that has a record began, and returns them oldest first. Where its own clock
// does not say, or cannot be right, that is when it was stored.
func (l *Ledger) dateFlights() []*entry {
	entries := slices.DeleteFunc(slices.Collect(maps.Values(l.flights)), func(e *entry) bool { return e.record == nil })
	limit := aheadOfAny
	for _, e := range entries {
		unixMS := place.BeganUnixMS(e.tallies, &e.telemetry)
		if e.began, e.clocked = time.UnixMilli(unixMS).UTC(), unixMS != 0; e.clocked && e.began.Sub(e.record.Created) <= aheadOfZones {
			limit = aheadOfZones
		}
	}
	for _, e := range entries {
		e.misdated = e.clocked && !e.record.Live && e.began.Sub(e.record.Created) > limit
		if !e.clocked || e.misdated {
			e.began, e.clocked = e.record.Created.UTC(), e.record.Live
		}
		e.dated = e.clocked
	}
	slices.SortFunc(entries, func(a, b *entry) int { return a.began.Compare(b.began) })
	return entries
}
