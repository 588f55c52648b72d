package detect

import (
	"math"

	"bushel/internal/decode"
	"bushel/internal/geometry"
	"bushel/internal/vision"
	"bushel/schemas"
)

const (
	// usualSide is the long side that detection starts from. From 2.5 m it makes an apple about 16 pixels.
	usualSide = 960
	// largestSide and mostEnlarged bound the cost. Enlarging further shows the detector nothing new.
	largestSide  = 8192
	mostEnlarged = 3
	// Fruit is enlarged to goodPixels or a little more once it is below smallPixels, and shrunk above largePixels.
	// Small fruit is missed, and large fruit is slow and, past 110 pixels, missed too.
	smallPixels, goodPixels, largePixels = 12.5, 19, 80
	// dullPixels is the size at which the detector knows dull, unripe fruit.
	dullPixels = 64
	// Those suit scout's range of sizes, and move with the range that a model's metadata gives.
	scoutMinPixels, scoutMaxPixels = 12, 110
	// strongEnough is the strength that needs no search for a better scale.
	strongEnough = 0.5
	// worthwhileGain is how much stronger another scale must be. Less would let noise change it.
	worthwhileGain = 0.12
	// rethinkMS is how long a scale is kept while the fruit's size suits it.
	rethinkMS = 1200
)

// scale is the network with which a Reader detects, and the long side.
type scale struct {
	detector *vision.Detector
	longSide int
	chosenMS int64
	// blur is the width of edges in the source's pixels, measured before any enlarging could widen them.
	blur float64
}

// findAtBestScale detects at the scale in use, and chooses a new one when that is due or no longer suits the fruit.
func (r *Reader) findAtBestScale(frame *decode.Frame) (finding, error) {
	width, height := frame.Size()
	largest := min(largestSide, mostEnlarged*max(width, height))
	fresh := r.scale.longSide == 0 || frame.TimeMS-r.scale.chosenMS > rethinkMS
	if fresh {
		r.scale = scale{detector: r.model.detector, longSide: min(usualSide, max(width, height)), chosenMS: frame.TimeMS}
	}
	best, err := r.find(frame, r.scale.longSide)
	if err == nil && fresh {
		var t texture
		t, err = textureOf(best.picture, bounds(best.picture))
		r.scale.blur = t.edgeWidth * float64(max(width, height)) / float64(best.longSide)
	}
	if err == nil && fresh && !best.tooLarge() && strength(best.candidates) < strongEnough {
		if err = r.enlarge(frame, &best, largest); err == nil {
			err = r.handOver(frame, &best)
		}
	}
	// Shrinking comes last, because one false giant would otherwise hide a crop of small fruit.
	usual := best.longSide == r.scale.longSide && best.detector == r.model.detector
	if err == nil && fresh && usual && (best.tooLarge() || strength(best.candidates) < strongEnough) {
		err = r.shrink(frame, &best)
	}
	// Only the larger of small fruit are found, so the size is measured again after each step.
	for err == nil && best.longSide < largest {
		pixels := fruitPixels(best.candidates) * scoutMinPixels / best.detector.MinFruitPixels
		if pixels == 0 || pixels >= smallPixels {
			break
		}
		halfOctaves := math.Ceil(2 * math.Log2(goodPixels/pixels))
		err = r.challenge(frame, &best, min(largest, int(math.Round(float64(best.longSide)*math.Exp2(halfOctaves/2)))), func(finding) bool { return true })
	}
	if err != nil {
		best.picture.Close()
	}
	r.scale.longSide = best.longSide
	return best, err
}

// challenge detects at another scale, which replaces the best if it wins.
func (r *Reader) challenge(frame *decode.Frame, best *finding, longSide int, wins func(other finding) bool) error {
	other, err := r.find(frame, longSide)
	if err != nil {
		return err
	}
	if wins(other) {
		*best, other = other, *best
	}
	other.picture.Close()
	return nil
}

// shrink looks for fruit that is too large for the usual scale. A few such fruit fill the picture, so a smaller
// scale wins by the area of its fruit rather than by their number.
func (r *Reader) shrink(frame *decode.Frame, best *finding) error {
	wins := func(other finding) bool {
		return other.fruitArea() > 2*best.fruitArea()+square(largePixels/float64(best.longSide)) || best.tooLarge() && other.fruitArea() > 0.7*best.fruitArea()
	}
	for longSide := best.longSide / 2; longSide >= usualSide/8; longSide /= 2 {
		if err := r.challenge(frame, best, longSide, wins); err != nil {
			return err
		}
	}
	return nil
}

// tooLarge leaves any model a range of sizes that halving the scale cannot jump over.
func (f finding) tooLarge() bool {
	return fruitPixels(f.candidates) > max(largePixels*f.detector.MaxFruitPixels/scoutMaxPixels, 3*f.detector.MinFruitPixels)
}

// fruitArea returns the area of the fruit that the detector is sure of, in squares of the picture's long side.
func (f finding) fruitArea() (area float64) {
	for _, d := range above(f.candidates, strongEnough) {
		area += square(geometry.Diameter(d.Box) / float64(f.longSide))
	}
	return area
}

func square(x float64) float64 { return x * x }

// enlarge looks for fruit that is too small or too dull for the usual scale. A probe that promises several times
// the fruit found so far earns a look at the whole frame.
func (r *Reader) enlarge(frame *decode.Frame, best *finding, largest int) error {
	probe, err := newProbe(frame, *best, largest)
	if probe == nil || err != nil {
		return err
	}
	defer probe.close()
	const likelyScore, fewest = 0.22, 2
	for longSide, rows := best.longSide, 1; longSide < largest; rows += 2 {
		longSide = min(2*longSide, largest)
		candidates, covered, err := probe.try(r.model.detector, longSide, min(rows, 5))
		if err != nil {
			return err
		}
		likely, known := above(candidates, likelyScore), len(above(best.candidates, likelyScore))
		if len(likely) < fewest || float64(len(likely))/covered < float64(3*known) {
			continue
		}
		// What doubling does not show, and is still in doubt, is dull rather than small.
		if rows > 1 && likely[fewest-1].Score < strongEnough+worthwhileGain {
			pixels := geometry.Diameter(likely[0].Box)/2 + geometry.Diameter(likely[1].Box)/2
			longSide = min(largest, int(float64(longSide)*max(1, dullPixels*best.detector.MaxFruitPixels/scoutMaxPixels/pixels)))
		}
		wins := func(other finding) bool {
			return strength(other.candidates) >= max(strength(best.candidates)+worthwhileGain, likelyScore)
		}
		if err := r.challenge(frame, best, longSide, wins); err != nil || strength(best.candidates) > strongEnough-worthwhileGain {
			return err
		}
	}
	return nil
}

// strength is the mean score of the best few candidates: high where the detector is sure of a handful of fruit.
func strength(candidates []*schemas.Detection) float64 {
	const handful = 8
	var sum float64
	for _, d := range candidates[:min(handful, len(candidates))] {
		sum += float64(d.Score)
	}
	return sum / handful
}
