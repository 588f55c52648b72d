package orchard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Kind is a kind of record, by the name that commands and routes use.
type Kind string

// The kinds.
const (
	KindPanels  Kind = "hand-counts"
	KindWeights Kind = "weights"
	KindSizes   Kind = "sizes"
	KindPicked  Kind = "picked"
)

// Kinds lists them all.
func Kinds() []Kind { return []Kind{KindPanels, KindWeights, KindSizes, KindPicked} }

// Measurement is a record of any kind: a *Panel, *Weight, *SizeSample or *Picked.
type Measurement interface {
	Head() *Record
	Kind() Kind
	// settle checks it against the orchard, and fills in what follows from the rest.
	settle(*Ground) error
}

// Kind is KindPanels.
func (*Panel) Kind() Kind { return KindPanels }

// Kind is KindWeights.
func (*Weight) Kind() Kind { return KindWeights }

// Kind is KindSizes.
func (*SizeSample) Kind() Kind { return KindSizes }

// Kind is KindPicked.
func (*Picked) Kind() Kind { return KindPicked }

// New gives an empty record.
func (k Kind) New() Measurement {
	return map[Kind]Measurement{KindPanels: &Panel{}, KindWeights: &Weight{}, KindSizes: &SizeSample{}, KindPicked: &Picked{}}[k]
}

// Noun names one record.
func (k Kind) Noun() string {
	return map[Kind]string{KindPanels: "hand count", KindWeights: "weighed sample", KindSizes: "caliper sample", KindPicked: "pick"}[k]
}

func (k Kind) idPrefix() string {
	return map[Kind]string{KindPanels: "count-", KindWeights: "weight-", KindSizes: "size-", KindPicked: "pick-"}[k]
}

// IsID tells the IDs that a plan gives from the numbers that growers give their own lines, which recur in every file.
func (k Kind) IsID(text string) bool {
	number, ok := strings.CutPrefix(text, k.idPrefix())
	_, err := strconv.ParseUint(number, 10, 32)
	return ok && err == nil
}

func (p *Plan) nextID(k Kind) string {
	p.LastID++
	return fmt.Sprint(k.idPrefix(), p.LastID)
}

// Measurements lists the plan's own records of some kinds, in the order of their entry.
func (p *Plan) Measurements(kinds ...Kind) []Measurement {
	all := []Measurement{}
	for _, kind := range kinds {
		switch kind {
		case KindPanels:
			all = append(all, pointers(p.Panels)...)
		case KindWeights:
			all = append(all, pointers(p.Weights)...)
		case KindSizes:
			all = append(all, pointers(p.Sizes)...)
		case KindPicked:
			all = append(all, pointers(p.Picked)...)
		}
	}
	return all
}

// replace gives the plan other records of a kind, in a new slice, since copies of the plan share the old one.
func (p *Plan) replace(kind Kind, all []Measurement) {
	switch kind {
	case KindPanels:
		p.Panels = values[Panel](all)
	case KindWeights:
		p.Weights = values[Weight](all)
	case KindSizes:
		p.Sizes = values[SizeSample](all)
	case KindPicked:
		p.Picked = values[Picked](all)
	}
}

func pointers[T any](records []T) []Measurement {
	all := make([]Measurement, len(records))
	for i := range records {
		all[i] = any(&records[i]).(Measurement)
	}
	return all
}

func values[T any](all []Measurement) (records []T) {
	for _, m := range all {
		records = append(records, *any(m).(*T))
	}
	return records
}

// copies gives records that can be changed, short of their lists of fruit.
func copies(kind Kind, all []Measurement) []Measurement {
	var spare Plan
	spare.replace(kind, all)
	return spare.Measurements(kind)
}

// AddPanels enters hand counts. See Enter.
func (p *Plan) AddPanels(panels []Panel, now time.Time) error {
	return p.add(KindPanels, pointers(panels), now)
}

// AddWeights enters weighed samples.
func (p *Plan) AddWeights(weights []Weight, now time.Time) error {
	return p.add(KindWeights, pointers(weights), now)
}

// AddSizes enters caliper samples.
func (p *Plan) AddSizes(samples []SizeSample, now time.Time) error {
	return p.add(KindSizes, pointers(samples), now)
}

// AddPicked enters what was picked.
func (p *Plan) AddPicked(picked []Picked, now time.Time) error {
	return p.add(KindPicked, pointers(picked), now)
}

func (p *Plan) add(kind Kind, records []Measurement, now time.Time) error {
	_, err := p.Enter(kind, records, now)
	return err
}

// Clear removes every record of a kind.
func (p *Plan) Clear(kind Kind) { p.replace(kind, nil) }

// Find gives the record with an ID, if it is of one of the kinds.
func (p *Plan) Find(id string, kinds ...Kind) (Measurement, error) {
	for _, m := range p.Measurements(kinds...) {
		if m.Head().ID == id {
			return m, nil
		}
	}
	return nil, noRecord(id)
}

// Remove removes one of the plan's own records.
func (p *Plan) Remove(record Measurement) {
	p.replace(record.Kind(), slices.DeleteFunc(p.Measurements(record.Kind()), func(m Measurement) bool { return m == record }))
}
