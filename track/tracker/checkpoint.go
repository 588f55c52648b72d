package tracker

import (
	"bytes"
	"compress/flate"
	"encoding/gob"
	"errors"
	"fmt"

	"bushel/schemas"
	"bushel/track/deepsort"
	"bushel/track/landmarks"
)

// checkpointVersion changes whenever a stored field is renamed or changes its meaning.
const checkpointVersion = 4

// checkpoint is what is in view, whole, and the part of the map that the checkpoints before it lack.
type checkpoint struct {
	Version  int
	Progress progress
	Baseline deepsort.Tracker
	Own      mapTracker
	Map      landmarks.Delta
}

// Snapshot returns the tracker's whole state.
func (t *Tracker) Snapshot() []byte { return t.encode(t.own.landmarks.Snapshot()) }

// Delta returns what has changed since the last Snapshot or Delta. Its size does not grow with the flight.
func (t *Tracker) Delta() []byte { return t.encode(t.own.landmarks.Delta()) }

func (t *Tracker) encode(mapped landmarks.Delta) []byte {
	c := checkpoint{checkpointVersion, t.progress, t.baseline, t.own, mapped}
	var stored bytes.Buffer
	packer, _ := flate.NewWriter(&stored, flate.BestSpeed) // fails only for another level
	if err := errors.Join(gob.NewEncoder(packer).Encode(c), packer.Close()); err != nil {
		panic(err) // only a type that gob cannot encode fails here
	}
	return stored.Bytes()
}

// Restore returns the tracker as it was at the last of some parts: a snapshot, and the deltas after it.
func Restore(settings *schemas.Settings, parts ...[]byte) (*Tracker, error) {
	t := New(settings)
	for i, stored := range parts {
		if err := t.apply(stored); err != nil {
			return nil, fmt.Errorf("restore part %d of the checkpoint: %w", i+1, err)
		}
	}
	return t, nil
}

func (t *Tracker) apply(stored []byte) error {
	var c checkpoint
	if err := gob.NewDecoder(flate.NewReader(bytes.NewReader(stored))).Decode(&c); err != nil {
		return err
	}
	if c.Version != checkpointVersion {
		return fmt.Errorf("its format is %d, and this bushel reads %d", c.Version, checkpointVersion)
	}
	c.Own.landmarks = t.own.landmarks
	t.progress, t.baseline, t.own = c.Progress, c.Baseline, c.Own
	return t.own.landmarks.Apply(c.Map)
}
