package annotate

import (
	"cmp"
	"slices"

	"bushel/schemas"
)

const (
	// A box glides between observations up to this far apart, which covers one sampled frame that misses it while the drone hovers.
	// Across a longer time the fruit has probably left the view.
	longestGlideMS = 1100
	// A box is drawn this long before a fruit's first observation and after its last. Longer, and it drifts off the fruit.
	marginMS = 120
)

// mark is a fruit's box at one moment, in the source's pixels.
type mark struct {
	fruit                    uint32
	left, top, width, height float32
}

// visit is one fruit's observations, in order, for as long as it stays in view.
type visit struct {
	observations []*schemas.Observation
	first        bool // of this fruit's visits
}

func (v visit) startMS() int64 { return v.observations[0].TimeMs - marginMS }
func (v visit) endMS() int64   { return v.observations[len(v.observations)-1].TimeMs + marginMS }

// timeline gives boxes for every frame from the observations of a few.
type timeline struct {
	waiting, active []visit
	count           int
	// drift is the mean velocity of the fruit on each frame, for those that were seen there and nowhere near.
	drift map[uint32]velocity
}

// velocity is a sum, in pixels a millisecond.
type velocity struct{ right, down, terms float32 }

func newTimeline(observations []*schemas.Observation) *timeline {
	sorted := slices.SortedFunc(slices.Values(observations), func(a, b *schemas.Observation) int {
		return cmp.Or(cmp.Compare(a.Fruit, b.Fruit), cmp.Compare(a.TimeMs, b.TimeMs))
	})
	// A merge of two identities can leave a fruit with two boxes on one frame.
	sorted = slices.CompactFunc(sorted, func(a, b *schemas.Observation) bool { return a.Fruit == b.Fruit && a.TimeMs == b.TimeMs })
	t := &timeline{drift: map[uint32]velocity{}}
	for i, s := range sorted {
		first := i == 0 || sorted[i-1].Fruit != s.Fruit
		if first || s.TimeMs-sorted[i-1].TimeMs > longestGlideMS {
			t.waiting = append(t.waiting, visit{sorted[i : i+1], first})
			continue
		}
		current := &t.waiting[len(t.waiting)-1]
		current.observations = current.observations[:len(current.observations)+1]
		v, sum := between(sorted[i-1], s), t.drift[s.Frame]
		t.drift[s.Frame] = velocity{sum.right + v.right, sum.down + v.down, sum.terms + 1}
	}
	slices.SortStableFunc(t.waiting, func(a, b visit) int { return cmp.Compare(a.startMS(), b.startMS()) })
	return t
}

func between(a, b *schemas.Observation) velocity {
	ms := float32(b.TimeMs - a.TimeMs)
	return velocity{(b.Box.GetLeft() - a.Box.GetLeft()) / ms, (b.Box.GetTop() - a.Box.GetTop()) / ms, 1}
}

// at returns the boxes at a time, and how many fruit have been in view so far. Times may not go back.
func (t *timeline) at(timeMS int64) (marks []mark, count int) {
	for ; len(t.waiting) > 0 && t.waiting[0].startMS() <= timeMS; t.waiting = t.waiting[1:] {
		if t.active = append(t.active, t.waiting[0]); t.waiting[0].first {
			t.count++
		}
	}
	t.active = slices.DeleteFunc(t.active, func(v visit) bool { return v.endMS() < timeMS })
	for _, v := range t.active {
		marks = append(marks, t.place(v.observations, timeMS))
	}
	return marks, t.count
}

func (t *timeline) place(observations []*schemas.Observation, timeMS int64) mark {
	next, _ := slices.BinarySearchFunc(observations, timeMS, func(s *schemas.Observation, ms int64) int { return cmp.Compare(s.TimeMs, ms) })
	next = min(max(next, 1), len(observations)-1)
	a, b := observations[max(next-1, 0)], observations[next]
	m, v, ms := markOf(a), t.drift[a.Frame], float32(timeMS-a.TimeMs)
	if a != b {
		share := min(max(ms/float32(b.TimeMs-a.TimeMs), 0), 1)
		m.width += share * (b.Box.GetWidth() - m.width)
		m.height += share * (b.Box.GetHeight() - m.height)
		v = between(a, b)
	}
	m.left += ms * v.right / max(v.terms, 1)
	m.top += ms * v.down / max(v.terms, 1)
	return m
}

func markOf(s *schemas.Observation) mark {
	return mark{s.Fruit, s.Box.GetLeft(), s.Box.GetTop(), s.Box.GetWidth(), s.Box.GetHeight()}
}

func marksOn(frame uint32, observations []*schemas.Observation) (marks []mark) {
	for _, s := range observations {
		if s.Frame == frame {
			marks = append(marks, markOf(s))
		}
	}
	return marks
}
