package tracker

import (
	"cmp"
	"slices"

	"bushel/schemas"
)

// Counted collects a flight's output, to give the observations of the fruit that counts in the end, and of the windfalls.
type Counted struct {
	observations []*schemas.Observation
	into         map[uint32]uint32
	latest       map[uint32]*schemas.Fruit
}

// Add takes the output of the next segment.
func (c *Counted) Add(tracks *schemas.Tracks, tally *schemas.Tally) {
	if c.into == nil {
		c.into, c.latest = map[uint32]uint32{}, map[uint32]*schemas.Fruit{}
	}
	c.observations = append(c.observations, tracks.GetObservations()...)
	for _, m := range tracks.GetMerges() {
		c.into[m.From] = m.Into
	}
	for _, f := range tally.GetChanged() {
		c.latest[f.Id] = f
	}
}

// Observations returns the counted fruit's observations by frame and identity. Merges are applied, and identities are
// numbered from 1 in the order they appear.
func (c *Counted) Observations() []*schemas.Observation { return c.of((*schemas.Fruit).GetCounted) }

// Windfalls is Observations for the fruit on the ground, which is numbered apart.
func (c *Counted) Windfalls() []*schemas.Observation { return c.of((*schemas.Fruit).GetWindfall) }

func (c *Counted) of(wanted func(*schemas.Fruit) bool) []*schemas.Observation {
	numbers := map[uint32]uint32{}
	var kept []*schemas.Observation
	for _, o := range c.observations {
		id := o.Fruit
		for c.into[id] != 0 {
			id = c.into[id]
		}
		if !wanted(c.latest[id]) {
			continue
		}
		if numbers[id] == 0 {
			numbers[id] = uint32(len(numbers) + 1)
		}
		kept = append(kept, &schemas.Observation{Frame: o.Frame, TimeMs: o.TimeMs, Fruit: numbers[id], Box: o.Box, Score: o.Score})
	}
	slices.SortStableFunc(kept, func(a, b *schemas.Observation) int {
		return cmp.Or(cmp.Compare(a.Frame, b.Frame), cmp.Compare(a.Fruit, b.Fruit), cmp.Compare(b.Score, a.Score))
	})
	// Two identities that were merged may have shared a frame, one of them on a leaf.
	return slices.CompactFunc(kept, func(a, b *schemas.Observation) bool { return a.Frame == b.Frame && a.Fruit == b.Fruit })
}
