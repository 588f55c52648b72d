package segmenter

import (
	"testing"
	"time"
)

func TestSegmentsAreBounded(t *testing.T) {
	for _, c := range []struct {
		bytes int
		step  time.Duration
	}{{4 << 20, time.Second / 30}, {10, 0}} {
		var s cutter
		data := make([]byte, c.bytes)
		for i := range 2500 {
			p := &Picture{Time: time.Duration(i) * c.step}
			p.Data, p.HasSets = data, true
			s.push(p)
			s.done = nil
			if len(s.pending) > 2*maxSegmentPictures || len(s.pending)*c.bytes > 2*maxSegmentBytes {
				t.Fatalf("%d pictures of %d bytes are pending", len(s.pending), c.bytes)
			}
		}
	}
}
