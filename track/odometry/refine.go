package odometry

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	// mostAdjusted bounds the fruit, and the corners, that the poses are fitted to. The rest is only triangulated.
	mostAdjusted = 150
	// fewestFruit give a scale.
	fewestFruit = 6
	// scaleBaseline is the path, as a share of the distance to the trees, by which a change of scale can be told from noise.
	scaleBaseline = 0.4
	// stretchKept is what each frame leaves of the stretch, most of which is drift, and no change in the fruit.
	stretchKept = 0.98
)

// refine adjusts the whole window, and triangulates all that it shows.
func (w *Window) refine(frame *Frame, sureFruit int) {
	var corners, all []*Landmark
	for i := range w.Features {
		if l := &w.Features[i].Landmark; len(l.Observations) > 1 {
			all = append(all, l)
			if l.last().Keyframe == w.newest().Number || len(l.Observations) >= fewestViews {
				corners = append(corners, l)
			}
		}
	}
	var fruit []*Landmark
	for _, f := range frame.Fruit {
		if len(f.Observations) > 1 {
			all = append(all, f.Landmark)
			if f.Sure {
				fruit = append(fruit, f.Landmark)
			}
		}
	}
	for _, l := range all {
		if l.last().Keyframe == w.newest().Number {
			w.triangulate(l, 10)
		}
	}
	adjusted, before := slices.Concat(thinned(fruit), thinned(corners)), w.span()
	for _, leniency := range []float64{3, 1, 1} {
		w.adjust(adjusted, 1, leniency)
	}
	w.followScale(frame, before, sureFruit)
	w.undoReversal(adjusted, frame.Fruit)
	for _, l := range all {
		w.triangulate(l, 1)
	}
}

// followScale records how much the adjustment stretched the world to suit the fruit's size, given the span before it.
// Fruit that is no longer observed is stretched alike.
func (w *Window) followScale(frame *Frame, before float64, sureFruit int) {
	if min(w.SureFruit, sureFruit) >= fewestFruit && before*w.InverseDepth > scaleBaseline {
		growth, centre := w.span()/before, w.Keyframes[0].Pose.At
		w.Stretch = stretchKept*w.Stretch - math.Log(growth)
		for _, f := range frame.Fruit {
			if len(f.Observations) == 0 {
				f.Origin, f.InverseDepth = r3.Add(centre, r3.Scale(growth, r3.Sub(f.Origin, centre))), f.InverseDepth/growth
			}
		}
	}
	w.SureFruit = sureFruit
}

// span is the length of the path from the oldest keyframe to the one before the newest.
func (w *Window) span() (length float64) {
	for i := 1; i < len(w.Keyframes)-1; i++ {
		length += r3.Norm(r3.Sub(w.Keyframes[i].Pose.At, w.Keyframes[i-1].Pose.At))
	}
	return length
}

// thinned returns up to mostAdjusted landmarks, spread evenly over the list.
func thinned(landmarks []*Landmark) []*Landmark {
	kept := make([]*Landmark, min(len(landmarks), mostAdjusted))
	for i := range kept {
		kept[i] = landmarks[i*len(landmarks)/len(kept)]
	}
	return kept
}
