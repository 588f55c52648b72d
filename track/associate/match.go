package associate

import (
	"math"

	"bushel/internal/assign"
	"bushel/internal/geometry"
	"bushel/track/appearance"
	"bushel/track/frame"
	"bushel/track/kalman"
	"bushel/track/motion"
	"bushel/track/verdict"
)

const (
	// SwayPerSecond is the variance that wind adds to a fruit's place, in squared diameters.
	SwayPerSecond = 0.02
	// driftOutside is the deviation that a picture width of travel adds outside the picture. The camera's errors
	// there repeat from frame to frame, and would otherwise seem to cancel.
	driftOutside = 0.06
	// gateChi2 is wide, because a leaf that hides half a fruit moves its box.
	gateChi2 = 25
	// rescueReach, in diameters, is how far beyond its gate a fruit is still known by an unmistakable embedding.
	rescueReach = 3
	// faintGateChi2 is for detections too faint to start a track; they are everywhere.
	faintGateChi2 = 8
	// clutterArea, in squared diameters, is expected to hold one detection that no track explains.
	clutterArea = 300
	// evenCosine says nothing either way. Each step of 0.1 from it adds cosineWeight tenths to the log odds, within bounds:
	// a passing leaf changes a fruit's embedding, so that cannot veto a fruit that is exactly in its place.
	evenCosine, cosineWeight, leastCosineOdds, mostCosineOdds = 0.55, 16, -3.5, 7
	// lostOdds keeps a lost track from taking another's detection.
	lostOdds = 2
	// sizeJitter is the deviation of the logarithm of a box's size.
	sizeJitter = 0.22
)

// odds returns the log odds that two observations are one fruit. Cosine is NaN if either's embedding is unknown.
func odds(now *frame.Frame, offset geometry.Point, covariance kalman.Covariance, size, otherSize, cosine float64) float64 {
	place := math.Log(clutterArea*size*otherSize/(2*math.Pi*math.Sqrt(covariance.Determinant()))) - 4*math.Log1p(covariance.Mahalanobis(offset)/6)
	sized := min(geometry.Square(math.Log(size/otherSize)/sizeJitter)/2, 5)
	if math.IsNaN(cosine) {
		return place - sized
	}
	return place - sized + min(max(cosineWeight*(cosine-max(evenCosine, now.Impostor)), leastCosineOdds), mostCosineOdds)
}

// Match gives the tracks their detections under the motion that the first matches show. Unless those were plenty, it fits
// the motion to all that it matched, and matches again. It returns that motion, and whether any fruit showed it.
func (s *Scene) Match(now *frame.Frame, expected *motion.Model, first []motion.Match, seconds, focal float64) (moved motion.Model, followed bool) {
	moved = expected.Refine(first)
	s.assign(now, &moved, seconds, focal)
	if len(first) >= MostMatches/2 {
		return moved, true
	}
	var all []motion.Match
	for _, t := range s.Tracks {
		if t.detection != nil && t.detection.Score >= birthScore {
			all = append(all, t.matchWith(t.detection))
		}
	}
	moved = expected.Refine(all)
	s.assign(now, &moved, seconds, focal)
	return moved, len(all) > 0
}

// assign predicts each track's place, and gives out the clear detections first, then faint ones to the unmatched tracks.
func (s *Scene) assign(now *frame.Frame, moved *motion.Model, seconds, focal float64) {
	var clear, faint []assign.Edge
	for i, t := range s.Tracks {
		sway := SwayPerSecond * min(seconds, 2) * geometry.Square(t.Size)
		if frame.Outside(t.Filter.At, s.Extent) > 0 {
			sway += geometry.Square(driftOutside) * moved.Travel()
		}
		f := moved.Predict(t.Filter, sway, focal)
		if t.predicted, t.detection = f, nil; f.Covariance.Deviation() > LostDeviation {
			continue
		}
		meanScore := max(t.Fruit.MeanScore(), verdict.PlausibleScore)
		for j := range now.Near.Near(f.At, max(5*f.Covariance.Deviation()+t.Size, rescueReach*t.Size)) {
			d := &now.Detections[j]
			offset, covariance, size := d.At.Minus(f.At), f.Covariance.Plus(d.Noise), d.Size
			if d.Clipped || t.Clipped {
				size = math.Sqrt(size * t.Size)
			}
			// A track that is probably false gives way to one that is probably fruit, the more so for a clear detection.
			prior := math.Log(min(meanScore, 1.5)) - max(0, math.Log(d.Score/meanScore))
			if t.Lost() {
				prior -= lostOdds
			}
			switch distance := covariance.Mahalanobis(offset); {
			case d.Score >= birthScore && (distance < gateChi2 || d.Score >= 1 && t.Cosine(d.Embedding) >= max(appearance.SureCosine, (1+now.Impostor)/2)):
				clear = append(clear, assign.Edge{Row: i, Col: j, Cost: -odds(now, offset, covariance, t.Size, size, t.Cosine(d.Embedding)) - prior})
			case d.Score < birthScore && distance < faintGateChi2:
				faint = append(faint, assign.Edge{Row: i, Col: j, Cost: 3 - odds(now, offset, covariance, t.Size, size, math.NaN()) - prior})
			}
		}
	}
	for _, e := range assign.Cascade(clear, faint) {
		s.Tracks[e.Row].detection = &now.Detections[e.Col]
	}
}
