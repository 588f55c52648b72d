package sourcetest

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"bushel/ingest/segmenter"
	"bushel/schemas"
)

func TestAnyTimestampsGiveAWellFormedFlight(t *testing.T) {
	sps, pps, idr, predicted := []byte{0x67, 0x42, 1}, []byte{0x68, 0x80, 1}, []byte{0x65, 0x88}, []byte{0x41, 0x9a}
	rapid.Check(t, func(t *rapid.T) {
		var s segmenter.Segmenter
		s.Start(segmenter.Format{Codec: schemas.Codec_CODEC_H264, ParameterSets: [][]byte{sps, pps}, LooseClock: rapid.Bool().Draw(t, "loose")})
		steps := rapid.SampledFrom([]int{33, 33, 33, 34, 133, -66, -33, 0, 400, 1500, -5000, 20_000})
		var now time.Duration
		shown, startsWithKey := 0, rapid.Bool().Draw(t, "starts with a keyframe")
		for i := range rapid.IntRange(1, 300).Draw(t, "pictures") {
			now += time.Duration(steps.Draw(t, "step")) * time.Millisecond
			p, unit := segmenter.Picture{Time: now, Hidden: i > 0 && rapid.IntRange(0, 20).Draw(t, "hidden") == 7}, predicted
			if i == 0 && startsWithKey || rapid.IntRange(0, 20).Draw(t, "key") == 7 {
				unit = idr
			}
			if !p.Hidden {
				shown++
			}
			if _, err := s.Push([][]byte{unit}, p); err != nil {
				t.Fatal(err)
			}
		}
		s.End("")
		segments := s.Take()
		segments[len(segments)-1].Last = true
		checkFlight(t, segments)
		if frames := frameCount(segments); frames > shown || startsWithKey && frames != shown {
			t.Fatalf("%d frames of %d", frames, shown)
		}
	})
}
