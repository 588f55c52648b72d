package segmenter

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestTimesDoNotDependOnTheContainersRounding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rate := rapid.SampledFrom([]float64{10, 15, 24 / 1.001, 24, 25, 30 / 1.001, 30, 48, 50, 60 / 1.001, 60, 120 / 1.001}).Draw(t, "rate")
		offset := float64(rapid.IntRange(0, 2_000_000).Draw(t, "offset in microseconds")) / 1e6
		tick := rapid.SampledFrom([]float64{1e-3, 1 / 90e3}).Draw(t, "tick")
		var exact, rounded clock
		var want, got []*Picture
		for frame := range 2000 {
			seconds := float64(frame) / rate
			want = append(want, exact.push(&Picture{Time: time.Duration(seconds * 1e9)})...)
			got = append(got, rounded.push(&Picture{Time: time.Duration(math.Round((seconds+offset)/tick) * tick * 1e9)})...)
		}
		for frame := range 2000 {
			if got[frame].Time != want[frame].Time || math.Abs(got[frame].Time.Seconds()-float64(frame)/rate) > 0.000501 {
				t.Fatalf("frame %d is at %v, and at %v without rounding", frame, got[frame].Time, want[frame].Time)
			}
		}
	})
}
