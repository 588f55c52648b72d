package track

import (
	"cmp"

	"bushel/track/odometry"
)

const (
	// keptScore, in thresholds, is the mean from which a track is remembered, since another pass may tip it.
	keptScore = 0.2
	// A look weighs as much as the viewpoint is new: its travel in picture widths, plus hoverWeight a second, up to
	// heaviestLook. Hovering and high frame rates then add next to nothing.
	hoverWeight, heaviestLook = 0.01, 0.25
	// longestAbsence is the most weight that misses in a row can have. Beyond it the fruit is hidden, not false.
	longestAbsence = 1
)

// weigh adds this frame to the evidence of every fruit in view, seen or not.
func (s *scene) weigh(now *sight, seen []*spot, places []odometry.Place, moved *camera, seconds float64, out *report) {
	weight := float32(min(moved.travel()+hoverWeight*seconds, heaviestLook))
	if len(s.Trail) == 0 {
		weight = 1.0 / viewsInPass // the first look is all new
	}
	s.Trail.add(moved.plane(), weight)
	calibration := calibrationOf(now.frame)
	for i, t := range s.Tracks {
		r, e, p := &t.Record, &t.Record.Evidence, seen[i]
		switch {
		case p != nil:
			if r.Observations == 0 {
				r.FirstLook, e.Looks = s.Looks, s.Trail.missed(p, s.Corner)
			}
			// A fruit that parallax puts deep in the canopy is larger than it looks.
			depth := s.Row.depthOf(places[i])
			size := t.Size * max(depth, 1)
			typical := cmp.Or(s.Row.Size, size)
			*e = e.plus(&evidence{
				Looks: weight, Hits: weight, Scores: weight * float32(p.score), Conditions: weight * conditions(calibration, now.frame, typical),
				Sizes: weight * float32(size/typical),
			}, false)
			s.sight(t, p, depth)
			out.sight(now.frame, r.ID, now.steadied(t, p))
		case s.inView(t) && r.Absence < longestAbsence:
			e.Looks, r.Absence = e.Looks+weight, r.Absence+weight
		default:
			continue
		}
		r.Likely = e.likely(calibration, r.Observations, now.frame.Still)
	}
}

// sight records when and where a fruit was seen.
func (s *scene) sight(t *track, p *spot, depth float64) {
	r := &t.Record
	r.Observations, r.Seen, r.LastLook = r.Observations+1, r.Seen<<(s.Looks-r.LastLook)|uint64(one(!t.Unsure)), s.Looks
	r.Whole, r.Absence = r.Whole+one(!p.clipped), 0
	at := place{s.TimeMS, float32(p.at.X), float32(p.at.Y), float32(t.Size), float32(depth), t.Size < nearShare*s.Row.Size}
	if !at.Afar {
		t.Visit.add(visit{at, 1})
	}
	r.moveTo(at)
}

func (s *scene) inView(t *track) bool {
	return t.placed() && outside(t.Filter.At, s.Corner) < -t.Size/2
}
