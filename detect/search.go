package detect

import (
	"slices"

	"bushel/detect/vision"
	"bushel/internal/geometry"
	"bushel/internal/media/decode"
	"bushel/schemas"
)

const (
	// likelyScore is a candidate that speaks for a scale, and a probe must find fewestLikely of them.
	likelyScore, fewestLikely = 0.22, 2
	// hiddenShare, of the largest fruit that a detector knows, is the most that only enlarging can have brought to light.
	// What is larger would have shown at the scale before: it is a patch of sun or a pebble, blurred into a fruit's shape.
	hiddenShare = 0.7
)

// search looks for fruit that is too dull or too small for the usual detector at the usual scale. The network for dull
// fruit leads it, where there is one, and keeps the segment only if it sees clearly more than the usual one can.
func (f *finding) search(frame *decode.Frame, trees foliage, largest int) error {
	probe, err := newProbe(frame, *f, trees, largest)
	if probe == nil || err != nil {
		return err
	}
	defer probe.close()
	usual := f.setting
	dull, err := usual.detector.ForDullFruit()
	if err != nil {
		return err
	}
	if dull == nil {
		return f.enlarge(frame, probe, usual.detector, largest)
	}
	if err := f.contest(frame, usual.detector, dull); err != nil {
		return err
	}
	if err := f.enlarge(frame, probe, dull, largest); err != nil {
		return err
	}
	// The networks may rank otherwise at the scale that the fruit needs.
	if f.longSide == usual.longSide {
		if err := f.suitSize(frame, smallPixels, largest); err != nil || f.longSide == usual.longSide {
			return err
		}
	}
	return f.contest(frame, usual.detector, dull)
}

// contest tries the network that did not make a finding, at the same scale. The usual one wins unless it is outseen.
func (f *finding) contest(frame *decode.Frame, usual, dull *vision.Detector) error {
	if f.detector == dull {
		return f.challenge(frame, setting{usual, f.longSide}, func(other finding) bool { return !f.outsees(&other) })
	}
	return f.challenge(frame, setting{dull, f.longSide}, func(other finding) bool { return other.outsees(f) })
}

// outsees says that a finding is much surer than another, or at least as sure of twice the fruit. On the fruit that
// both networks know, they are about even.
func (f *finding) outsees(other *finding) bool {
	const chance = 4 // false fruit that either may be sure of
	gain := strength(f.candidates) - strength(other.candidates)
	return gain > worthwhileGain || gain >= 0 && len(above(f.candidates, clearScore)) >= 2*len(above(other.candidates, clearScore))+chance
}

// enlarge looks for fruit that is too small for the usual scale, while little is found. A probe that promises several
// times the fruit found so far earns a look at the whole frame.
func (f *finding) enlarge(frame *decode.Frame, probe *probe, detector *vision.Detector, largest int) error {
	width, height := frame.Size()
	hidden := hiddenShare * detector.MaxFruitPixels
	wins := func(other finding) bool {
		least := likelyScore
		if other.longSide > max(width, height) {
			least = strongEnough // a picture enlarged beyond its source always shows a few likely blobs
		}
		return fruitPixels(other.candidates) <= hidden && strength(other.candidates) >= max(strength(f.candidates)+worthwhileGain, least)
	}
	for longSide, rows := f.longSide, 1; longSide < largest && strength(f.candidates) < strongEnough; rows += 2 {
		longSide = min(2*longSide, largest)
		candidates, covered, err := probe.try(detector, longSide, min(rows, 5))
		if err != nil {
			return err
		}
		likely := slices.DeleteFunc(above(candidates, likelyScore), func(d *schemas.Detection) bool { return geometry.Diameter(d.Box) > hidden })
		known := len(above(f.candidates, likelyScore))
		if len(likely) < fewestLikely || float64(len(likely))/covered < float64(max(3*known, handful)) {
			continue
		}
		if err := f.challenge(frame, setting{detector, longSide}, wins); err != nil {
			return err
		}
	}
	return nil
}
