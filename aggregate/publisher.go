package aggregate

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"bushel/internal/bus"
	"bushel/internal/coordination"
	"bushel/internal/store"
	"bushel/schemas"
)

// publisher writes an orchard's counts under its fence.
type publisher struct {
	bus    *bus.Bus
	fence  *coordination.Fence[struct{}]
	latest map[string]*published // by subject
}

// published is the latest message on a counts subject.
type published struct {
	data     json.RawMessage
	version  uint64
	stamp    time.Time
	revision uint64
}

func newPublisher(ctx context.Context, b *bus.Bus, orchard string) (*publisher, error) {
	fence, err := coordination.Seize[struct{}](ctx, b, schemas.StreamCheckpoints.Subject(orchard, "owner"))
	return &publisher{bus: b, fence: fence, latest: map[string]*published{}}, err
}

// publish stores a count as its subject's next version, unless nothing else in it has changed. Version, and stamp if it
// has a time, point to the count's own fields. It gives bus.ErrConflict once the orchard has another owner.
func (p *publisher) publish(ctx context.Context, subject string, count any, version *uint64, stamp *time.Time) error {
	latest, err := p.load(ctx, subject)
	if err != nil {
		return err
	}
	*version, *stamp = latest.version, latest.stamp
	if data, err := json.Marshal(count); err != nil || bytes.Equal(data, latest.data) {
		return err
	}
	*version, *stamp = *version+1, time.Now().UTC().Truncate(time.Millisecond)
	data, err := json.Marshal(count)
	if err != nil {
		return err
	}
	// The revision was known before this check, so whatever a new owner writes makes the write below fail.
	if err := p.fence.Check(ctx); err != nil {
		return err
	}
	revision, err := store.Save(ctx, p.bus, subject, json.RawMessage(data), latest.revision)
	if err == nil {
		*latest = published{data: data, version: *version, stamp: *stamp, revision: revision}
	}
	return err
}

func (p *publisher) load(ctx context.Context, subject string) (*published, error) {
	if latest := p.latest[subject]; latest != nil {
		return latest, nil
	}
	data, revision, err := store.Load[json.RawMessage](ctx, p.bus, subject)
	if err != nil {
		return nil, err
	}
	latest := &published{revision: revision}
	if data != nil {
		var stored struct {
			Version uint64
			Time    time.Time
		}
		if err := json.Unmarshal(*data, &stored); err != nil {
			return nil, err
		}
		latest.data, latest.version, latest.stamp = *data, stored.Version, stored.Time
	}
	p.latest[subject] = latest
	return latest, nil
}
