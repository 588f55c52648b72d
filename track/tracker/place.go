package tracker

import (
	"bushel/schemas"
	"bushel/track/caliper"
	"bushel/track/frame"
	"bushel/track/odometry"
	"bushel/track/verdict"
)

// update gives the tracks their detections, and returns them with their places in three dimensions. On its keyframes,
// odometry first refutes false matches, and then places the new tracks.
func (t *mapTracker) update(now *frame.Frame, travel float64) []verdict.Candidate {
	t.Unplaced += travel
	keyframe := t.Odometry.Due(len(now.Odometry.Corners), t.Unplaced)
	if keyframe {
		t.Unplaced, now.Odometry.Fruit = 0, t.odometryFruit()
		for i := range t.Ungrounded {
			now.Odometry.Fruit = append(now.Odometry.Fruit, odometry.Fruit{Landmark: &t.Ungrounded[i].Landmark})
		}
		for _, i := range t.Odometry.Add(&now.Odometry) {
			t.Tracks[i].Unmatch()
		}
	}
	t.Update(now)
	if keyframe {
		t.Odometry.Start(t.odometryFruit())
	}
	candidates := make([]verdict.Candidate, len(t.Tracks))
	for i, track := range t.Tracks {
		place := t.Odometry.Place(&track.Landmark)
		// A hidden fruit's track is held to its place, so that it is known again from another side, whatever it looks like there.
		if track.Detection() == nil && keyframe && place.Sharp {
			track.Filter, track.Circled = track.Filter.Update(place.InPicture, frame.BoxNoise(track.Size)), 0
		}
		candidates[i] = verdict.Candidate{
			Fruit: &track.Fruit, Filter: &track.Filter, Detection: track.Detection(), Place: place,
			Size: track.Size, Clipped: track.Clipped, Unsure: track.Unsure, Placed: track.Placed(),
		}
	}
	return candidates
}

func (t *mapTracker) odometryFruit() []odometry.Fruit {
	fruit := make([]odometry.Fruit, len(t.Tracks))
	for i, track := range t.Tracks {
		fruit[i].Landmark = &track.Landmark
		if d := track.Detection(); d != nil {
			fruit[i] = odometry.Fruit{Landmark: &track.Landmark, At: d.At, Size: track.Size, Noise: d.Noise.Deviation() / 2, Sure: d.Score >= 1 && !d.Clipped}
		}
	}
	return fruit
}

// measure brings the fruit's diameters up to date, and returns the camera's stride in them.
func (t *mapTracker) measure(now *frame.Frame) *schemas.Stride {
	fruit := make([]caliper.Fruit, len(t.Tracks))
	for i, track := range t.Tracks {
		if fruit[i].Crossing = &track.Crossing; !track.Unsure {
			fruit[i].Detection = track.Detection()
		}
	}
	stride := caliper.Follow(now, fruit, t.Judge.Row.Size)
	for _, track := range t.Tracks {
		if diameter := track.Crossing.Diameter(); diameter > 0 {
			track.Fruit.Visit.Diameter = float32(diameter)
		}
	}
	return stride
}

// turn returns how far the camera has swung to the right since it was last asked, or nil if odometry lost its pose.
func (t *mapTracker) turn() *float32 {
	if radians, known := t.Odometry.Turn(); known {
		return new(float32(radians))
	}
	return nil
}

// horizon returns how far above the picture's centre the ground's horizon lies, or nil if no ground is known.
func (t *mapTracker) horizon() *float32 {
	if !t.Odometry.Grounded() {
		return nil
	}
	up := t.Odometry.Ground.Plane.Up
	return new(float32(t.Odometry.Focal * up.Z / up.Y))
}
