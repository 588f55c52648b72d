package orchard

import (
	"fmt"
	"math"
	"slices"
	"time"
)

const (
	// seasonApart is the time after which an undated sample with the same figures is another year's.
	seasonApart = 26 * SurveyPause
	// maxCompared is the most records of one row or block that a record is compared with, so that a huge file stays quick.
	maxCompared = 500
)

// entry finds the old record, if any, that each new one gives again. No old record is taken twice.
type entry struct {
	old, new   []Measurement
	lastFlight time.Time
	// paired has the place in old of each new record, or -1.
	paired []int
	taken  []bool
}

func (e *entry) pair(kind Kind) error {
	e.paired, e.taken = slices.Repeat([]int{-1}, len(e.new)), make([]bool, len(e.old))
	byID := map[string]int{}
	for j, m := range e.old {
		byID[m.Head().ID] = j
	}
	for i, m := range e.new {
		if id := m.Head().ID; id != "" {
			j, known := byID[id]
			if !known {
				return noRecord(id)
			} else if e.taken[j] {
				return fmt.Errorf("the ID %s is given twice", id)
			}
			e.paired[i], e.taken[j] = j, true
		}
	}
	if kind == KindPanels {
		e.pairPanels()
	} else {
		e.pairSamples()
	}
	return nil
}

// pairBy pairs each new record that is left with the first old one that has its key and fits.
func (e *entry) pairBy(key func(Measurement) string, fits func(old, new Measurement) bool) {
	free := map[string][]int{}
	for j, m := range e.old {
		if !e.taken[j] {
			free[key(m)] = append(free[key(m)], j)
		}
	}
	for i, m := range e.new {
		if e.paired[i] >= 0 {
			continue
		}
		k := key(m)
		if at := slices.IndexFunc(free[k][:min(len(free[k]), maxCompared)], func(j int) bool { return fits(e.old[j], m) }); at >= 0 {
			e.paired[i], e.taken[free[k][at]] = free[k][at], true
			copy(free[k][1:], free[k][:at])
			free[k] = free[k][1:]
		}
	}
}

func rowOf(m Measurement) string { return m.Head().Block + "\x00" + m.(*Panel).Row }

// pairPanels takes a count of the same trees and the same crop as a correction, and first those of the very day.
func (e *entry) pairPanels() {
	fits := func(old, new Measurement) bool { return e.recounts(old.(*Panel), new.(*Panel)) }
	e.pairBy(func(m Measurement) string {
		return fmt.Sprintf("%s %.0f %s", rowOf(m), m.(*Panel).FromM, m.Head().Date)
	}, fits)
	e.pairBy(rowOf, fits)
}

func (e *entry) recounts(old, new *Panel) bool {
	if !old.SameStretch(*new) {
		return false
	}
	// A flight or a long pause since the old entry may mean that the crop has changed.
	fresh := !e.lastFlight.After(old.Entered) && new.Entered.Sub(old.Entered) < SurveyPause
	near := old.day().Sub(new.day()).Abs() <= RepeatDays*24*time.Hour
	switch {
	case old.Date != "" && new.Date != "":
		return near && old.mayShareSurvey(&new.Record)
	case old.Survey != new.Survey:
		return false
	case old.Date == new.Date:
		return fresh || old.Survey != ""
	}
	return fresh && (near || old.Date == "" && old.Fruit == new.Fruit)
}

// day is the record's date or else its entry.
func (r *Record) day() time.Time {
	if r.Date == "" {
		return r.Entered
	}
	return r.Date.Time()
}

func (r *Record) mayShareSurvey(other *Record) bool {
	return r.Survey == other.Survey || r.Survey == "" || other.Survey == ""
}

