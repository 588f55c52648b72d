// Package score compares tracks and detections with the truth, by the field's usual measures.
package score

import (
	"errors"
	"slices"

	"bushel/schemas"
)

const (
	// sameBoxIoU is where MOTA and IDF1 take two boxes for one.
	sameBoxIoU = 0.5
	// sameFruitIoU is looser, because it asks which fruit a box is on and not how well it fits.
	sameFruitIoU = 0.3
)

// Tracking holds a tracker's scores. Shares run from 0 to 1, but MOTA has no floor.
type Tracking struct {
	MOTA       float64 `json:"mota"`
	IDF1       float64 `json:"idf1"`
	HOTA       float64 `json:"hota"`
	IDSwitches int     `json:"id_switches"`
	Count      int     `json:"count"`
	TrueCount  int     `json:"true_count"`
	// CountError is a share of the true count, and positive for an overcount.
	CountError float64 `json:"count_error"`
	Fruit      Fruit   `json:"fruit"`
}

// Tracks scores a result against the truth. As in MOTChallenge, true boxes of confidence 0 are left out.
func Tracks(truth, result []*schemas.Observation) (Tracking, error) {
	truth = slices.DeleteFunc(slices.Clone(truth), func(s *schemas.Observation) bool { return s.Score == 0 })
	if len(truth) == 0 {
		return Tracking{}, errors.New("the truth holds no boxes with a confidence other than 0")
	}
	s, err := newSequence(truth, result)
	if err != nil {
		return Tracking{}, err
	}
	t := Tracking{IDF1: s.idf1(), HOTA: s.hota(), Fruit: s.fruit(), Count: len(s.result.lengths), TrueCount: len(s.truth.lengths)}
	t.MOTA, t.IDSwitches = s.mota()
	t.CountError = ratio(t.Count-t.TrueCount, t.TrueCount)
	return t, nil
}

// mota follows Bernardin and Stiefelhagen's CLEAR MOT: a match holds for as long as the boxes overlap enough.
func (s *sequence) mota() (mota float64, switches int) {
	const holdBonus = 1000
	heldUntil := make([]int, len(s.pairs)) // the frame after the pair's last match
	lastPair := map[int]int{}              // by true identity
	hits := 0
	for frame, contacts := range s.frames {
		for _, c := range s.match(contacts, func(c contact) float64 {
			switch {
			case c.iou < sameBoxIoU:
				return 0
			case frame > 0 && heldUntil[c.pair] == frame:
				return holdBonus + c.iou
			}
			return c.iou
		}) {
			truth := s.pairs[c.pair].truth
			if last, seen := lastPair[truth]; seen && last != c.pair {
				switches++
			}
			lastPair[truth], heldUntil[c.pair] = c.pair, frame+1
			hits++
		}
	}
	falseBoxes := len(s.result.observations) - hits
	return ratio(hits-falseBoxes-switches, len(s.truth.observations)), switches
}

// idf1 follows Ristani and others: identities are paired once, for the whole sequence.
func (s *sequence) idf1() float64 {
	shared := make([]float64, len(s.pairs))
	for _, contacts := range s.frames {
		for _, c := range contacts {
			if c.iou >= sameBoxIoU {
				shared[c.pair]++
			}
		}
	}
	all := make([]contact, len(s.pairs))
	for i := range all {
		all[i].pair = i
	}
	var hits float64
	for _, c := range s.match(all, func(c contact) float64 { return shared[c.pair] }) {
		hits += shared[c.pair]
	}
	return 2 * hits / float64(len(s.truth.observations)+len(s.result.observations))
}
