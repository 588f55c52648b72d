package landmarks

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"bushel/track/verdict"
)

// Delta is the part of a map that earlier deltas lack, for gob to encode.
type Delta struct {
	Offsets       []offset
	Unmapped      float64
	Fruit         []verdict.Fruit
	FirstKeyframe int
	Keyframes     []keyframe
}

// MarshalBinary packs the landmarks, which are most of a snapshot, a third tighter than gob would.
func (k keyframe) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, []landmark(k))
}

func (k *keyframe) UnmarshalBinary(packed []byte) error {
	*k = make(keyframe, len(packed)/binary.Size(landmark{}))
	_, err := binary.Decode(packed, binary.LittleEndian, []landmark(*k))
	return err
}

// Snapshot returns the whole map, as the delta from an empty one.
func (m *Map) Snapshot() Delta { return m.save(slices.Sorted(maps.Keys(m.fruit)), 0) }

// Delta returns what has changed since the last Snapshot, Delta or Apply.
func (m *Map) Delta() Delta { return m.save(slices.Sorted(maps.Keys(m.unsaved)), m.savedKeyframes) }

func (m *Map) save(fruit []uint32, firstKeyframe int) Delta {
	d := Delta{Offsets: m.offsets, Unmapped: m.unmapped, FirstKeyframe: firstKeyframe, Keyframes: m.keyframes[firstKeyframe:]}
	for _, id := range fruit {
		d.Fruit = append(d.Fruit, *m.fruit[id])
	}
	m.unsaved, m.savedKeyframes = map[uint32]bool{}, len(m.keyframes)
	return d
}

// Apply adds the next delta.
func (m *Map) Apply(d Delta) error {
	if d.FirstKeyframe != len(m.keyframes) {
		return fmt.Errorf("it follows keyframe %d of the map, but the parts before it end at keyframe %d", d.FirstKeyframe, len(m.keyframes))
	}
	for _, k := range d.Keyframes {
		m.add(k)
	}
	for _, f := range d.Fruit {
		m.fruit[f.ID] = &f
	}
	m.offsets, m.unmapped, m.savedKeyframes = d.Offsets, d.Unmapped, len(m.keyframes)
	return nil
}
