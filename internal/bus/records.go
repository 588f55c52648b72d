package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/nats-io/nats.go"
)

// Load reads the latest JSON value under a subject, and its revision. Without one it gives nil and 0.
func Load[T any](ctx context.Context, b *Bus, subject string) (*T, uint64, error) {
	message, err := b.last(ctx, subject)
	if err != nil {
		return nil, 0, Ignore(err, ErrNotFound)
	}
	value, err := Decode[T](message)
	return value, message.Sequence, err
}

// Decode reads a message's JSON value.
func Decode[T any](message *Message) (*T, error) {
	value := new(T)
	if err := json.Unmarshal(message.Data, value); err != nil {
		return nil, fmt.Errorf("read %s: %w", message.Subject, err)
	}
	return value, nil
}

// Save stores a JSON value if its subject still stands at a revision, and gives the new one; otherwise ErrConflict.
// Revision 0 creates.
func (b *Bus) Save(ctx context.Context, subject string, value any, revision uint64) (uint64, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return 0, err
	}
	return b.swap(ctx, &nats.Msg{Subject: subject, Data: data, Header: nats.Header{}}, revision)
}

// Update changes the JSON value under a subject, starting from the zero value if there is none, and gives the result
// and its revision. Change runs again whenever another process writes in between.
func Update[T any](ctx context.Context, b *Bus, subject string, change func(*T) error) (*T, uint64, error) {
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
		if revision, err = b.Save(ctx, subject, value, revision); !errors.Is(err, ErrConflict) {
			return value, revision, err
		}
	}
}

// List reads every JSON value under a filter.
func List[T any](ctx context.Context, b *Bus, filter string) ([]*T, error) {
	var values []*T
	places := map[string]int{}
	err := b.Cursor(filter).readTo(ctx, math.MaxUint64, func(message *Message) error {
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
