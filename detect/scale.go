package detect

import (
	"math"

	"bushel/internal/decode"
	"bushel/schemas"
)

const (
	// usualSide is the long side that detection starts from. From 2.5 m it makes an apple about 16 pixels.
	usualSide = 960
	// largestSide and mostEnlarged bound the cost. Enlarging further shows the detector nothing new.
	largestSide  = 8192
	mostEnlarged = 3
	// Fruit is detected at goodPixels or a little more once it is below smallPixels, and at a smaller scale above
	// largePixels. Small fruit is missed, and large fruit is slow and, past 110 pixels, missed too.
	smallPixels, goodPixels, largePixels = 12.5, 19, 80
	// strongEnough is the strength that needs no search for a better scale.
	strongEnough = 0.5
	// worthwhileGain is how much stronger another scale must be. Less would let noise change it.
	worthwhileGain = 0.12
	// rethinkMS is how long a scale is kept while the fruit's size suits it.
	rethinkMS = 1200
)

// scale is the long side at which a Reader detects.
type scale struct {
	longSide int
	chosenMS int64
}

// findAtBestScale detects at the scale in use, and chooses a new one when that is due or no longer suits the fruit.
func (r *Reader) findAtBestScale(frame *decode.Frame) (finding, error) {
	width, height := frame.Size()
	largest := min(largestSide, mostEnlarged*max(width, height))
	fresh := r.scale.longSide == 0 || frame.TimeMS-r.scale.chosenMS > rethinkMS
	if fresh {
		r.scale = scale{min(usualSide, max(width, height)), frame.TimeMS}
	}
	found, err := r.find(frame, r.scale.longSide)
	if err != nil {
		return finding{}, err
	}
	change := func(longSide int) {
		if longSide != r.scale.longSide {
			found.picture.Close()
			r.scale.longSide = longSide
			found, err = r.find(frame, longSide)
		}
	}
	if fresh && (strength(found.candidates) < strongEnough || fruitPixels(found.candidates) > largePixels) {
		longSide, err := r.search(frame, found, largest)
		if err != nil {
			found.picture.Close()
			return finding{}, err
		}
		change(longSide)
	}
	// Only the larger of small fruit are found, so the size is measured again after each step.
	for err == nil && r.scale.longSide < largest {
		pixels := fruitPixels(found.candidates)
		if pixels == 0 || pixels >= smallPixels {
			break
		}
		halfOctaves := math.Ceil(2 * math.Log2(goodPixels/pixels))
		change(min(largest, int(math.Round(float64(r.scale.longSide)*math.Exp2(halfOctaves/2)))))
	}
	return found, err
}

// search tries other scales, and returns the long side of the strongest. Large fruit needs a smaller picture. Small
// fruit needs a larger one, and so does dull unripe fruit, which the detector only knows at three times its size.
func (r *Reader) search(frame *decode.Frame, usual finding, largest int) (int, error) {
	start := r.scale.longSide
	best, toBeat := start, strength(usual.candidates)+worthwhileGain
	pixels := fruitPixels(usual.candidates)
	for longSide := start / 2; longSide >= usualSide/8; longSide /= 2 {
		found, err := r.find(frame, longSide)
		if err != nil {
			return 0, err
		}
		found.picture.Close()
		if s := strength(found.candidates); s > toBeat || pixels > largePixels && s > toBeat/2 {
			best, toBeat, pixels = longSide, s+worthwhileGain, fruitPixels(found.candidates)
		}
	}
	if best != start {
		return best, nil
	}
	probe, err := newProbe(frame, usual, largest)
	if err != nil {
		return 0, err
	}
	defer probe.close()
	for longSide := start; longSide < largest; {
		longSide = min(2*longSide, largest)
		s, err := probe.try(r.model.detector, longSide)
		if err != nil {
			return 0, err
		}
		if s > toBeat {
			best, toBeat = longSide, s+worthwhileGain
		}
		if toBeat > 1.5*strongEnough {
			break
		}
	}
	return best, nil
}

// strength is the mean score of the best few candidates: high where the detector is sure of a handful of fruit.
func strength(candidates []*schemas.Detection) float64 {
	var sum float64
	for _, d := range candidates[:min(probePatches, len(candidates))] {
		sum += float64(d.Score)
	}
	return sum / probePatches
}
