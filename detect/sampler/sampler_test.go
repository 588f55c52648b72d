package sampler

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"bushel/detect/motion"
	"bushel/schemas"
)

// samples returns the frames that are sampled in a segment at 30 frames a second, at a steady speed in picture
// sides a frame.
func samples(s Sampler, frames uint32, speed float64) (sampled []uint32) {
	s.Enter(&schemas.Segment{FirstFrame: 100, Frames: frames, EndMs: int64(frames) * 1000 / 30})
	for frame := uint32(100); frame < s.end; frame++ {
		if s.Wants(frame) && s.Sample(frame, motion.Motion{Affine: make([]float32, 6), Share: speed * s.Since(frame)}) {
			sampled = append(sampled, frame-100)
		}
	}
	return sampled
}

func TestSamplesFollowTheSpeed(t *testing.T) {
	for speed, want := range map[float64][]uint32{0: {0, 15}, 0.01: {0, 10, 20}, 0.02: {0, 5, 10, 15, 20, 25}} {
		if got := samples(Sampler{}, 30, speed); !slices.Equal(got, want) {
			t.Errorf("at %v: got %v, want %v", speed, got, want)
		}
	}
	if got := samples(Sampler{EveryFrame: true}, 30, 0); len(got) != 30 {
		t.Errorf("every frame gave %v", got)
	}
}

func TestNoFruitPassesBetweenSamples(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frames, speed := rapid.Uint32Range(1, 130).Draw(t, "frames"), rapid.Float64Range(0, 0.3).Draw(t, "speed")
		sampled := append(samples(Sampler{}, frames, speed), frames)
		for i, frame := range sampled[1:] {
			if step := frame - sampled[i]; sampled[0] != 0 || step > 20 || step > 1 && float64(step)*speed > 2*stepShare {
				t.Fatalf("sampled %v", sampled)
			}
		}
	})
}

func TestOnEveryFrameFruitIsEmbeddedAsItMovesAndAfterACut(t *testing.T) {
	const cut = 14
	s := Sampler{EveryFrame: true}
	s.Enter(&schemas.Segment{Frames: 30, EndMs: 1000})
	var embedded []uint32
	for frame := range s.end {
		moved := motion.Motion{Affine: make([]float32, 6), Share: 0.011}
		if frame == cut {
			moved = motion.Motion{}
		}
		if s.Embeds(frame, moved) {
			embedded = append(embedded, frame)
		}
		s.Sample(frame, moved)
	}
	if want := []uint32{0, 3, 6, 9, 12, cut, 17, 20, 23, 26, 29}; !slices.Equal(embedded, want) {
		t.Errorf("embedded %v, want %v", embedded, want)
	}
}
