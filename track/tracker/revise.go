package tracker

import (
	"slices"

	"bushel/schemas"
	"bushel/track/associate"
	"bushel/track/odometry"
)

// mostUnpassed bounds the fruit that waits for the next pass. Older fruit keeps its verdict.
const mostUnpassed = 2000

// ungrounded is a fruit that left the view while no ground was known.
type ungrounded struct {
	ID       uint32
	Landmark odometry.Landmark
}

// store decides on a track that has ended, puts its fruit on the map, and notes what could still change the verdict.
func (t *mapTracker) store(track *associate.Track, tally *schemas.Tally) {
	f := &track.Fruit
	t.Judge.Leave(f, t.Extent, tally)
	if !f.Plausible() && len(f.Keyframes) == 0 {
		return
	}
	f.Settled = true
	t.landmarks.Put(*f)
	if !f.Passed {
		t.Unpassed = append(t.Unpassed[max(0, len(t.Unpassed)+1-mostUnpassed):], f.ID)
	}
	if (f.Counted || f.Behind) && f.Height.Deviation == 0 {
		track.Landmark.Observations = nil
		t.Ungrounded = append(t.Ungrounded, ungrounded{f.ID, track.Landmark})
	}
}

// revise decides again on that fruit, once a pass has begun or the ground is found.
func (t *mapTracker) revise(tally *schemas.Tally) {
	decide := func(id uint32, place odometry.Place) {
		// Fruit that is back in view is judged with its track.
		if f := *t.landmarks.Find(id); !slices.ContainsFunc(t.Tracks, func(track *associate.Track) bool { return track.Fruit.ID == f.ID }) {
			f.AddHeight(place)
			t.Judge.Decide(&f, tally)
			t.landmarks.Put(f)
		}
	}
	if t.Judge.Passing() {
		for _, id := range t.Unpassed {
			decide(id, odometry.Place{})
		}
		t.Unpassed = nil
	}
	t.Ungrounded = slices.DeleteFunc(t.Ungrounded, func(u ungrounded) bool { return !t.Odometry.Holds(&u.Landmark) })
	if t.Odometry.Grounded() {
		for _, u := range t.Ungrounded {
			decide(u.ID, t.Odometry.Place(&u.Landmark))
		}
		t.Ungrounded = nil
	}
}
