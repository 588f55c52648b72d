package odometry

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"bushel/internal/geometry"
)

const cameraHeight = 22

// hedge is a row of points along X, in fruit diameters, in front of a camera at the origin. Y is down.
type hedge struct {
	fruit, corners []r3.Vec
	landmarks      []Landmark
	random         *rand.Rand
}

func newHedge(seed uint64, distance float64, ground bool) *hedge {
	h := &hedge{random: rand.New(rand.NewPCG(seed, 1))}
	between := func(low, high float64) float64 { return low + (high-low)*h.random.Float64() }
	hanging := func() r3.Vec {
		return r3.Vec{X: between(-40, 160), Y: between(-15, cameraHeight-5), Z: distance + between(-7, 7)}
	}
	for range 400 {
		h.fruit, h.corners = append(h.fruit, hanging()), append(h.corners, hanging(), hanging())
		for i := 0; i < 2 && ground; i++ {
			h.corners = append(h.corners, r3.Vec{X: between(-40, 160), Y: cameraHeight, Z: distance + between(-12, 12)})
		}
	}
	h.landmarks = make([]Landmark, len(h.fruit))
	return h
}

// frame returns a portrait picture of it.
func (h *hedge) frame(from pose, focal float64) *Frame {
	frame := &Frame{Height: 16.0 / 9}
	shown := func(at r3.Vec, noise float64) (geometry.Point, float64, bool) {
		v := from.toCamera(r3.Sub(at, from.At))
		p, ahead := project(v, focal)
		p = p.Plus(geometry.Point{X: h.random.NormFloat64(), Y: h.random.NormFloat64()}.Times(noise))
		return p, focal / v.Z, ahead && math.Abs(p.X) < 0.5 && math.Abs(p.Y) < frame.Height/2
	}
	for i, at := range h.fruit {
		f := Fruit{Landmark: &h.landmarks[i]}
		if p, size, seen := shown(at, 0.002); seen {
			f = Fruit{Landmark: f.Landmark, At: p, Size: size * (0.85 + 0.03*float64(i%11)), Noise: 0.003, Sure: true}
		}
		frame.Fruit = append(frame.Fruit, f)
	}
	for i, at := range h.corners {
		if p, _, seen := shown(at, 0.001); seen {
			own := rand.New(rand.NewPCG(uint64(i), 2))
			frame.Corners = append(frame.Corners, Corner{p, Descriptor{own.Uint64(), own.Uint64(), own.Uint64(), own.Uint64()}})
		}
	}
	return frame
}

// walk carries a camera along it, looking a little down and swinging by up to so many radians. It returns the last pose.
func (h *hedge) walk(w *Window, focal, swing float64, change func(*Frame)) (last pose) {
	for step := range 24 {
		start := firstPose()
		last = start.moved(r3.Vec{X: -0.2}, r3.Vec{X: 3.5 * float64(step)})
		last = last.moved(r3.Scale(swing, r3.Vec{X: 0.4 * math.Sin(2.3*float64(step)), Y: math.Sin(float64(step))}), r3.Vec{})
		frame := h.frame(last, focal)
		change(frame)
		w.Add(frame)
		w.Start(frame.Fruit)
	}
	return last
}

func unchanged(*Frame) {}

func TestTheLensTheGroundAndEachHeightAreFound(t *testing.T) {
	for seed, focalMM := range []float64{24, 28, 35, 50, 70} {
		focal, w := focalMM/36*16/9, &Window{}
		h := newHedge(uint64(seed), 1.1*focalMM+10, true)
		h.walk(w, focal, 0.08, unchanged)
		if math.Abs(w.Focal/focal-1) > 0.05 || !w.Grounded() || !w.Calibrated {
			t.Fatalf("%g mm: a focal length of %.2f for %.2f, and the ground %+v", focalMM, w.Focal, focal, w.Ground)
		}
		placed := 0
		for i, at := range h.fruit {
			if p := w.Place(&h.landmarks[i]); len(h.landmarks[i].Observations) > 3 {
				if placed++; math.Abs(p.Height-(cameraHeight-at.Y)) > 0.7+0.05*p.Height {
					t.Errorf("%g mm: a fruit %.1f above the ground is at %+.2v", focalMM, cameraHeight-at.Y, p)
				}
			}
		}
		if placed < 40 {
			t.Errorf("%g mm: only %d fruit were placed", focalMM, placed)
		}
	}
}

