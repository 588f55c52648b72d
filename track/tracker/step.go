package tracker

import (
	"slices"

	"bushel/schemas"
	"bushel/track/associate"
	"bushel/track/frame"
	"bushel/track/landmarks"
	"bushel/track/odometry"
	"bushel/track/verdict"
)

// mapTracker is bushel's own method. Only its map grows with the flight, so checkpoints hold the rest whole.
type mapTracker struct {
	landmarks *landmarks.Map
	associate.Scene
	Judge    verdict.Judge
	Odometry odometry.Window
	// Unplaced is the travel since odometry's last keyframe.
	Unplaced float64
	// These have left the view before a pass, or the ground, could judge them.
	Unpassed   []uint32
	Ungrounded []ungrounded
}

func (t *mapTracker) step(now *frame.Frame, tracks *schemas.Tracks, tally *schemas.Tally) {
	seconds := max(float64(now.Source.TimeMs-t.TimeMS), 1) / 1000
	expected, inliers, measured := t.Expect(now, &t.Odometry, seconds)
	if now.Source.Still && !measured && len(inliers) == 0 {
		t.startAfresh(tally)
	}
	moved, followed := t.Match(now, &expected, inliers, seconds, t.Odometry.Focal)
	measured = t.Judge.Frames > 0 && (followed || measured)

	// Circling changes a fruit's appearance sooner than other travel does.
	t.landmarks.Extend(t.Tracks, moved.Travel()+moved.Circling().Length(), followed)
	t.landmarks.Advance(&moved)
	t.Advance(now, &moved, seconds, measured)
	if !measured || moved.Lost() {
		t.cut()
	}

	candidates := t.update(now, moved.Travel())
	row := t.Judge.Weigh(now, candidates, &moved, &t.Odometry, seconds)
	for _, track := range t.Tracks {
		track.Filter.InverseDepth -= row // so it stays relative to the nearest row
		if track.Detection() != nil {
			tracks.Observations = append(tracks.Observations, track.Observation(now))
		}
	}

	stride := t.measure(now)
	t.Judge.Stride(stride)

	t.landmarks.Relocalise(&t.Scene, t.Odometry.Focal)
	t.Merge(now, &t.Odometry, func(older, younger *verdict.Fruit) {
		t.Judge.Decide(younger, tally)
		t.landmarks.Redirect(younger.ID, older)
		tracks.Merges = append(tracks.Merges, &schemas.Merge{From: younger.ID, Into: older.ID})
	})
	t.retire(tally)
	t.revise(tally)
	shift := moved.Plane().Shift
	tally.Path = append(tally.Path, &schemas.Pose{
		TimeMs: t.TimeMS, Right: float32(-real(shift)), Down: float32(-imag(shift)), Measured: measured, FruitSize: float32(t.Judge.Row.Size),
		PictureHeight: float32(2 * now.Extent.Y), Still: now.Source.Still, Stride: stride, Turn: t.turn(),
		Pixels: uint32(float32(now.Source.Width) * min(now.Source.Scale, 1)), Horizon: t.horizon(),
	})
}

// retire moves the tracks that have ended to the map, and forgets those that were never fruit.
func (t *mapTracker) retire(tally *schemas.Tally) {
	t.Tracks = slices.DeleteFunc(t.Tracks, func(track *associate.Track) bool {
		f := &track.Fruit
		if faded := !f.Plausible() && t.Judge.Frames > f.LastFrame+2 && len(f.Keyframes) == 0; !faded && !track.Ended(t.Extent) {
			return false
		}
		t.store(track, tally)
		return true
	})
}

// cut forgets where the camera was, since it may now be anywhere.
func (t *mapTracker) cut() {
	t.landmarks.Cut()
	t.Judge.Cut()
	t.Odometry.Cut(t.odometryFruit())
	t.Ungrounded = nil
}

// startAfresh comes before a still that is not known to overlap the last. Only the map and the totals outlast it.
func (t *mapTracker) startAfresh(tally *schemas.Tally) {
	t.landmarks.Leave(t.Tracks)
	for _, track := range t.Tracks {
		t.store(track, tally)
	}
	*t = mapTracker{landmarks: t.landmarks, Scene: associate.Scene{LastID: t.LastID}, Judge: verdict.Judge{Totals: t.Judge.Totals}}
}

// settle decides on the fruit in view at a segment's end.
func (t *mapTracker) settle(tally *schemas.Tally) {
	for _, track := range t.Tracks {
		if tally.Last {
			t.Judge.Leave(&track.Fruit, t.Extent, tally)
		} else {
			t.Judge.Decide(&track.Fruit, tally)
		}
	}
	tally.Count, tally.Windfalls, tally.Warnings = t.Judge.Count, t.Judge.Windfalls, t.Judge.Warnings()
}
