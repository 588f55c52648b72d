package track

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"slices"

	"bushel/schemas"
)

// checkpointVersion changes whenever a stored field is renamed or changes its meaning.
const checkpointVersion = 3

// checkpoint is what is in view, whole, and the part of the atlas that the checkpoints before it lack.
type checkpoint struct {
	Version   int
	Progress  progress
	Baseline  *deepSort
	Scene     scene
	Fruit     []fruit
	FirstView int
	Views     []view
}

// MarshalBinary packs the landmarks, which are most of a snapshot, a third tighter than gob would.
func (v view) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, []landmark(v))
}

func (v *view) UnmarshalBinary(packed []byte) error {
	*v = make(view, len(packed)/binary.Size(landmark{}))
	_, err := binary.Decode(packed, binary.LittleEndian, []landmark(*v))
	return err
}

// Snapshot returns the flight's whole state.
func (f *Flight) Snapshot() []byte {
	if f.tracker != nil {
		f.tracker.atlas.markAllUnsaved()
	}
	return f.Delta()
}

// Delta returns what has changed since the last Snapshot or Delta. Its size does not grow with the flight.
func (f *Flight) Delta() []byte {
	c := checkpoint{Version: checkpointVersion, Progress: f.progress, Baseline: f.baseline}
	if t := f.tracker; t != nil {
		c.Scene, c.FirstView, c.Views = t.scene, t.atlas.savedViews, t.atlas.views[t.atlas.savedViews:]
		for _, id := range slices.Sorted(maps.Keys(t.atlas.unsaved)) {
			c.Fruit = append(c.Fruit, *t.atlas.fruit[id])
		}
		t.atlas.markSaved()
	}
	var stored bytes.Buffer
	packer, _ := flate.NewWriter(&stored, flate.BestSpeed) // fails only for another level
	if err := errors.Join(gob.NewEncoder(packer).Encode(c), packer.Close()); err != nil {
		panic(err) // only a type that gob cannot encode fails here
	}
	return stored.Bytes()
}

// Restore returns the flight as it was at the last of a snapshot's deltas.
func Restore(settings *schemas.Settings, snapshot []byte, deltas ...[]byte) (*Flight, error) {
	f := New(settings)
	for i, stored := range append([][]byte{snapshot}, deltas...) {
		if err := f.apply(stored); err != nil {
			return nil, fmt.Errorf("restore part %d of the checkpoint: %w", i+1, err)
		}
	}
	return f, nil
}

func (f *Flight) apply(stored []byte) error {
	var c checkpoint
	if err := gob.NewDecoder(flate.NewReader(bytes.NewReader(stored))).Decode(&c); err != nil {
		return err
	}
	if c.Version != checkpointVersion {
		return fmt.Errorf("its format is %d, and this bushel reads %d", c.Version, checkpointVersion)
	}
	f.progress = c.Progress
	t := f.tracker
	if t == nil {
		if c.Baseline != nil {
			f.baseline = c.Baseline
		}
		return nil
	}
	if c.FirstView != len(t.atlas.views) {
		return fmt.Errorf("it follows view %d of the map, but the parts before it end at view %d", c.FirstView, len(t.atlas.views))
	}
	t.scene = c.Scene
	for _, v := range c.Views {
		t.atlas.add(v)
	}
	for _, record := range c.Fruit {
		t.atlas.put(record)
	}
	t.atlas.markSaved()
	return nil
}
