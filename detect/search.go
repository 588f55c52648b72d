package detect

import (
	"math"

	"bushel/internal/decode"
)

const (
	// Fruit that had to be enlarged past enlargedPixels to be found is dull: ripe fruit is found at half that size.
	enlargedPixels = 44
	// handOverPixels is the size at which the network for dull fruit is shown it. The cost is its square.
	handOverPixels = 20
	// On fruit that seems smaller than this in the source, that network mostly finds the flaws of compression.
	leastSourcePixels = 38
	// handOverLoss is how much weaker it may be. Allowing more saves time, and loses most of a flight's fruit.
	handOverLoss = 0.05
)

// handOver gives dull fruit to the network that needs no such enlarging, if that is about as sure of it. The usual
// detector has vouched for the fruit first, since the other is readier to take soil and leaves for some.
func (r *Reader) handOver(frame *decode.Frame, best *finding) error {
	pixels := fruitPixels(best.candidates)
	width, height := frame.Size()
	sourcePixels := pixels * float64(max(width, height)) / float64(best.longSide)
	if best.longSide <= r.scale.longSide || pixels < enlargedPixels || sourcePixels < leastSourcePixels {
		return nil
	}
	dull, err := r.model.detector.ForDullFruit()
	if dull == nil || err != nil {
		return err
	}
	r.scale.detector = dull
	err = r.challenge(frame, best, int(math.Round(float64(best.longSide)*handOverPixels/pixels)), func(other finding) bool {
		return strength(other.candidates) > strength(best.candidates)-handOverLoss
	})
	r.scale.detector = best.detector
	return err
}
