package detect

import (
	"context"
	"slices"
	"sync"
	"testing"

	. "bushel/internal/server/servertest"
)

func TestSlotsGoByRankThenByTurn(t *testing.T) {
	s := &slots{size: 1}
	busy := s.ticket(2)
	Must(t, busy.take(t.Context()))
	leaving, leave := context.WithCancel(t.Context())
	var served []int
	var jobs sync.WaitGroup
	waiting := func(n int) {
		Eventually(t, "the job waits", func() (ok bool) {
			s.change(func(s *slots) { ok = len(s.waiting) == n })
			return ok
		})
	}
	for i, rank := range []int{2, 1, 0, 1, 0} {
		jobs.Go(func() {
			ticket := s.ticket(rank)
			if ticket.take(t.Context()) == nil {
				served = append(served, i)
				ticket.release()
			}
		})
		waiting(i + 1)
	}
	jobs.Go(func() { _ = s.ticket(0).take(leaving) })
	waiting(6)
	leave()
	waiting(5)
	busy.release()
	jobs.Wait()
	if want := []int{2, 4, 1, 3, 0}; !slices.Equal(served, want) || s.taken != 0 {
		t.Errorf("served %v, want %v; %d slots stay taken", served, want, s.taken)
	}
}
