package track

import "slices"

const (
	// A pass is passTravel picture widths of flight past fruit, without turning. It outlasts a turn or a gap of
	// passSlack. A shorter one would take the approach to the first row for a pass.
	passTravel, passSlack = 1, 0.3
	// glimpsedShare is the size of a row, against the row of a pass, below which it was only glimpsed on the way.
	glimpsedShare = 0.65
	// mostPending bounds the fruit that waits for the next pass. Older fruit keeps its verdict.
	mostPending = 2000
)

// survey tells the passes along rows from the take-off and the turns between them. Those show rows from afar, and their
// fruit would be counted again from near by. Unlike a row, a survey lasts through cuts.
type survey struct {
	// Size is the fruit's diameter on the latest pass, or 0 before the first.
	Size float64
	// Travel is how much of a pass the camera has behind it.
	Travel float64
	// Pending is the fruit that has left the view since that pass, for the next one to judge again.
	Pending []uint32
}

func (s *survey) passing() bool { return s.Travel >= passTravel }

// follow takes a step of the camera, before the tracks are weighed.
func (s *survey) follow(moved *camera, nearest *row, seen []*spot, tracks []*track) {
	if nearest.Size == 0 || moved.turning() {
		s.Travel = max(s.Travel-moved.travel(), 0)
	} else if s.Travel = min(s.Travel+moved.travel(), passTravel+passSlack); s.passing() {
		s.Size = nearest.Size
	}
	for i, t := range tracks {
		switch r := &t.Record; {
		case r.Sightings > 0 && r.Glimpse == 0, seen[i] == nil && !t.placed():
		case seen[i] == nil:
			// Hidden fruit that is followed to near by will be known there.
			r.Glimpse = max(r.Glimpse, float32(t.Size))
		case s.passing():
			r.Glimpse = 0
		default:
			r.Glimpse = max(r.Glimpse, float32(t.Size), float32(nearest.Size))
		}
	}
}

func (s *survey) glimpsed(f *fruit) bool {
	return f.Glimpse > 0 && float64(f.Glimpse) < glimpsedShare*s.Size
}

func (s *survey) await(f *fruit) {
	if f.Glimpse > 0 {
		s.Pending = append(s.Pending[max(0, len(s.Pending)+1-mostPending):], f.ID)
	}
}

// reconsider judges the pending fruit against a pass that has begun.
func (t *tracker) reconsider(out *report) {
	if !t.Survey.passing() {
		return
	}
	for _, id := range t.Survey.Pending {
		// Fruit that is back in view is judged with its track.
		if f := *t.atlas.find(id); !slices.ContainsFunc(t.Tracks, func(track *track) bool { return track.Record.ID == f.ID }) {
			t.judge(&f, out)
			t.atlas.put(f)
		}
	}
	t.Survey.Pending = nil
}
