package associate

import (
	"cmp"
	"slices"

	"bushel/internal/geometry"
	"bushel/track/appearance"
	"bushel/track/frame"
	"bushel/track/kalman"
	"bushel/track/motion"
	"bushel/track/odometry"
)

const (
	// MostMatches are enough to fit a motion, and bound the work however dense the fruit.
	MostMatches = 80
	// FewestInliers overrule the expected motion. Fewer could be chance.
	FewestInliers = 3
	// fewestOverlapping show that two pictures overlap without the help of corners. Unrelated trees have a few matches too.
	fewestOverlapping = 8
	// clearScore, in thresholds, is a detection or a fruit that is very likely true.
	clearScore = 1.4
	// A drone changes the picture's speed by up to about this many picture widths a second, each second.
	acceleration = 0.8
	// topSpeed, in picture widths a second, is the uncertainty of a speed that has not been measured.
	topSpeed = 1.5
)

// Expect returns what the camera is expected to have done, and the inliers that show it: fruit of the last frames
// that is matched by its embedding or, failing that, by its pattern. Measured says that pixels showed the motion.
func (s *Scene) Expect(now *frame.Frame, window *odometry.Window, seconds float64) (expected motion.Model, inliers []motion.Match, measured bool) {
	rough, deviation, measured := s.guess(now, seconds)
	circling := s.Circling.Times(min(seconds, 1))
	first := motion.Expect(rough, circling, deviation, seconds)
	recent := s.recent()
	matches := matchEmbeddings(recent, now)
	correction, inliers := first.RANSAC(matches)
	overlapping := false
	if len(inliers) < fewestOverlapping {
		// Fruit comes first, because corners may as well show the background's motion.
		var shown motion.Similarity
		if shown, overlapping = cornerMotion(window, now); overlapping && !measured {
			rough, deviation, measured = shown, 0.02+0.3*shown.Travel(), true
			first = motion.Expect(rough, circling, deviation, seconds)
			correction, inliers = first.RANSAC(matches)
		}
	}
	inView := func(by motion.Similarity) []*Track {
		return slices.DeleteFunc(slices.Clone(recent), func(t *Track) bool {
			return t.Fruit.MeanScore() < clearScore || frame.Outside(by.Apply(t.Filter.At), now.Extent) > 0
		})
	}
	voters := inView(rough)
	if now.Source.Still && !measured && len(inliers) < max(fewestOverlapping, len(voters)/10) {
		return first, nil, false
	}
	for _, reach := range []float64{deviation, motion.Unknown} {
		if len(inliers) >= FewestInliers {
			break
		}
		// The wider the search, the more fruit it takes to rule out chance.
		correction, inliers = houghVote(&first, voters[:min(len(voters), MostMatches)], now, reach)
		if expected := min(len(inView(rough.Then(correction))), MostMatches); float64(len(inliers)) < 8*reach+(0.3+0.5*reach)*float64(expected) {
			inliers = nil
		}
	}
	if len(inliers) >= FewestInliers {
		return motion.Expect(rough.Then(correction), circling, max(deviation, 0.02), seconds), inliers, measured
	}
	const plenty = 3 * FewestInliers
	if !overlapping && len(voters) >= plenty && len(now.Detections) >= plenty && now.Detections[plenty-1].Score >= clearScore {
		// Plenty of fruit before and after, and none of it the same: the video was cut.
		return motion.Expect(rough, geometry.Point{}, motion.Unknown, seconds), nil, false
	}
	return first, nil, measured
}

// guess returns the motion since the last frame before any fruit is matched, and the deviation of its shift. It is
// the detector's optical flow, or else the last speed.
func (s *Scene) guess(now *frame.Frame, seconds float64) (rough motion.Similarity, deviation float64, measured bool) {
	if m := now.Source.Motion; len(m) == 6 && s.Width > 0 {
		before, width := float64(s.Width), float64(now.Source.Width)
		turn := complex(float64(m[0]+m[4])/2, float64(m[3]-m[1])/2) * complex(before/width, 0)
		shift := turn*complex(s.Extent.X, s.Extent.Y) + complex(float64(m[2])/width, float64(m[5])/width) - complex(now.Extent.X, now.Extent.Y)
		if rough = (motion.Similarity{Shift: shift, Bend: turn - 1}); rough.Zoom() > 0.5 && rough.Zoom() < 2 {
			return rough, 0.003 + 0.1*rough.Travel(), true
		}
	}
	if now.Source.Still {
		return motion.Similarity{}, motion.Unknown, false
	}
	// A speed says little about the far side of a long gap.
	rough = s.Speed.Times(min(seconds, 2))
	if z := rough.Zoom(); z < 0.5 || z > 2 {
		rough.Bend = 0
	}
	uncertainty := min(acceleration*(s.SpeedAge+seconds/2), topSpeed)
	if !s.HasSpeed {
		uncertainty = topSpeed
	}
	return rough, min(0.003+0.15*rough.Travel()+uncertainty*seconds, motion.Unknown), false
}

// cornerMotion returns the motion of the last frame's corners, and whether enough are inliers to rule out chance.
func cornerMotion(window *odometry.Window, now *frame.Frame) (motion.Similarity, bool) {
	const fewestCorners, cornerSize = 10, 0.02
	var matches []motion.Match
	for _, m := range window.Recognise(&now.Odometry, 0) {
		matches = append(matches, motion.Match{From: kalman.Filter{At: m.From}, To: m.To, Size: cornerSize, Growth: 1})
	}
	shown, inliers := new(motion.Model).RANSAC(matches)
	return shown, len(inliers) >= fewestCorners
}

// recent returns the tracks of the last two frames that showed any, best first. Older ones may have drifted.
func (s *Scene) recent() []*Track {
	var latest uint32
	for _, t := range s.Tracks {
		latest = max(latest, t.Fruit.LastFrame)
	}
	recent := slices.DeleteFunc(slices.Clone(s.Tracks), func(t *Track) bool { return t.Fruit.LastFrame+1 < latest })
	slices.SortStableFunc(recent, func(a, b *Track) int { return cmp.Compare(b.Score*b.Size, a.Score*a.Size) })
	return recent
}

// matchEmbeddings matches the best tracks with the detections that look most like them, wherever those are.
func matchEmbeddings(tracks []*Track, now *frame.Frame) (matches []motion.Match) {
	signatures := make([]appearance.Signature, len(now.Detections))
	for i, d := range now.Detections {
		signatures[i] = d.Embedding.Signature()
	}
	for _, t := range tracks[:min(len(tracks), 2*MostMatches)] {
		if i := t.Embedding.Signature().Nearest(signatures); i >= 0 && t.Cosine(now.Detections[i].Embedding) >= appearance.MatchCosine {
			if matches = append(matches, t.matchWith(&now.Detections[i])); len(matches) == MostMatches {
				break
			}
		}
	}
	return matches
}
