package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"bushel/internal/bus"

	"github.com/nats-io/nats.go"
)

// Load reads the latest JSON value under a subject, and its revision. Without one it gives nil and 0.
func Load[T any](ctx context.Context, b *bus.Bus, subject string) (*T, uint64, error) {
	message, err := b.Last(ctx, subject)
	if err != nil {
		return nil, 0, bus.Ignore(err, bus.ErrNotFound)
	}
	value, err := Decode[T](message)
	return value, message.Sequence, err
}

func Decode[T any](message *bus.Message) (*T, error) {
	value := new(T)
	if err := json.Unmarshal(message.Data, value); err != nil {
		return nil, fmt.Errorf("read %s: %w", message.Subject, err)
	}
	return value, nil
}

// Save stores a JSON value if its subject still stands at a revision, and gives the new one; otherwise ErrConflict.
// Revision 0 creates.
func Save(ctx context.Context, b *bus.Bus, subject string, value any, revision uint64) (uint64, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return 0, err
	}
	return b.Swap(ctx, &nats.Msg{Subject: subject, Data: data, Header: nats.Header{}}, revision)
}

// Update changes the JSON value under a subject, starting from the zero value if there is none, and gives the result
// and its revision. Change runs again whenever another process writes in between.
func Update[T any](ctx context.Context, b *bus.Bus, subject string, change func(*T) error) (*T, uint64, error) {
	for {
		value, revision, err := Load[T](ctx, b, subject)
		if err != nil {
			return nil, 0, err
		}
		if value == nil {
			value = new(T)
		}
		if err := change(value); err != nil {
			return nil, 0, err
		}
		if revision, err = Save(ctx, b, subject, value, revision); !errors.Is(err, bus.ErrConflict) {
			return value, revision, err
		}
	}
}

// List reads every JSON value under a filter.
func List[T any](ctx context.Context, b *bus.Bus, filter string) ([]*T, error) {
	var values []*T
	places := map[string]int{}
	err := b.Cursor(filter).ReadAll(ctx, func(message *bus.Message) error {
		value, err := Decode[T](message)
		if place, again := places[message.Subject]; again {
			values[place] = value
		} else {
			places[message.Subject], values = len(values), append(values, value)
		}
		return err
	})
	return values, err
}

// Await gives the JSON value under a subject once there is one that is ready.
func Await[T any](ctx context.Context, b *bus.Bus, subject string, ready func(*T) bool) (value *T, err error) {
	err = b.Until(ctx, []string{subject}, func() (bool, error) {
		value, _, err = Load[T](ctx, b, subject)
		return value != nil && ready(value), err
	})
	return value, err
}
