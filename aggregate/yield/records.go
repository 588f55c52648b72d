package yield

import (
	"cmp"
	"fmt"
	"slices"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// joined is one of the grower's records, and what became of it.
type joined[T any] struct {
	record T
	use    schemas.RecordUse
	day    day
	// survey is nil while it waits.
	survey *survey
}

// looseRecords are those that joined no survey of their own block. A sample may still have joined one of other blocks.
type looseRecords struct {
	panels   []joined[orchard.Panel]
	weights  []joined[orchard.Weight]
	calipers []joined[orchard.SizeSample]
}

// joinRecords gives each block's surveys their records, and returns the rest.
func (l *Ledger) joinRecords(surveys []*survey, byBlock [][]*measured) *looseRecords {
	loose, all := &looseRecords{}, slices.Concat(byBlock...)
	for _, panel := range l.plan.Panels {
		if j, m := join(l, panel, panel.Record, surveys, byBlock, nil); m != nil {
			m.panels = append(m.panels, j)
		} else {
			loose.panels = append(loose.panels, j)
		}
	}
	for _, weight := range l.plan.Weights {
		if j, m := join(l, weight, weight.Record, surveys, byBlock, all); m != nil {
			m.weights = append(m.weights, j)
		} else {
			loose.weights = append(loose.weights, j)
		}
	}
	for _, sample := range l.plan.Sizes {
		if j, m := join(l, sample, sample.Record, surveys, byBlock, all); m != nil {
			m.calipers = append(m.calipers, j)
		} else {
			loose.calipers = append(loose.calipers, j)
		}
	}
	return loose
}

// join finds a record's survey among its own block's, which it returns, or else among some others.
func join[T any](l *Ledger, whole T, r orchard.Record, surveys []*survey, byBlock [][]*measured, others []*measured) (joined[T], *measured) {
	j := joined[T]{record: whole, day: dayOf(r.Entered), use: schemas.RecordUse{ID: r.ID, Block: r.Block, Date: r.Date}}
	var own []*measured
	if b, err := l.ground.FindBlock(r.Block); err != nil && r.Block != "" {
		j.use.Unused = "the orchard no longer has that block"
		return j, nil
	} else if r.Block != "" {
		own = byBlock[b]
	}
	wanted := named(surveys, r.Survey)
	m, flight := anchor(r, wanted, own)
	if m == nil {
		var other *measured
		if other, flight = anchor(r, wanted, others); other != nil {
			j.survey = other.survey
		}
	} else {
		j.survey = m.survey
	}
	switch {
	case r.Date != "":
		j.day = dayOf(r.Date.Time())
	case flight != nil:
		j.day, j.use.Date = flight.day, flight.day.date()
	}
	switch {
	case j.survey != nil:
		j.use.Survey = j.survey.name
	case r.Survey != "":
		j.use.Unused = fmt.Sprintf("it waits for the survey %q to fly its block", r.Survey)
	case r.Date != "":
		j.use.Unused = fmt.Sprintf("it waits for a flight of its block within a week of %s; or name its survey", r.Date)
	default:
		j.use.Unused = "it waits for a flight of its block within a week of its entry; or give its date"
	}
	return j, m
}

// anchor returns the flight that ties a record to a survey. Of the near flights that were stored by its entry, that is
// the nearest to its date, or without one the latest. If there were none, it is the first to be stored afterwards. So
// no flight that arrives later can move it.
func anchor(r orchard.Record, wanted *survey, candidates []*measured) (best *measured, flight *entry) {
	date := dayOf(cmp.Or(r.Date.Time(), r.Entered))
	var least [3]int64
	for _, m := range candidates {
		for _, e := range m.flights {
			// Where either lacks a date, records and video that come in together belong together.
			together := (r.Date == "" || !e.clocked) && r.Entered.Sub(e.record.Created).Abs() <= orchard.SurveyPause
			var cost [3]int64
			switch near := e.day.apart(date) <= pauseDays || together; {
			case r.Survey != "" && m.survey != wanted, r.Survey == "" && !near && (!r.JoinsNearest || r.Date != ""):
				continue
			case !near:
				cost[0] = 2
			}
			switch {
			case e.record.Created.After(r.Entered):
				cost[0], cost[1] = cost[0]+1, e.record.Created.UnixNano()
			case r.Date != "":
				cost[1] = int64(e.day.apart(date))
			default:
				cost[1] = -e.began.Unix()
			}
			if cost[2] = e.began.Unix(); flight == nil || slices.Compare(cost[:], least[:]) < 0 {
				best, flight, least = m, e, cost
			}
		}
	}
	return best, flight
}

// picked adds up what has been picked of a block in an outlook's season. A record without a date is of the season that
// had last been flown at its entry.
func (l *Ledger) picked(o *outlook, outlooks []*outlook, block int) (bins, tonnes float64) {
	binT := o.blocks[block].harvest.BinKG / 1000
	for _, p := range l.plan.Picked {
		season := l.ground.Season(p.Date)
		for i := 0; i < len(outlooks) && p.Date == ""; i++ {
			if season = outlooks[i].season; outlooks[i].until.IsZero() || p.Entered.Before(outlooks[i].until) {
				break
			}
		}
		if b, err := l.ground.FindBlock(p.Block); err == nil && b == block && season == o.season {
			bins, tonnes = bins+cmp.Or(p.Bins, p.Tonnes/binT), tonnes+cmp.Or(p.Tonnes, p.Bins*binT)
		}
	}
	return bins, tonnes
}
