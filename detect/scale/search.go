package scale

import (
	"math"
	"slices"

	"bushel/detect/yolo"
	"bushel/internal/geometry"
	"bushel/internal/media/decode"
	"bushel/schemas"
)

const (
	// likelyScore is a candidate that speaks for a scale, and a mosaic must find fewestLikely of them.
	likelyScore, fewestLikely = 0.22, 2
	// hiddenShare, of the largest fruit that a detector knows, is the most that only enlarging can have brought to light.
	// What is larger would have shown at the scale before: it is a patch of sun or a pebble, blurred into a fruit's shape.
	hiddenShare = 0.7
)

// search tries settings on one frame, and holds the best result so far. After an error it tries no more.
type search struct {
	frame   *decode.Frame
	largest int // long side
	best    Result
	err     error
}

// try detects with a setting, whose result replaces the best if it wins.
func (s *search) try(setting Setting, wins func(*Result) bool) {
	if s.err != nil {
		return
	}
	other := Result{Setting: setting}
	if other.Picture, s.err = pictureOf(s.frame, setting.LongSide); s.err != nil {
		return
	}
	if other.Candidates, s.err = setting.Detector.Find(other.Picture, minScore); s.err == nil && wins(&other) {
		s.best, other = other, s.best
	}
	other.Picture.Close()
}

func always(*Result) bool { return true }

// run replaces the result of the usual setting with that of the best one.
func (s *search) run(trees foliage) {
	usual := s.best.Setting
	if !s.best.tooLarge() && s.best.uncertain() && (len(trees.centres) >= mosaicColumns || trees.share == 1) {
		s.seekFaintFruit(trees)
	}
	// Shrinking comes last, because one false giant would otherwise hide a crop of small fruit.
	if s.best.Setting == usual && (s.best.tooLarge() || s.best.confidence() < confident) {
		s.shrink()
	}
}

// seekFaintFruit looks for fruit that is too dull or too small for the usual setting. The network for dull fruit
// leads, where there is one, and keeps the segment only if it sees clearly more than the usual one can.
func (s *search) seekFaintFruit(trees foliage) {
	usual := s.best.Setting
	var dull *yolo.Detector
	if dull, s.err = usual.Detector.ForDullFruit(); s.err != nil {
		return
	}
	var mosaic *mosaic
	if mosaic, s.err = newMosaic(s.frame, min(s.largest, s.frame.LongSide()), trees); s.err != nil {
		return
	}
	defer mosaic.source.Close()
	if dull == nil {
		s.enlarge(mosaic, usual.Detector)
		return
	}
	s.compare(usual.Detector, dull)
	s.enlarge(mosaic, dull)
	if s.best.LongSide == usual.LongSide {
		s.suitSize(smallPixels)
	}
	// The networks may rank otherwise at the scale that the fruit needs.
	if s.best.LongSide != usual.LongSide {
		s.compare(usual.Detector, dull)
	}
}

// compare tries the network that did not give the best result, at the same scale. The usual one wins unless it is beaten.
func (s *search) compare(usual, dull *yolo.Detector) {
	if s.best.Detector == dull {
		s.try(Setting{usual, s.best.LongSide}, func(other *Result) bool { return !s.best.beats(other) })
	} else {
		s.try(Setting{dull, s.best.LongSide}, func(other *Result) bool { return other.beats(&s.best) })
	}
}

// enlarge doubles the scale while little is found. A mosaic that promises several times the fruit found so far earns
// a detection in the whole frame.
func (s *search) enlarge(mosaic *mosaic, detector *yolo.Detector) {
	hidden := hiddenShare * detector.MaxFruitPixels
	wins := func(other *Result) bool {
		least := likelyScore
		if other.LongSide > s.frame.LongSide() {
			least = confident // a picture enlarged beyond its source always shows a few likely blobs
		}
		return other.fruitPixels() <= hidden && other.confidence() >= max(s.best.confidence()+worthwhileGain, least)
	}
	for longSide, rows := s.best.LongSide, 1; s.err == nil && longSide < s.largest && s.best.confidence() < confident; rows += 2 {
		longSide = min(2*longSide, s.largest)
		candidates, covered, err := mosaic.detect(detector, longSide, min(rows, 5))
		s.err = err
		likely := slices.DeleteFunc(yolo.Above(candidates, likelyScore), func(d *schemas.Detection) bool { return geometry.Diameter(d.Box) > hidden })
		known := len(yolo.Above(s.best.Candidates, likelyScore))
		if len(likely) >= fewestLikely && float64(len(likely))/covered >= float64(max(3*known, topK)) {
			s.try(Setting{detector, longSide}, wins)
		}
	}
}

// suitSize enlarges fruit that is found, but too small. Only the larger of it is found, so it is measured after each step.
func (s *search) suitSize(leastPixels float64) {
	for s.err == nil && s.best.LongSide < s.largest {
		pixels := s.best.fruitPixels() * scoutMinPixels / s.best.Detector.MinFruitPixels
		if pixels == 0 || pixels >= leastPixels {
			return
		}
		halfOctaves := math.Ceil(2 * math.Log2(goodPixels/pixels))
		s.try(Setting{s.best.Detector, min(s.largest, int(math.Round(float64(s.best.LongSide)*math.Exp2(halfOctaves/2))))}, always)
	}
}

// shrink looks for fruit that is too large for the usual scale. A few such fruit fill the picture, so a smaller
// scale wins by the area of its fruit rather than by their number.
func (s *search) shrink() {
	wins := func(other *Result) bool {
		area := s.best.fruitArea()
		return other.fruitArea() > 2*area+square(largePixels/float64(s.best.LongSide)) || s.best.tooLarge() && other.fruitArea() > 0.7*area
	}
	for longSide := s.best.LongSide / 2; longSide >= usualSide/8; longSide /= 2 {
		s.try(Setting{s.best.Detector, longSide}, wins)
	}
}
