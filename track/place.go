package track

import (
	"slices"

	"bushel/internal/assign"
	"bushel/track/odometry"
)

// verify gives a frame to odometry, if one is due, and returns the matches that it does not refute.
func (s *scene) verify(now *sight, matches []assign.Edge, travel float64) []assign.Edge {
	s.Unplaced += travel
	if now.keyframe = s.Odometry.Due(len(now.corners), s.Unplaced); !now.keyframe {
		return matches
	}
	s.Unplaced = 0
	seen := make([]*spot, len(s.Tracks))
	for _, m := range matches {
		seen[m.Row] = &now.spots[m.Col]
	}
	frame := &odometry.Frame{Height: 2 * now.corner.Y, FocalMM: float64(now.frame.FocalMm), Corners: now.corners, Fruit: s.observations(seen)}
	for i := range s.Ungrounded {
		frame.Fruit = append(frame.Fruit, odometry.Fruit{Landmark: &s.Ungrounded[i].Landmark})
	}
	for _, i := range s.Odometry.Add(frame) {
		seen[i] = nil
	}
	return slices.DeleteFunc(matches, func(m assign.Edge) bool { return seen[m.Row] == nil })
}

// place returns each track's place in three dimensions. New tracks get theirs on the frames that odometry was given.
func (s *scene) place(now *sight, seen []*spot) []odometry.Place {
	if now.keyframe {
		s.Odometry.Start(s.observations(seen))
	}
	places := make([]odometry.Place, len(s.Tracks))
	for i, t := range s.Tracks {
		places[i] = s.Odometry.Place(&t.Landmark)
		// A hidden fruit's track is held to its place, so that it is known again from another side, whatever it looks like there.
		if p := places[i]; seen[i] == nil && now.keyframe && p.Sharp {
			t.Filter, t.Circled = t.Filter.update(p.InPicture, round(boxJitter*t.Size)), 0
		}
	}
	return places
}

func (s *scene) observations(seen []*spot) []odometry.Fruit {
	fruit := make([]odometry.Fruit, len(s.Tracks))
	for i, t := range s.Tracks {
		fruit[i].Landmark = &t.Landmark
		if p := seen[i]; p != nil {
			fruit[i] = odometry.Fruit{Landmark: &t.Landmark, At: p.at, Size: t.Size, Noise: p.noise.deviation() / 2, Sure: p.score >= 1 && !p.clipped}
		}
	}
	return fruit
}

// cut forgets where the camera was, since it may now be anywhere, and the trees at any distance.
func (s *scene) cut() {
	s.Reckoning, s.Trail, s.Row, s.Survey.Travel, s.Ungrounded = nil, nil, row{}, 0, nil
	s.Odometry.Cut(s.observations(make([]*spot, len(s.Tracks))))
}
