package bus

import (
	"context"
	"errors"
	"math"
)

// Cursor reads the messages under a filter in the order that they were stored, each once.
type Cursor struct {
	bus      *Bus
	filter   string
	sequence uint64
	tip      uint64 // the stream's last sequence number when the last Read began
}

// Cursor starts before the first message under a filter.
func (b *Bus) Cursor(filter string) *Cursor { return &Cursor{bus: b, filter: filter} }

// Latest gives the sequence number of the last message under a filter, or 0 if there is none.
func (b *Bus) Latest(ctx context.Context, filter string) (uint64, error) {
	last, err := b.Last(ctx, filter)
	if err != nil {
		return 0, Ignore(err, ErrNotFound)
	}
	return last.Sequence, nil
}

// Skip moves past every message stored so far.
func (c *Cursor) Skip(ctx context.Context) (err error) {
	c.sequence, err = c.bus.Latest(ctx, c.filter)
	return err
}

// Read visits the messages that were stored since the last Read. It ends even while more keep coming.
func (c *Cursor) Read(ctx context.Context, visit func(*Message) error) error {
	tip, err := c.bus.tip(ctx, c.filter)
	if errors.Is(err, ErrNotFound) {
		return c.ReadAll(ctx, visit)
	} else if err != nil {
		return err
	}
	if err := c.readTo(ctx, tip.Sequence, visit); err != nil {
		return err
	}
	// Other subjects' messages are passed once two reads have searched them, since a deposed leader may answer one.
	c.sequence, c.tip = max(c.sequence, c.tip), tip.Sequence
	return nil
}

// ReadAll is Read, but goes on until no message is left.
func (c *Cursor) ReadAll(ctx context.Context, visit func(*Message) error) error {
	return c.readTo(ctx, math.MaxUint64, visit)
}

func (c *Cursor) readTo(ctx context.Context, end uint64, visit func(*Message) error) error {
	for c.sequence < end {
		message, err := c.bus.After(ctx, c.filter, c.sequence)
		if err != nil {
			return Ignore(err, ErrNotFound)
		}
		if err := visit(message); err != nil {
			return err
		}
		c.sequence = message.Sequence
	}
	return nil
}
