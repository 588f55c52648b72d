package score

import "math"

// hotaSteps divides IoU into the thresholds that HOTA averages over: 0.05 to 0.95.
const hotaSteps = 20

// hota follows Luiten and others: the geometric mean of detection and association accuracy.
func (s *sequence) hota() float64 {
	alignment := s.alignment()
	hits := make([][hotaSteps - 1]int32, len(s.pairs))
	for _, contacts := range s.frames {
		for _, c := range s.match(contacts, func(c contact) float64 { return alignment[c.pair] * c.iou }) {
			for step := range min(int(c.iou*hotaSteps+1e-9), hotaSteps-1) {
				hits[c.pair][step]++
			}
		}
	}
	var sum float64
	for step := range hotaSteps - 1 {
		var allHits, association float64
		for i := range s.pairs {
			n := float64(hits[i][step])
			allHits += n
			association += n * s.jaccard(i, n)
		}
		sum += math.Sqrt(association / (float64(len(s.truth.observations)+len(s.result.observations)) - allHits))
	}
	return sum / (hotaSteps - 1)
}

// alignment says how well each pair of identities could match over the whole sequence.
func (s *sequence) alignment() []float64 {
	shared := make([]float64, len(s.pairs))
	ofTruth, ofResult := make([]float64, len(s.truth.lengths)), make([]float64, len(s.result.lengths))
	for _, contacts := range s.frames {
		for _, c := range contacts {
			ofTruth[s.pairs[c.pair].truth] += c.iou
			ofResult[s.pairs[c.pair].result] += c.iou
		}
		for _, c := range contacts {
			shared[c.pair] += c.iou / (ofTruth[s.pairs[c.pair].truth] + ofResult[s.pairs[c.pair].result] - c.iou)
		}
		for _, c := range contacts {
			ofTruth[s.pairs[c.pair].truth], ofResult[s.pairs[c.pair].result] = 0, 0
		}
	}
	for i := range shared {
		shared[i] = s.jaccard(i, shared[i])
	}
	return shared
}

// jaccard turns the boxes that a pair shares into a share of the boxes that either has.
func (s *sequence) jaccard(pair int, shared float64) float64 {
	p := s.pairs[pair]
	return shared / (float64(s.truth.lengths[p.truth]+s.result.lengths[p.result]) - shared)
}
