package orchard

import (
	"encoding/json"
	"fmt"
	"time"
)

// planFormat is the version of the stored plan. Format 1 carries no number.
const planFormat = 2

// planFields is a Plan without its methods.
type planFields Plan

// MarshalJSON adds the format.
func (p Plan) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Version int `json:"version"`
		// Harvest is an object in format 1. As text, it keeps a process of that format from saving the plan without its records.
		Harvest string `json:"harvest"`
		planFields
	}{planFormat, "see changes", planFields(p)})
}

// UnmarshalJSON reads this format and the one before it.
func (p *Plan) UnmarshalJSON(data []byte) error {
	var stored struct{ Version int }
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	*p = Plan{}
	switch stored.Version {
	case 0:
		return p.readFormat1(data)
	case planFormat:
		return json.Unmarshal(data, (*planFields)(p))
	}
	return fmt.Errorf("the orchard's plan has format %d, and this bushel reads up to format %d; upgrade it", stored.Version, planFormat)
}

type entered1[T any] struct {
	Record T
	At     time.Time
}

func (p *Plan) readFormat1(data []byte) error {
	stored := struct {
		*planFields
		Harvest Settings
		Panels  []entered1[Panel] `json:"panels"`
		Samples []entered1[Weight]
	}{planFields: (*planFields)(p)}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	// Format 1 stored its default mass as if it had been set.
	if harvest := stored.Harvest.except(Settings{MassG: new(181.0)}); harvest != (Settings{}) {
		p.Changes = []Change{{Settings: harvest}}
	}
	p.Panels, p.Weights = migrate(p, stored.Panels), migrate(p, stored.Samples)
	return nil
}

// migrate numbers records in their stored order, so that every reader gives them the same IDs.
func migrate[T any](p *Plan, stored []entered1[T]) (records []T) {
	for _, e := range stored {
		m := any(&e.Record).(Measurement)
		head := m.Head()
		head.ID, head.Entered, head.JoinsNearest = p.nextID(m.Kind()), e.At, true
		records = append(records, e.Record)
	}
	return records
}
