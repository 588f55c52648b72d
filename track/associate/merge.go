package associate

import (
	"slices"

	"bushel/internal/assign"
	"bushel/track/frame"
	"bushel/track/odometry"
	"bushel/track/verdict"
)

// mergeOdds is the log odds at which two identities become one. A merge is never undone, so it asks more than a match.
const mergeOdds = 4

// Merge joins identities that lie in one place, look alike, and were never seen together. That mends a fruit that
// came back from the map after it had been given a new identity, and a match that was missed.
func (s *Scene) Merge(now *frame.Frame, window *odometry.Window, merged func(older, younger *verdict.Fruit)) {
	near := s.grid()
	var edges []assign.Edge
	for i, absent := range s.Tracks {
		if absent.detection != nil || frame.Outside(absent.Filter.At, s.Extent) > absent.Size {
			continue
		}
		for j := range near.Near(absent.Filter.At, 4*absent.Filter.Covariance.Deviation()+absent.Size/2) {
			if present := s.Tracks[j]; present.detection != nil && present.Fruit.NeverSeenWith(&absent.Fruit) {
				offset := present.Filter.At.Minus(absent.Filter.At)
				covariance := present.Filter.Covariance.Plus(absent.Filter.Covariance).Plus(frame.BoxNoise(present.Size))
				if window.Place(&absent.Landmark).Coincides(window.Place(&present.Landmark), present.Size) {
					edges = append(edges, assign.Edge{Row: i, Col: j, Cost: -mergeOdds})
				} else if covariance.Mahalanobis(offset) < gateChi2 {
					edges = append(edges, assign.Edge{Row: i, Col: j, Cost: mergeOdds - odds(now, offset, covariance, absent.Size, present.Size, absent.Cosine(present.Embedding))})
				}
			}
		}
	}
	for _, e := range assign.Solve(edges) {
		present := &s.Tracks[e.Col].Fruit
		merged(present, present.Merge(&s.Tracks[e.Row].Fruit))
		s.Tracks[e.Row] = nil
	}
	s.Tracks = slices.DeleteFunc(s.Tracks, func(t *Track) bool { return t == nil })
}
