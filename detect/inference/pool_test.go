package inference

import (
	"image"
	"testing"
)

func TestOnlyIdleSessionsAreEvictedOldestFirst(t *testing.T) {
	var p pool
	busy := p.acquire(nil, image.Pt(0, 0))
	for i := range 2 * keptSessions {
		p.release(p.acquire(nil, image.Pt(1, i)))
	}
	if len(p.entries) != keptSessions || p.entries[0] != busy || p.entries[1].size.Y != keptSessions+1 {
		t.Errorf("%d sessions are open, from %+v", len(p.entries), p.entries[:2])
	}
}
