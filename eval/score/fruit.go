package score

// Fruit shows whether a count is right because each fruit was counted once, or because errors cancel.
// Each counted identity stands for the true fruit that it lies on most often.
type Fruit struct {
	// Doubled is the share of true fruit that has two or more identities.
	Doubled float64 `json:"doubled"`
	// Precision is the distinct true fruit found, as a share of the count.
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

func (s *sequence) fruit() Fruit {
	// A box votes for the true box that it fits best. Closeness breaks ties between equal numbers of frames.
	const closeness = 1e-9
	votes := make([]float64, len(s.pairs))
	for _, contacts := range s.frames {
		best := map[int]contact{}
		for _, c := range contacts {
			if result := s.pairs[c.pair].result; c.iou >= sameFruitIoU && c.iou > best[result].iou {
				best[result] = c
			}
		}
		for _, c := range best {
			votes[c.pair] += 1 + closeness*c.iou
		}
	}
	chosen := map[int]int{} // each result identity's pair
	for i, p := range s.pairs {
		if rival, taken := chosen[p.result]; votes[i] > 0 && (!taken || votes[i] > votes[rival]) {
			chosen[p.result] = i
		}
	}
	identities := map[int]int{} // by true fruit
	doubled := 0
	for _, i := range chosen {
		truth := s.pairs[i].truth
		if identities[truth]++; identities[truth] == 2 {
			doubled++
		}
	}
	found, counted, all := len(identities), len(s.result.lengths), len(s.truth.lengths)
	return Fruit{Doubled: ratio(doubled, all), Precision: ratio(found, counted), Recall: ratio(found, all), F1: ratio(2*found, counted+all)}
}
