package detect

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"bushel/schemas"
)

// looks returns the frames that are looked at in a segment at 30 frames a second, at a steady speed in picture
// sides a frame.
func looks(p pace, frames uint32, speed float64) (looked []uint32) {
	p.enter(&schemas.Segment{FirstFrame: 100, Frames: frames, EndMs: int64(frames) * 1000 / 30})
	for frame := uint32(100); frame < p.end; frame++ {
		if p.wants(frame) && p.step(frame, motion{affine: make([]float32, 6), share: speed * float64(frame-p.looked)}) {
			looked = append(looked, frame-100)
		}
	}
	return looked
}

func TestLooksFollowTheSpeed(t *testing.T) {
	for speed, want := range map[float64][]uint32{0: {0, 15}, 0.01: {0, 10, 20}, 0.02: {0, 5, 10, 15, 20, 25}} {
		if got := looks(pace{}, 30, speed); !slices.Equal(got, want) {
			t.Errorf("at %v: got %v, want %v", speed, got, want)
		}
	}
	if got := looks(pace{everyFrame: true}, 30, 0); len(got) != 30 {
		t.Errorf("every frame gave %v", got)
	}
}

func TestNoFruitPassesBetweenLooks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frames, speed := rapid.Uint32Range(1, 130).Draw(t, "frames"), rapid.Float64Range(0, 0.3).Draw(t, "speed")
		looked := append(looks(pace{}, frames, speed), frames)
		for i, frame := range looked[1:] {
			if step := frame - looked[i]; looked[0] != 0 || step > 20 || step > 1 && float64(step)*speed > 2*stepShare {
				t.Fatalf("looked at %v", looked)
			}
		}
	})
}

func TestOnEveryFrameFruitIsDescribedAsItMovesAndAfterACut(t *testing.T) {
	const cut = 14
	p := pace{everyFrame: true}
	p.enter(&schemas.Segment{Frames: 30, EndMs: 1000})
	var described []uint32
	for frame := range p.end {
		moved := motion{affine: make([]float32, 6), share: 0.011}
		if frame == cut {
			moved = motion{}
		}
		if p.describes(frame, moved) {
			described = append(described, frame)
		}
		p.step(frame, moved)
	}
	if want := []uint32{0, 3, 6, 9, 12, cut, 17, 20, 23, 26, 29}; !slices.Equal(described, want) {
		t.Errorf("described %v, want %v", described, want)
	}
}
