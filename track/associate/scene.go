// Package associate links each frame's detections to the tracks in view. As in DeepSort, it gates on position and
// appearance and assigns in a cascade (match.go), but it first estimates the camera's motion (camera.go, hough.go), which
// predicts every track (track.go). Tracks that turn out to be one fruit are merged (merge.go).
package associate

import (
	"bushel/internal/geometry"
	"bushel/track/frame"
	"bushel/track/motion"
)

// birthScore, in thresholds, is the faintest detection that starts a track.
const birthScore = 0.4

// Scene is the tracks in or near the picture. Each frame goes through Expect, Match, Advance, Update and Merge.
type Scene struct {
	Tracks []*Track
	LastID uint32

	// Of the last frame.
	TimeMS int64
	Width  uint32
	Extent frame.Extent

	// Speed is the picture's motion in a second, and Circling the parallax beyond it, as measured SpeedAge seconds ago.
	Speed    motion.Similarity
	Circling geometry.Point
	SpeedAge float64
	HasSpeed bool
}

// Advance moves the tracks to the places that Match predicted.
func (s *Scene) Advance(now *frame.Frame, moved *motion.Model, seconds float64, measured bool) {
	s.TimeMS, s.Width, s.Extent = now.Source.TimeMs, now.Source.Width, now.Extent
	s.SpeedAge += seconds
	if measured {
		s.Speed, s.SpeedAge, s.HasSpeed = moved.Plane().Times(1/seconds), 0, true
		s.Circling = moved.Circling().Times(1 / seconds)
	}
	for _, t := range s.Tracks {
		t.Size *= moved.Growth(t.Filter)
		t.Filter = t.predicted
		t.Circled += moved.Circling().Length()
		t.Awaited = t.Awaited || frame.Outside(t.Filter.At, s.Extent) > 0
	}
}

// Update corrects the matched tracks, and starts new ones on the detections left over.
func (s *Scene) Update(now *frame.Frame) {
	taken := make(map[*frame.Detection]bool, len(now.Detections))
	for _, t := range s.Tracks {
		if t.detection != nil {
			t.correct(t.detection)
			taken[t.detection] = true
		}
	}
	near := s.grid()
	for i := range now.Detections {
		if d := &now.Detections[i]; d.Score >= birthScore && !taken[d] {
			s.LastID++
			s.Tracks = append(s.Tracks, newTrack(s.LastID, d, s.Tracks, near))
		}
	}
	for _, t := range s.Tracks {
		if t.detection != nil {
			t.learn(t.detection)
		}
	}
}

func (s *Scene) grid() *geometry.Grid {
	near := geometry.NewGrid(0.06)
	for i, t := range s.Tracks {
		near.Add(t.Filter.At, i)
	}
	return near
}
