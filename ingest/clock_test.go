package ingest

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"bushel/schemas"
)

func TestTimesDoNotDependOnTheContainersRounding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate := rapid.SampledFrom([]float64{10, 15, 24 / 1.001, 24, 25, 30 / 1.001, 30, 48, 50, 60 / 1.001, 60, 120 / 1.001}).Draw(t, "rate")
		offset := float64(rapid.IntRange(0, 2_000_000).Draw(t, "offset in microseconds")) / 1e6
		tick := rapid.SampledFrom([]float64{1e-3, 1 / 90e3}).Draw(t, "tick")
		var exact, rounded clock
		var want, got []*picture
		for frame := range 2000 {
			seconds := float64(frame) / rate
			want = append(want, exact.push(&picture{time: time.Duration(seconds * 1e9)})...)
			got = append(got, rounded.push(&picture{time: time.Duration(math.Round((seconds+offset)/tick) * tick * 1e9)})...)
		}
		for frame := range 2000 {
			if got[frame].time != want[frame].time || math.Abs(got[frame].time.Seconds()-float64(frame)/rate) > 0.000501 {
				t.Fatalf("frame %d is at %v, and at %v without rounding", frame, got[frame].time, want[frame].time)
			}
		}
	})
}

func TestAnyTimestampsGiveAWellFormedFlight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := &feed{segmenter: &segmenter{}, clock: clock{loose: rapid.Bool().Draw(t, "loose")}, started: true}
		steps := rapid.SampledFrom([]int{33, 33, 33, 34, 133, -66, -33, 0, 400, 1500, -5000, 20_000})
		var segments []*schemas.Segment
		var now time.Duration
		shown := 0
		for i := range rapid.IntRange(1, 300).Draw(t, "pictures") {
			now += time.Duration(steps.Draw(t, "step")) * time.Millisecond
			p := &picture{time: now, hidden: i > 0 && rapid.IntRange(0, 20).Draw(t, "hidden") == 7}
			p.Data, p.Key = []byte{1}, rapid.IntRange(0, 20).Draw(t, "key") == 7
			if !p.hidden {
				shown++
			}
			segments = append(segments, f.pass(p)...)
		}
		segments = append(segments, f.end("")...)
		segments[len(segments)-1].Last = true
		checkFlight(t, segments)
		if frameCount(segments) != shown {
			t.Fatalf("%d frames of %d", frameCount(segments), shown)
		}
	})
}

func TestSegmentsAreBounded(t *testing.T) {
	for _, c := range []struct {
		bytes int
		step  time.Duration
	}{{4 << 20, time.Second / 30}, {10, 0}} {
		var s segmenter
		data := make([]byte, c.bytes)
		for i := range 2500 {
			p := &picture{time: time.Duration(i) * c.step}
			p.Data, p.HasSets = data, true
			s.push(p)
			if len(s.pending) > 2*maxSegmentPictures || len(s.pending)*c.bytes > 2*maxSegmentBytes {
				t.Fatalf("%d pictures of %d bytes are pending", len(s.pending), c.bytes)
			}
		}
	}
}
