package orchard

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"
)

// ErrNoRecord is the error of an ID that no record has.
var ErrNoRecord = errors.New("there is no record")

func noRecord(id string) error {
	return fmt.Errorf("%w %.40q of that kind; it may have been removed", ErrNoRecord, id)
}

// Receipt says what became of the records of one entry.
type Receipt struct {
	// Records are as they now stand in the plan.
	Records []Measurement `json:"records"`
	// Added, Corrected and Unchanged are their IDs.
	Added     []string `json:"added"`
	Corrected []string `json:"corrected"`
	Unchanged []string `json:"unchanged"`
	// Removed are further old counts of the panels that were corrected.
	Removed []string `json:"removed,omitempty"`
}

// Enter takes the records of one file or request, or none if any is wrong. Each corrects the record whose ID it has, or
// one that it evidently gives again (see pairPanels and pairSamples). The others are added.
func (p *Plan) Enter(kind Kind, records []Measurement, now time.Time) (Receipt, error) {
	g, err := p.ground()
	if err != nil {
		return Receipt{}, err
	}
	records = copies(kind, records)
	for _, m := range records {
		if err := m.settle(g); err != nil {
			return Receipt{}, err
		}
		m.Head().Entered = now
	}
	e := entry{old: p.Measurements(kind), new: records, lastFlight: p.LastFlight}
	if err := e.pair(kind); err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{Records: e.new, Added: []string{}, Corrected: []string{}, Unchanged: []string{}}
	superseded := e.superseded()
	receipt.Removed = slices.Sorted(maps.Keys(superseded))
	for i, m := range e.new {
		head := m.Head()
		if e.paired[i] < 0 {
			head.ID = p.nextID(kind)
			e.old, receipt.Added = append(e.old, m), append(receipt.Added, head.ID)
			continue
		}
		// The time of entry stays, so that a correction moves no record to another survey.
		was := e.old[e.paired[i]].Head()
		*head = Record{was.ID, head.Block, cmp.Or(head.Date, was.Date), cmp.Or(head.Survey, was.Survey), was.Entered, was.JoinsNearest}
		if reflect.DeepEqual(m, e.old[e.paired[i]]) {
			receipt.Unchanged = append(receipt.Unchanged, head.ID)
		} else {
			e.old[e.paired[i]], receipt.Corrected = m, append(receipt.Corrected, head.ID)
		}
	}
	p.replace(kind, slices.DeleteFunc(e.old, func(m Measurement) bool { return superseded[m.Head().ID] }))
	return receipt, nil
}

// Correct changes one of the plan's own records, or nothing if the result is wrong. Change is given a copy.
func (p *Plan) Correct(record Measurement, change func(Measurement) error) (Measurement, error) {
	g, err := p.ground()
	if err != nil {
		return nil, err
	}
	kind, was := record.Kind(), record.Head()
	m := copies(kind, []Measurement{record})[0]
	switch m := m.(type) {
	case *Weight:
		m.MassesG = slices.Clone(m.MassesG)
	case *SizeSample:
		m.DiametersMM, m.MassesG = slices.Clone(m.DiametersMM), slices.Clone(m.MassesG)
	}
	if err := change(m); err != nil {
		return nil, err
	}
	dropOutdated(m, record)
	if err := m.settle(g); err != nil {
		return nil, err
	}
	head := m.Head()
	head.ID, head.Entered, head.JoinsNearest = was.ID, was.Entered, was.JoinsNearest
	all := p.Measurements(kind)
	all[slices.Index(all, record)] = m
	p.replace(kind, all)
	return m, nil
}

// dropOutdated removes what would otherwise overrule the part of a record that was corrected.
func dropOutdated(corrected, old Measurement) {
	switch m := corrected.(type) {
	case *Panel:
		if was := old.(*Panel); m.FromTree == was.FromTree && m.ToTree == was.ToTree && (m.FromM != was.FromM || m.ToM != was.ToM) {
			m.FromTree, m.ToTree = 0, 0
		} else if (m.FromTree != was.FromTree || m.ToTree != was.ToTree) && m.FromTree > 0 && m.FromM == was.FromM && m.ToM == was.ToM {
			m.FromM, m.ToM = 0, 0
		}
	case *Weight:
		if was := old.(*Weight); slices.Equal(m.MassesG, was.MassesG) && (m.Fruit != was.Fruit || m.MassKG != was.MassKG) {
			m.MassesG = nil
		}
	}
}
