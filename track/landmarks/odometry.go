package landmarks

import (
	"math/cmplx"
	"slices"

	"bushel/track/associate"
	"bushel/track/motion"
)

const (
	// odometryReach is the travel, in picture widths, over which the camera's own motion says where a keyframe is. A
	// little further, and it may have turned full circle.
	odometryReach = 3.5
	// odometrySlack is how far off that may be. Less would refuse keyframes that parallax has moved.
	odometrySlack = 0.5
	// circlingCost ends it within a quarter of a circle around a tree, which comes back to a keyframe with no shift to show.
	circlingCost = 3
)

// offset is the picture's motion since a keyframe, and the length of its path. It tells the latest keyframes from trees
// that merely look like them.
type offset struct {
	Keyframe uint32
	Since    motion.Similarity
	Travel   float64
}

// Advance follows the camera away from the latest keyframes.
func (m *Map) Advance(moved *motion.Model) {
	for i := range m.offsets {
		o := &m.offsets[i]
		o.Since, o.Travel = o.Since.Then(moved.Plane()), o.Travel+moved.Travel()+circlingCost*moved.Circling().Length()
	}
	m.offsets = slices.DeleteFunc(m.offsets, func(o offset) bool { return o.Travel > odometryReach })
}

// Cut forgets where they lie.
func (m *Map) Cut() { m.offsets = nil }

// Leave makes a keyframe of tracks that are all about to end, and starts the way to the next one afresh.
func (m *Map) Leave(tracks []*associate.Track) {
	m.Extend(tracks, 0, false)
	m.offsets, m.unmapped = nil, 0
}

// allows says that a keyframe could lie on the frame as an alignment has it.
func (m *Map) allows(keyframe uint32, a alignment) bool {
	return !slices.ContainsFunc(m.offsets, func(o offset) bool {
		return o.Keyframe == keyframe && cmplx.Abs(o.Since.Shift-a.rough.Shift) > odometrySlack
	})
}
