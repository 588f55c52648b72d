package detect

import (
	"math"

	"bushel/internal/geometry"
	"bushel/internal/media/decode"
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
	// Between choices it must fall below urgentPixels, or a size that wavers would make the rest of a segment slow.
	urgentPixels = 11
	// Those suit scout's range of sizes, and move with the range that a model's metadata gives.
	scoutMinPixels, scoutMaxPixels = 12, 110
	// handful is how many candidates make a strength.
	handful = 8
	// strongEnough is the strength that needs no search for a better scale.
	strongEnough = 0.5
	// Nor is anything larger sought if fewestPlain fruit reach plainScore, at plainSize times the detector's least size.
	fewestPlain, plainScore, plainSize = 2, 0.7, 1.25
	// worthwhileGain is how much stronger another scale must be. Less would let noise change it.
	worthwhileGain = 0.12
	// rethinkMS is how long a scale is kept while the fruit's size suits it.
	rethinkMS = 1200
	// newFoliage is the share of the picture that trees must newly fill to bring that forward.
	newFoliage = 0.25
)

// scale is the setting with which a Reader detects.
type scale struct {
	setting
	chosenMS int64
	// blur is the width of edges in the source's pixels, measured before any enlarging could widen them.
	blur float64
	// foliage is the share of the picture that it filled when the setting was chosen.
	foliage float64
}

// findAtBestScale detects with the setting in use, and chooses a new one when that is due or no longer suits the fruit.
func (r *Reader) findAtBestScale(frame *decode.Frame) (finding, error) {
	width, height := frame.Size()
	largest := min(largestSide, mostEnlarged*max(width, height))
	usual := setting{r.model.detector, min(usualSide, max(width, height))}
	due := r.scale.longSide == 0 || r.stills || frame.TimeMS-r.scale.chosenMS > rethinkMS
	if due {
		r.scale.setting = usual
	}
	best, err := r.scale.find(frame)
	if err == nil && !due && best.doubtful() {
		// A choice that was made before the trees came into view says nothing of their fruit.
		var trees foliage
		trees, err = foliageIn(best.picture)
		due = trees.share > 2*r.scale.foliage+newFoliage
	}
	if err == nil && due && best.setting != usual {
		err = best.challenge(frame, usual, always)
	}
	leastPixels := float64(urgentPixels)
	if err == nil && due {
		leastPixels, err = smallPixels, r.choose(frame, &best, largest)
	}
	if err == nil {
		err = best.suitSize(frame, leastPixels, largest)
	}
	if err != nil {
		best.picture.Close()
	}
	r.scale.setting = best.setting
	return best, err
}

// choose replaces a finding at the usual setting with that at the best one.
func (r *Reader) choose(frame *decode.Frame, best *finding, largest int) error {
	t, err := textureOf(best.picture, bounds(best.picture))
	if err != nil {
		return err
	}
	width, height := frame.Size()
	usual := best.setting
	r.scale.chosenMS, r.scale.blur = frame.TimeMS, t.edgeWidth*float64(max(width, height))/float64(usual.longSide)
	trees, err := foliageIn(best.picture)
	r.scale.foliage = trees.share
	if err == nil && !best.tooLarge() && best.doubtful() {
		err = best.search(frame, trees, largest)
	}
	// Shrinking comes last, because one false giant would otherwise hide a crop of small fruit.
	if err == nil && best.setting == usual && (best.tooLarge() || strength(best.candidates) < strongEnough) {
		err = best.shrink(frame)
	}
	return err
}

// doubtful says that another network or a larger picture might be worthwhile. Where a row begins, or a tree is bare,
// the nearest fruit is few but plain to see, and a search would only turn up the row behind.
func (f *finding) doubtful() bool {
	plain := 0
	for _, d := range above(f.candidates, plainScore) {
		if geometry.Diameter(d.Box) >= plainSize*f.detector.MinFruitPixels {
			plain++
		}
	}
	return plain < fewestPlain && strength(f.candidates) < strongEnough+worthwhileGain
}

// challenge detects with another setting, whose finding replaces this one if it wins.
func (f *finding) challenge(frame *decode.Frame, by setting, wins func(other finding) bool) error {
	other, err := by.find(frame)
	if err != nil {
		return err
	}
	if wins(other) {
		*f, other = other, *f
	}
	other.picture.Close()
	return nil
}

func always(finding) bool { return true }

// suitSize enlarges fruit that is found, but too small. Only the larger of it is found, so it is measured after each step.
func (f *finding) suitSize(frame *decode.Frame, leastPixels float64, largest int) error {
	for f.longSide < largest {
		pixels := fruitPixels(f.candidates) * scoutMinPixels / f.detector.MinFruitPixels
		if pixels == 0 || pixels >= leastPixels {
			break
		}
		halfOctaves := math.Ceil(2 * math.Log2(goodPixels/pixels))
		longSide := min(largest, int(math.Round(float64(f.longSide)*math.Exp2(halfOctaves/2))))
		if err := f.challenge(frame, setting{f.detector, longSide}, always); err != nil {
			return err
		}
	}
	return nil
}

// shrink looks for fruit that is too large for the usual scale. A few such fruit fill the picture, so a smaller
// scale wins by the area of its fruit rather than by their number.
func (f *finding) shrink(frame *decode.Frame) error {
	wins := func(other finding) bool {
		return other.fruitArea() > 2*f.fruitArea()+square(largePixels/float64(f.longSide)) || f.tooLarge() && other.fruitArea() > 0.7*f.fruitArea()
	}
	for longSide := f.longSide / 2; longSide >= usualSide/8; longSide /= 2 {
		if err := f.challenge(frame, setting{f.detector, longSide}, wins); err != nil {
			return err
		}
	}
	return nil
}

// tooLarge leaves any model a range of sizes that halving the scale cannot jump over.
func (f *finding) tooLarge() bool {
	return fruitPixels(f.candidates) > max(largePixels*f.detector.MaxFruitPixels/scoutMaxPixels, 3*f.detector.MinFruitPixels)
}

// fruitArea returns the area of the fruit that the detector is sure of, in squares of the picture's long side.
func (f *finding) fruitArea() (area float64) {
	for _, d := range above(f.candidates, strongEnough) {
		area += square(geometry.Diameter(d.Box) / float64(f.longSide))
	}
	return area
}

func square(x float64) float64 { return x * x }

// strength is the mean score of the best few candidates: high where the detector is sure of a handful of fruit.
func strength(candidates []*schemas.Detection) float64 {
	var sum float64
	for _, d := range candidates[:min(handful, len(candidates))] {
		sum += float64(d.Score)
	}
	return sum / handful
}
