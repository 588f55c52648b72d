// Package scale searches for the size of picture, and the network, that suit a frame's fruit.
package scale

import (
	"bushel/detect/yolo"
	"bushel/internal/media/decode"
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
	// keptMS is how long a scale is kept while the fruit's size suits it.
	keptMS = 1200
	// newFoliage is the share of the picture that trees must newly fill to bring that forward.
	newFoliage = 0.25
)

// Selector keeps a setting from frame to frame, and searches for another when that is due or no longer suits the fruit.
type Selector struct {
	// Usual is the network that every search starts from.
	Usual *yolo.Detector
	// Blur is the width of edges in the source's pixels, measured before any enlarging could widen them.
	Blur float64

	setting  Setting
	chosenMS int64
	// foliage is the share of the picture that it filled when the setting was chosen.
	foliage float64
}

// Reset has the next frame judged as if it were the first.
func (s *Selector) Reset() { s.setting = Setting{} }

// Costly says that a detection now takes as long as ten usual ones.
func (s *Selector) Costly() bool { return s.setting.LongSide > 3*usualSide }

// Detect finds a frame's fruit. The caller closes the result's picture.
func (s *Selector) Detect(frame *decode.Frame) (Result, error) {
	search := search{frame: frame, largest: min(largestSide, mostEnlarged*frame.LongSide())}
	usual := Setting{s.Usual, min(usualSide, frame.LongSide())}
	due := s.setting.LongSide == 0 || frame.TimeMS-s.chosenMS > keptMS
	if !due {
		search.try(s.setting, always)
		// A choice that was made before the trees came into view says nothing of their fruit.
		due = search.err == nil && search.best.uncertain() && foliageIn(search.best.Picture).share > 2*s.foliage+newFoliage
	}
	if due && search.best.Setting != usual {
		search.try(usual, always)
	}
	leastPixels := float64(urgentPixels)
	if picture := search.best.Picture; due && search.err == nil {
		trees := foliageIn(picture)
		s.chosenMS, s.foliage, leastPixels = frame.TimeMS, trees.share, smallPixels
		s.Blur = textureOf(picture, bounds(picture)).edgeWidth * float64(frame.LongSide()) / float64(usual.LongSide)
		search.run(trees)
	}
	if search.suitSize(leastPixels); search.err != nil {
		search.best.Picture.Close()
	}
	s.setting = search.best.Setting
	return search.best, search.err
}