func TestAStraightFlightShowsNoLensUnlessItIsGiven(t *testing.T) {
	const focal = 70.0 / 36 * 16 / 9
	guessed, given := &Window{}, &Window{}
	newHedge(1, 80, true).walk(guessed, focal, 0, unchanged)
	newHedge(1, 80, true).walk(given, focal, 0, func(f *Frame) { f.FocalMM = 70 })
	if guessed.Calibrated || !guessed.Grounded() || !given.Calibrated || math.Abs(given.Focal/focal-1) > 0.01 {
		t.Errorf("guessed %.2f (%v, ground %v); given %.2f (%v)", guessed.Focal, guessed.Calibrated, guessed.Grounded(), given.Focal, given.Calibrated)
	}
}

func TestTheUndersideOfACanopyIsNoGround(t *testing.T) {
	for seed := range uint64(12) {
		w := &Window{}
		newHedge(seed, 35, false).walk(w, 1.4, 0.08, func(*Frame) {
			if w.Grounded() {
				t.Fatalf("seed %d: found %+v", seed, w.Ground)
			}
		})
		if !w.HasParallax {
			t.Errorf("seed %d: too few corners were triangulated to tell", seed)
		}
	}
}

func TestABelievedGroundOutlastsAPlaneOfWeeds(t *testing.T) {
	h, w := newHedge(2, 35, true), &Window{}
	for i := range h.corners {
		// Further on, the ground is overgrown by a bank that rises steeply away from the camera.
		if at := &h.corners[i]; at.X > 45 && at.Y == cameraHeight {
			at.Z = 35 + (at.Z-35)/2
			at.Y -= 0.7 * (at.Z - 26)
		}
	}
	h.walk(w, 1.4, 0.03, unchanged)
	if !w.Grounded() || math.Abs(w.Ground.Plane.Camera-cameraHeight) > 1 {
		t.Errorf("the ground is %+v", w.Ground)
	}
}

func TestADetectionOfAnotherFruitIsRefuted(t *testing.T) {
	h, w := newHedge(3, 35, true), &Window{}
	last := h.walk(w, 1.4, 0.03, unchanged)
	frame := h.frame(last.moved(r3.Vec{}, r3.Vec{X: 3}), 1.4)
	wrong := slices.IndexFunc(frame.Fruit, func(f Fruit) bool { return f.Size > 0 && len(f.Observations) > 3 })
	frame.Fruit[wrong].At.Y += 1.5 * frame.Fruit[wrong].Size
	if got := w.Add(frame); !slices.Equal(got, []int{wrong}) {
		t.Errorf("refuted %v, want %d", got, wrong)
	}
}

func TestAReversedSceneIsTurnedBack(t *testing.T) {
	h, w := newHedge(4, 35, true), &Window{}
	h.walk(w, 1.4, 0, func(*Frame) {
		if w.Kept != 4 {
			return
		}
		// The cameras swing round the trees, where they flew past them.
		for i := range w.Keyframes {
			p := &w.Keyframes[i].Pose
			*p = p.moved(r3.Vec{Y: 2 * p.At.X / 35}, r3.Vec{X: -2 * p.At.X})
		}
		for i := range w.Features {
			w.restart(&w.Features[i].Landmark)
		}
		for i := range h.landmarks {
			w.restart(&h.landmarks[i])
		}
	})
	if w.turns() || !w.Grounded() {
		t.Errorf("the cameras still swing (%v), or the ground is lost: %+v", w.turns(), w.Ground)
	}
}