// superseded gives the IDs of the old counts that new ones correct but did not take, as where two people counted a panel.
func (e *entry) superseded() map[string]bool {
	ids, byRow := map[string]bool{}, map[string][]*Panel{}
	for _, m := range e.new {
		if panel, ok := m.(*Panel); ok && panel.ID == "" && len(byRow[rowOf(m)]) < maxCompared {
			byRow[rowOf(m)] = append(byRow[rowOf(m)], panel)
		}
	}
	for j, m := range e.old {
		if old, ok := m.(*Panel); ok && !e.taken[j] && slices.ContainsFunc(byRow[rowOf(m)], func(new *Panel) bool { return e.recounts(old, new) }) {
			ids[old.ID] = true
		}
	}
	return ids
}

// pairSamples is for the kinds that add up. A new record is an old one only if it has the same figures, or nearly the same
// list of fruit, or stands in for it in a file that is otherwise mostly the same.
func (e *entry) pairSamples() {
	block := func(m Measurement) string { return m.Head().Block }
	e.pairBy(func(m Measurement) string { return block(m) + "\x00" + string(m.Head().Date) + figuresOf(m) }, sameOccasion)
	e.pairBy(func(m Measurement) string { return block(m) + figuresOf(m) }, sameOccasion)
	e.pairBy(block, func(old, new Measurement) bool { return revises(listOf(old), listOf(new)) && sameOccasion(old, new) })

	// Records of one file share their time of entry. Its balance is those that came again, less those that did not.
	balance := map[int64]int{}
	for j, m := range e.old {
		if e.taken[j] {
			balance[m.Head().Entered.UnixNano()]++
		} else {
			balance[m.Head().Entered.UnixNano()]--
		}
	}
	cameAgain := func(old, new Measurement) bool {
		a, b := old.Head(), new.Head()
		return balance[a.Entered.UnixNano()] >= 0 && a.Survey == b.Survey && (a.Date != "" || b.Entered.Sub(a.Entered) < SurveyPause)
	}
	e.pairBy(func(m Measurement) string { return block(m) + "\x00" + string(m.Head().Date) }, func(old, new Measurement) bool {
		return listOf(old) == nil && cameAgain(old, new)
	})
	e.pairBy(figuresOf, func(old, new Measurement) bool {
		return cameAgain(old, new) && (block(old) == block(new) || old.Head().Date == new.Head().Date)
	})
}

// sameOccasion holds unless the dates, the surveys or the seasons of two records tell them apart.
func sameOccasion(old, new Measurement) bool {
	a, b := old.Head(), new.Head()
	if a.Date != "" && b.Date != "" {
		return a.Date == b.Date && a.mayShareSurvey(b)
	}
	return a.mayShareSurvey(b) && b.Entered.Sub(a.Entered) < seasonApart
}

// figuresOf writes what was measured, whatever the order of the fruit.
func figuresOf(m Measurement) string {
	figures := slices.Sorted(slices.Values(listOf(m)))
	switch m := m.(type) {
	case *Weight:
		figures = append(figures, float64(m.Fruit), m.MassKG)
	case *Picked:
		figures = append(figures, m.Bins, m.Tonnes)
	}
	return fmt.Sprintf("%.6g", figures)
}

// listOf gives a sample's single fruit, if it has them.
func listOf(m Measurement) []float64 {
	switch m := m.(type) {
	case *Weight:
		return m.MassesG
	case *SizeSample:
		return m.DiametersMM
	}
	return nil
}

// revises reports whether a list is another with one line or a tenth of its lines changed, or with lines added. It goes
// by order, since two samples in whole millimetres have most of their values in common.
func revises(old, new []float64) bool {
	shared, inPlace, start, end := min(len(old), len(new)), 0, 0, 0
	for i := range shared {
		if old[i] == new[i] {
			inPlace++
		}
	}
	for start < shared && old[start] == new[start] {
		start++
	}
	for start+end < shared && old[len(old)-1-end] == new[len(new)-1-end] {
		end++
	}
	kept := max(inPlace, start+end)
	return kept >= 2 && float64(len(old)-kept) <= math.Ceil(float64(len(old))/10)
}
