package detect

import (
	"bushel/internal/decode"
	"bushel/internal/vision"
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
	if err := f.challenge(frame, setting{dull, usual.longSide}, func(other finding) bool { return other.outsees(f) }); err != nil {
		return err
	}
	if err := f.enlarge(frame, probe, dull, largest); err != nil || f.longSide == usual.longSide {
		return err
	}
	return f.challenge(frame, setting{usual.detector, f.longSide}, func(other finding) bool { return !f.outsees(&other) })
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
	const likelyScore, fewest = 0.22, 2
	wins := func(other finding) bool {
		return strength(other.candidates) >= max(strength(f.candidates)+worthwhileGain, likelyScore)
	}
	for longSide, rows := f.longSide, 1; longSide < largest && strength(f.candidates) < strongEnough; rows += 2 {
		longSide = min(2*longSide, largest)
		candidates, covered, err := probe.try(detector, longSide, min(rows, 5))
		if err != nil {
			return err
		}
		likely, known := above(candidates, likelyScore), len(above(f.candidates, likelyScore))
		if len(likely) < fewest || float64(len(likely))/covered < float64(max(3*known, handful)) {
			continue
		}
		if err := f.challenge(frame, setting{detector, longSide}, wins); err != nil {
			return err
		}
	}
	return nil
}
