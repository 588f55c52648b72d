package tracker

import (
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"bushel/eval/sim"
	"bushel/schemas"
)

func TestARestoredTrackerGoesOnExactly(t *testing.T) {
	scenarios := []scenario{fly(t, sim.Layout{Seed: 3, Rows: 2, Trees: 4}, "wander"), wall{fruitPerWidth: 40}.film(1, 4, -20, 22, -6, 2)}
	for _, kind := range []schemas.Tracker{schemas.Tracker_TRACKER_MAP, schemas.Tracker_TRACKER_DEEPSORT} {
		for seed, s := range scenarios {
			settings, random := &schemas.Settings{Tracker: kind}, rand.New(rand.NewPCG(uint64(seed), 0))
			undisturbed, crashing := New(settings), New(settings)
			parts := [][]byte{crashing.Snapshot()}
			for _, d := range s.segments() {
				var err error
				if crashing, err = Restore(settings, parts...); err != nil {
					t.Fatal(err)
				}
				if crashing.Next() != d.Segment {
					t.Fatalf("%v: restored before segment %d, not %d", kind, crashing.Next(), d.Segment)
				}
				wantTracks, wantTally := undisturbed.Advance(d)
				if tracks, tally := crashing.Advance(d); !proto.Equal(tracks, wantTracks) || !proto.Equal(tally, wantTally) {
					t.Fatalf("%v: segment %d differs after a restore", kind, d.Segment)
				}
				if random.IntN(6) == 0 {
					parts = [][]byte{crashing.Snapshot()}
				} else {
					parts = append(parts, crashing.Delta())
				}
			}
		}
	}
}

func TestABrokenCheckpointIsRefused(t *testing.T) {
	tracker := New(nil)
	var parts [][]byte
	for _, d := range (wall{fruitPerWidth: 40}).film(1, 4).segments() {
		tracker.Advance(d)
		parts = append(parts, tracker.Delta())
	}
	if _, err := Restore(nil, parts[0], parts[3]); err == nil || !strings.Contains(err.Error(), "part 2") {
		t.Errorf("with a delta missing: %v", err)
	}
	if _, err := Restore(nil, parts[0][:len(parts[0])/2]); err == nil {
		t.Error("half a snapshot was accepted")
	}
}
