package odometry

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"bushel/internal/geometry"
)

// undoReversal escapes from the Necker reversal: a scene turned inside out, under a camera that swings round it, gives
// nearly the same pictures as the true scene under a camera that flies past. The first frames can fall into it while they
// have little parallax, and no small step leads out. So a window that turns is also solved from a start that does not.
func (w *Window) undoReversal(adjusted []*Landmark, fruit []Fruit) {
	if len(w.Keyframes) < fewestViews || !w.turns() {
		return
	}
	rival := Window{Focal: w.Lens.Focal, Lens: w.Lens, InverseDepth: w.InverseDepth * w.Focal / w.Lens.Focal, HasParallax: w.HasParallax}
	rival.Keyframes = w.slid(adjusted)
	copies := make([]*Landmark, len(adjusted))
	for i, l := range adjusted {
		copies[i] = new(*l)
		rival.restart(copies[i])
	}
	for _, leniency := range []float64{10, 3, 3, 1, 1} {
		rival.adjust(copies, 1, leniency)
	}
	const clearly = 0.8 // a near tie is the same solution, and would only cost the ground
	if rival.cost(copies, 1) < clearly*w.cost(adjusted, 1) {
		w.Keyframes, w.Focal, w.Ground = rival.Keyframes, rival.Focal, ground{}
		for i := range w.Features {
			w.restart(&w.Features[i].Landmark)
		}
		for _, f := range fruit {
			w.restart(f.Landmark)
		}
	}
}

// slid returns keyframes that face one way, and are as far apart as the picture's usual shift suggests.
func (w *Window) slid(landmarks []*Landmark) []keyframe {
	rights, downs := make([][]geometry.Weighted, len(w.Keyframes)), make([][]geometry.Weighted, len(w.Keyframes))
	for _, l := range landmarks {
		for i := 1; i < len(l.Observations); i++ {
			before, now := l.Observations[i-1], l.Observations[i]
			if k := w.indexOf(now.Keyframe); w.Keyframes[k-1].Number == before.Keyframe {
				shift := before.at().Minus(now.at())
				rights[k], downs[k] = append(rights[k], geometry.Weighted{Value: shift.X, Weight: 1}), append(downs[k], geometry.Weighted{Value: shift.Y, Weight: 1})
			}
		}
	}
	keyframes, p := slices.Clone(w.Keyframes), firstPose()
	for k := range keyframes {
		p.At = r3.Add(p.At, r3.Scale(1/(w.InverseDepth*w.Focal), r3.Vec{X: geometry.Median(rights[k]), Y: geometry.Median(downs[k])}))
		keyframes[k].Pose = p
	}
	return keyframes
}

// restart triangulates a landmark afresh, or forgets one that has no observation left.
func (w *Window) restart(l *Landmark) {
	if len(l.Observations) == 0 {
		*l = Landmark{}
		return
	}
	first := l.Observations[0]
	p := &w.Keyframes[w.indexOf(first.Keyframe)].Pose
	l.Origin, l.Direction, l.InverseDepth = p.At, p.ray(first.at(), w.Focal), l.Prior/w.Focal
	w.triangulate(l, 100)
	w.triangulate(l, 10)
}
