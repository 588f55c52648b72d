package detect

import (
	"context"
	"slices"
	"sync"
)

// slots shares the right to compute: by rank, lowest first, and in order of asking within a rank.
type slots struct {
	size int

	mutex   sync.Mutex
	taken   int
	waiting []*ticket
}

// ticket is one job's place. It holds a slot or not, and belongs to one goroutine at a time.
type ticket struct {
	slots   *slots
	rank    int
	granted chan struct{}
	held    bool
}

func (s *slots) ticket(rank int) *ticket {
	return &ticket{slots: s, rank: rank, granted: make(chan struct{}, 1)}
}

// take waits for a slot. If the context ends first, the ticket holds none.
func (t *ticket) take(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	t.slots.change(func(s *slots) {
		s.waiting = append(s.waiting, t)
		slices.SortStableFunc(s.waiting, func(a, b *ticket) int { return a.rank - b.rank })
	})
	select {
	case <-t.granted:
		t.held = true
		return nil
	case <-ctx.Done():
		t.slots.change(func(s *slots) {
			if i := slices.Index(s.waiting, t); i >= 0 {
				s.waiting = slices.Delete(s.waiting, i, i+1)
			} else {
				<-t.granted
				s.taken--
			}
		})
		return ctx.Err()
	}
}

// release gives up the slot, if the ticket holds one.
func (t *ticket) release() {
	if t.held {
		t.held = false
		t.slots.change(func(s *slots) { s.taken-- })
	}
}

// change makes a change under the lock, and then hands out the free slots.
func (s *slots) change(change func(*slots)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change(s)
	for ; s.taken < s.size && len(s.waiting) > 0; s.taken++ {
		s.waiting[0].granted <- struct{}{}
		s.waiting = s.waiting[1:]
	}
}
