package score

import (
	"cmp"
	"fmt"
	"slices"

	"bushel/internal/assign"
	"bushel/internal/files/mot"
	"bushel/schemas"
)

// sequence is all that the metrics need of two files: which identities touch on which frame, and how closely.
type sequence struct {
	truth, result side
	// pairs holds each true and result identity that ever touch.
	pairs []pair
	// frames leaves out those on which either side is empty.
	frames [][]contact
}

// side is one file. Its identities are renumbered from 0.
type side struct {
	observations []*schemas.Observation // by frame, then identity
	identity     map[uint32]int
	lengths      []int // the boxes of each identity
}

type pair struct{ truth, result int }

type contact struct {
	pair int
	iou  float64
}

func newSide(observations []*schemas.Observation) (side, error) {
	s := side{observations: slices.Clone(observations), identity: map[uint32]int{}}
	slices.SortFunc(s.observations, func(a, b *schemas.Observation) int {
		return cmp.Or(cmp.Compare(a.Frame, b.Frame), cmp.Compare(a.Fruit, b.Fruit))
	})
	for i, now := range s.observations {
		if now.Fruit == mot.NoIdentity {
			return s, fmt.Errorf("has a box without an identity on frame %d; detections need `bushel link` first", now.Frame+1)
		}
		if i > 0 && s.observations[i-1].Frame == now.Frame && s.observations[i-1].Fruit == now.Fruit {
			return s, fmt.Errorf("has identity %d twice on frame %d", now.Fruit, now.Frame+1)
		}
		if _, known := s.identity[now.Fruit]; !known {
			s.identity[now.Fruit] = len(s.lengths)
			s.lengths = append(s.lengths, 0)
		}
		s.lengths[s.identity[now.Fruit]]++
	}
	return s, nil
}

// on returns the identities and boxes of one frame.
func (s side) on(frame uint32) (identities []int, boxes []*schemas.Box) {
	i, _ := slices.BinarySearchFunc(s.observations, frame, func(s *schemas.Observation, frame uint32) int {
		return cmp.Compare(s.Frame, frame)
	})
	for ; i < len(s.observations) && s.observations[i].Frame == frame; i++ {
		identities = append(identities, s.identity[s.observations[i].Fruit])
		boxes = append(boxes, s.observations[i].Box)
	}
	return identities, boxes
}

func newSequence(truth, result []*schemas.Observation) (*sequence, error) {
	var s sequence
	var err error
	if s.truth, err = newSide(truth); err != nil {
		return nil, fmt.Errorf("the truth %w", err)
	}
	if s.result, err = newSide(result); err != nil {
		return nil, fmt.Errorf("the result %w", err)
	}
	places := map[pair]int{}
	for rest := s.truth.observations; len(rest) > 0; {
		frame := rest[0].Frame
		trueIDs, trueBoxes := s.truth.on(frame)
		resultIDs, resultBoxes := s.result.on(frame)
		rest = rest[len(trueIDs):]
		if len(resultIDs) == 0 {
			continue
		}
		touching, err := overlaps(trueBoxes, resultBoxes)
		if err != nil {
			return nil, fmt.Errorf("frame %d: %w", frame+1, err)
		}
		contacts := make([]contact, len(touching))
		for i, o := range touching {
			p := pair{trueIDs[o.truth], resultIDs[o.found]}
			place, known := places[p]
			if !known {
				place, places[p] = len(s.pairs), len(s.pairs)
				s.pairs = append(s.pairs, p)
			}
			contacts[i] = contact{place, o.iou}
		}
		s.frames = append(s.frames, contacts)
	}
	return &s, nil
}

// match returns the contacts of most summed weight that use no identity twice. Those of no weight are left out.
func (s *sequence) match(contacts []contact, weight func(contact) float64) []contact {
	edges := make([]assign.Edge, len(contacts))
	for i, c := range contacts {
		edges[i] = assign.Edge{Row: s.pairs[c.pair].truth, Col: s.pairs[c.pair].result, Cost: -weight(c)}
	}
	partner := map[int]int{}
	for _, e := range assign.Solve(edges) {
		partner[e.Row] = e.Col
	}
	return slices.DeleteFunc(slices.Clone(contacts), func(c contact) bool {
		result, matched := partner[s.pairs[c.pair].truth]
		return !matched || result != s.pairs[c.pair].result
	})
}
