package track

import "slices"

const (
	// A pass is passTravel picture widths of flight past fruit, without turning. It outlasts a turn or a gap of
	// passSlack. A shorter one would take the approach to the first row for a pass.
	passTravel, passSlack = 1, 0.3
	// mostPending bounds the fruit that waits for the next pass. Older fruit keeps its verdict.
	mostPending = 2000
)

// survey tells the passes along rows from the take-off and the turns between them. Those show rows from afar, and their
// fruit would be counted again from near by. Unlike a row, a survey lasts through cuts.
type survey struct {
	// Distance is the row's on the latest pass, or 0 before the first.
	Distance float32
	// Travel is how much of a pass the camera has behind it.
	Travel float64
	// Pending is the fruit that has left the view since that pass, for the next one to judge again.
	Pending []uint32
}

func (s *survey) passing() bool { return s.Travel >= passTravel }

// follow takes a step of the camera, before the tracks are weighed.
func (s *survey) follow(moved *camera, turning bool, nearest *row, seen []*spot, tracks []*track) {
	if nearest.Size == 0 || turning {
		s.Travel = max(s.Travel-moved.travel(), 0)
	} else if s.Travel = min(s.Travel+moved.travel(), passTravel+passSlack); s.passing() {
		s.Distance = float32(nearest.Distance)
	}
	for i, t := range tracks {
		t.Record.Passed = t.Record.Passed || seen[i] != nil && s.passing()
	}
}

// depth returns a fruit's. One that no pass saw is compared with the row of the latest pass too.
func (s *survey) depth(f *fruit) depth {
	d := f.Depth
	if !f.Passed && s.Distance > 0 && s.Distance < d.Row {
		d.Row, d.Deviation = s.Distance, 0 // its whole row was further, so leaves are not what made it look far
	}
	return d
}

func (s *survey) await(f *fruit) {
	if !f.Passed {
		s.Pending = append(s.Pending[max(0, len(s.Pending)+1-mostPending):], f.ID)
	}
}

// reconsider judges the pending fruit against a pass that has begun.
func (t *tracker) reconsider(out *report) {
	if !t.Survey.passing() {
		return
	}
	for _, id := range t.Survey.Pending {
		t.revise(id, out, func(*fruit) {})
	}
	t.Survey.Pending = nil
}

// revise changes a fruit on the map, and judges it again. Fruit that is back in view is judged with its track.
func (t *tracker) revise(id uint32, out *report, change func(*fruit)) {
	if f := *t.atlas.find(id); !slices.ContainsFunc(t.Tracks, func(track *track) bool { return track.Record.ID == f.ID }) {
		change(&f)
		t.judge(&f, out)
		t.atlas.put(f)
	}
}
