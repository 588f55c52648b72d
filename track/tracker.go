package track

import (
	"slices"

	"bushel/internal/assign"
	"bushel/schemas"
	"bushel/track/odometry"
)

const (
	// bornScore, in thresholds, is the faintest spot that starts a track.
	bornScore = 0.4
	// clearScore, in thresholds, is a spot or a fruit that is very likely true.
	clearScore = 1.4
	// swayPerSecond is the variance that wind adds to a fruit's place, in squared diameters.
	swayPerSecond = 0.02
	// driftOutside is the deviation that a picture width of travel adds outside the picture. The camera's errors
	// there repeat from frame to frame, and would otherwise seem to cancel.
	driftOutside = 0.06
	// A track leaves for the map once it is this far outside the picture, or its place this doubtful, in picture widths.
	farOutside, lostTrack = 0.35, 0.3
	// farAround is about 25 degrees of a circle. A fruit that stays hidden for longer has gone behind its tree, and its
	// track would only take the spots of others.
	farAround = 0.3
)

// tracker is the default linker.
type tracker struct {
	scene
	atlas *atlas
}

// scene is the part of a tracker's state that does not grow with the flight.
type scene struct {
	Tracks           []*track
	LastID           uint32
	Count, Windfalls uint32

	// Of the last frame. Looks counts the frames so far.
	Looks  uint32
	TimeMS int64
	Width  uint32
	Corner point

	// Speed is the picture's motion in a second, and Circling the parallax beyond it, as measured SpeedAge seconds ago.
	Speed    similarity
	Circling point
	SpeedAge float64
	HasSpeed bool

	Trail      trail
	Row        row
	Odometry   odometry.Window
	Ungrounded []ungrounded
	Coverage   coverage
	Survey     survey
	Reckoning  reckoning
	// Unmapped is the travel since the last view was put on the map.
	Unmapped float64
	// Unplaced is the travel since odometry last had a frame.
	Unplaced float64
}

func (t *tracker) step(frame *schemas.Frame, out *report) {
	now := newSight(frame)
	seconds := max(float64(frame.TimeMs-t.TimeMS), 1) / 1000

	// The anchors give a first camera, and everything matched under it gives the final one, unless they were plenty.
	expected, pairs, measured := t.locate(now, seconds)
	if frame.Still && !measured && len(pairs) == 0 {
		t.startAfresh(out)
	}
	moved := expected.refine(pairs)
	predicted := t.predict(&moved, seconds)
	matches := match(t.Tracks, predicted, now)
	if len(pairs) < mostAnchors/2 {
		pairs = nil
		for _, m := range matches {
			if p := &now.spots[m.Col]; p.score >= bornScore {
				pairs = append(pairs, t.Tracks[m.Row].pairWith(p))
			}
		}
		moved = expected.refine(pairs)
		predicted = t.predict(&moved, seconds)
		matches = match(t.Tracks, predicted, now)
	}

	measured = t.Looks > 0 && (len(pairs) > 0 || measured)
	// Circling changes how fruit looks sooner than other travel does.
	t.mapView(moved.travel()+moved.circling().Length(), len(pairs) > 0)
	t.advance(now, &moved, seconds, measured)
	for i, track := range t.Tracks {
		track.Size *= moved.growth(track.Filter)
		track.Filter = predicted[i]
		track.Circled += moved.circling().Length()
		track.Awaited = track.Awaited || outside(track.Filter.At, t.Corner) > 0
	}
	t.Reckoning.advance(&moved)
	if !measured || moved.covariance[shiftX][shiftX] >= square(lostDeviation) {
		t.cut()
	}
	seen := t.update(now, t.verify(now, matches, moved.travel()))
	places := t.place(now, seen)
	t.followRow(&moved, seen, places)
	t.Survey.follow(&moved, t.Odometry.Turning(), &t.Row, seen, t.Tracks)
	t.weigh(now, seen, places, &moved, seconds, out)

	t.recall()
	t.merge(now, out)
	t.retire(out)
	t.reconsider(out)
	t.ground(out)
	shift := moved.plane().Shift
	out.tally.Path = append(out.tally.Path, &schemas.Pose{
		TimeMs: frame.TimeMs, Right: float32(-real(shift)), Down: float32(-imag(shift)), Measured: measured, FruitSize: float32(t.Row.Size),
		PictureHeight: float32(2 * now.corner.Y), Still: frame.Still,
	})
}

func (s *scene) predict(moved *camera, seconds float64) []filter {
	predicted := make([]filter, len(s.Tracks))
	for i, t := range s.Tracks {
		noise := swayPerSecond * min(seconds, 2) * square(t.Size)
		if outside(t.Filter.At, s.Corner) > 0 {
			noise += square(driftOutside) * moved.travel()
		}
		predicted[i] = moved.carry(t.Filter, noise, s.Odometry.Focal)
	}
	return predicted
}

func (s *scene) advance(now *sight, moved *camera, seconds float64, measured bool) {
	s.Looks++
	s.TimeMS, s.Width, s.Corner = now.frame.TimeMs, now.frame.Width, now.corner
	s.SpeedAge += seconds
	if measured {
		s.Speed, s.SpeedAge, s.HasSpeed = moved.plane().times(1/seconds), 0, true
		s.Circling = moved.circling().Times(1 / seconds)
	}
}

// update corrects the matched tracks and starts new ones. It returns each track's spot, or nil.
func (s *scene) update(now *sight, matches []assign.Edge) []*spot {
	seen, taken := make([]*spot, len(s.Tracks)), make([]bool, len(now.spots))
	for _, m := range matches {
		t, p := s.Tracks[m.Row], &now.spots[m.Col]
		t.correct(p)
		seen[m.Row], taken[m.Col] = p, true
	}
	near := gridOf(s.Tracks)
	for i := range now.spots {
		if p := &now.spots[i]; !taken[i] && p.score >= bornScore {
			s.LastID++
			s.Tracks, seen = append(s.Tracks, newTrack(s.LastID, p, s.Tracks, near)), append(seen, p)
		}
	}
	for i, p := range seen {
		if p != nil {
			s.Tracks[i].see(p)
		}
	}
	return seen
}

// retire moves the tracks that have left to the map, and forgets those that were never fruit.
func (t *tracker) retire(out *report) {
	t.Tracks = slices.DeleteFunc(t.Tracks, func(track *track) bool {
		r := &track.Record
		if faded := !r.worthKeeping() && t.Looks > r.LastLook+2 && len(r.Views) == 0; !faded && !track.gone(t.Corner) {
			return false
		}
		t.store(track, out)
		return true
	})
}

func (t *tracker) store(track *track, out *report) {
	t.leave(track, out)
	if r := &track.Record; r.worthKeeping() || len(r.Views) > 0 {
		r.Settled = true
		t.atlas.put(*r)
		t.Survey.await(r)
		t.awaitGround(track)
	}
}

// startAfresh comes before a still that is not known to overlap the last. Only the map and the totals outlast it.
func (t *tracker) startAfresh(out *report) {
	t.mapView(0, false)
	for _, track := range t.Tracks {
		t.store(track, out)
	}
	t.scene = scene{LastID: t.LastID, Count: t.Count, Windfalls: t.Windfalls, Looks: t.Looks, Coverage: t.Coverage}
}

func (t *tracker) settle(out *report) uint32 {
	for _, track := range t.Tracks {
		if out.tally.Last {
			t.leave(track, out)
		} else {
			t.judge(&track.Record, out)
		}
	}
	out.tally.Windfalls, out.tally.Warnings = t.Windfalls, t.Coverage.warnings()
	return t.Count
}
