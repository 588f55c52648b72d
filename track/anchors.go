package track

import (
	"cmp"
	"math"
	"slices"
)

const (
	// mostAnchors is enough to fit the camera, and bounds the work however dense the fruit.
	mostAnchors = 80
	// fewestAnchors overrule the expected motion. Fewer could be chance.
	fewestAnchors = 3
	// fewestOverlapping show that two pictures overlap without the help of corners. Unrelated trees have a few lookalikes too.
	fewestOverlapping = 8
	// Two fruit are lookalikes from this cosine up, which signatures that differ in more signs hardly reach.
	lookalikeCosine, lookalikeSigns = 0.68, 42
	// A drone changes the picture's speed by up to about this many picture widths a second, each second.
	acceleration = 0.8
	// topSpeed, in picture widths a second, is the doubt about a speed that has not been measured.
	topSpeed = 1.5
	// lostDeviation stands for a motion about which nothing is known.
	lostDeviation = 0.5
)

// guess returns the motion since the last frame before any fruit is matched, and the deviation of its shift. It is
// the detector's measurement, or else the last speed.
func (s *scene) guess(now *sight, seconds float64) (rough similarity, deviation float64, measured bool) {
	if m := now.frame.Motion; len(m) == 6 && s.Width > 0 {
		before, width := float64(s.Width), float64(now.frame.Width)
		turn := complex(float64(m[0]+m[4])/2, float64(m[3]-m[1])/2) * complex(before/width, 0)
		rough = similarity{turn*complexOf(s.Corner) + complex(float64(m[2])/width, float64(m[5])/width) - complexOf(now.corner), turn - 1}
		if z := rough.zoom(); z > 0.5 && z < 2 {
			return rough, 0.003 + 0.1*rough.travel(), true
		}
	}
	if now.frame.Still {
		return similarity{}, lostDeviation, false
	}
	// A speed says little about the far side of a long gap.
	rough = s.Speed.times(min(seconds, 2))
	if z := rough.zoom(); z < 0.5 || z > 2 {
		rough.Bend = 0
	}
	doubt := min(acceleration*(s.SpeedAge+seconds/2), topSpeed)
	if !s.HasSpeed {
		doubt = topSpeed
	}
	return rough, min(0.003+0.15*rough.travel()+doubt*seconds, lostDeviation), false
}

// cornerMotion returns the motion that the corners of the last frame agree on, if enough do to rule out chance.
func (s *scene) cornerMotion(now *sight) (similarity, bool) {
	const fewestCorners, cornerSize = 10, 0.02
	var pairs []pair
	for _, m := range s.Odometry.Recognise(now.corners) {
		pairs = append(pairs, pair{from: filter{At: m.From}, to: m.To, size: cornerSize, growth: 1})
	}
	motion, agreeing := agree(&camera{}, pairs)
	return motion, len(agreeing) >= fewestCorners
}

// locate returns what the camera is expected to have done, and the pairs that show it: fruit of the last frames
// that is recognised by its looks or, failing that, by its pattern. Measured says that pixels showed the motion.
func (s *scene) locate(now *sight, seconds float64) (expected camera, anchors []pair, measured bool) {
	rough, deviation, measured := s.guess(now, seconds)
	circling := s.Circling.Times(min(seconds, 1))
	first := expect(rough, circling, deviation, seconds)
	recent := s.recent()
	alike := lookalikes(recent, now)
	correction, anchors := agree(&first, alike)
	overlapping := false
	if len(anchors) < fewestOverlapping {
		// Fruit comes first, because corners may as well agree on the background's motion.
		var motion similarity
		if motion, overlapping = s.cornerMotion(now); overlapping && !measured {
			rough, deviation, measured = motion, 0.02+0.3*motion.travel(), true
			first = expect(rough, circling, deviation, seconds)
			correction, anchors = agree(&first, alike)
		}
	}
	inView := func(by similarity) []*track {
		return slices.DeleteFunc(slices.Clone(recent), func(t *track) bool { return !t.Record.clear() || outside(by.apply(t.Filter.At), now.corner) > 0 })
	}
	probes := inView(rough)
	if now.frame.Still && !measured && len(anchors) < max(fewestOverlapping, len(probes)/10) {
		return first, nil, false
	}
	for _, reach := range []float64{deviation, lostDeviation} {
		if len(anchors) >= fewestAnchors {
			break
		}
		// The wider the search, the more fruit it takes to rule out chance.
		correction, anchors = vote(&first, probes[:min(len(probes), mostAnchors)], now, reach)
		if expected := min(len(inView(rough.then(correction))), mostAnchors); float64(len(anchors)) < 8*reach+(0.3+0.5*reach)*float64(expected) {
			anchors = nil
		}
	}
	if len(anchors) >= fewestAnchors {
		return expect(rough.then(correction), circling, max(deviation, 0.02), seconds), anchors, measured
	}
	const plenty = 3 * fewestAnchors
	if !overlapping && len(probes) >= plenty && len(now.spots) >= plenty && now.spots[plenty-1].score >= clearScore {
		// Plenty of fruit before and after, and none of it the same: the video was cut.
		return expect(rough, point{}, lostDeviation, seconds), nil, false
	}
	return first, nil, measured
}

// recent returns the tracks of the last two frames that showed any, best first. Older ones may have drifted.
func (s *scene) recent() []*track {
	var latest uint32
	for _, t := range s.Tracks {
		latest = max(latest, t.Record.LastLook)
	}
	recent := slices.DeleteFunc(slices.Clone(s.Tracks), func(t *track) bool { return t.Record.LastLook+1 < latest })
	slices.SortStableFunc(recent, func(a, b *track) int { return cmp.Compare(b.Score*b.Size, a.Score*a.Size) })
	return recent
}

// lookalikes pairs the best tracks with the spots that look most like them, wherever those are.
func lookalikes(tracks []*track, now *sight) []pair {
	signatures := make([]signature, len(now.spots))
	for i, p := range now.spots {
		signatures[i] = p.look.signature()
	}
	var pairs []pair
	for _, t := range tracks[:min(len(tracks), 2*mostAnchors)] {
		if i := nearestSignature(t.Look.signature(), signatures); i >= 0 && t.cosine(now.spots[i].look) >= lookalikeCosine {
			if pairs = append(pairs, t.pairWith(&now.spots[i])); len(pairs) == mostAnchors {
				break
			}
		}
	}
	return pairs
}

// nearestSignature returns the index of the signature most like s, or -1 if none is a possible lookalike.
func nearestSignature(s signature, among []signature) int {
	nearest, fewest := -1, math.MaxInt
	for i, other := range among {
		if d := s.differing(other); d < fewest && d <= lookalikeSigns && s.known() && other.known() {
			nearest, fewest = i, d
		}
	}
	return nearest
}
