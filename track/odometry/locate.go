package odometry

import (
	"math"
	"slices"
)

const (
	// plentyOfFruit give a pose that is safe from a few false matches.
	plentyOfFruit = 25
	// fewestInliers landmarks make a pose. With fewer the window starts again, since a false pose would outlast them.
	fewestInliers = 12
	// strayDiameters is further than wind, or a leaf that hides half of it, moves a fruit's box.
	strayDiameters = 0.45
)

// locate gives the newest keyframe a first pose, by the fruit and, where that is few, by corners that are unmistakable.
func (w *Window) locate(frame *Frame, fruit []*Landmark) {
	landmarks := thinned(fruit)
	if len(fruit) < plentyOfFruit {
		for _, m := range w.Recognise(frame, 1) {
			l := *m.landmark
			l.Observations = slices.Clip(l.Observations)
			l.observe(w.newest(), m.To, cornerNoise*frame.longSide())
			landmarks = append(landmarks, &l)
		}
	}
	for _, leniency := range []float64{100, 30, 10, 3, 1} {
		w.adjust(landmarks, len(w.Keyframes)-1, leniency)
	}
}

// sound says that the newest pose explains enough corners and sure fruit, and puts most of that fruit where its size allows.
func (w *Window) sound(frame *Frame) bool {
	inliers, plausible := 0, 0
	inlier := func(l *Landmark) bool {
		return l.last().Keyframe == w.newest().Number && w.chi2(l, l.last()) < outlierChi2
	}
	for i := range w.Features {
		if inlier(&w.Features[i].Landmark) {
			inliers++
		}
	}
	for _, f := range frame.Fruit {
		if f.Sure && inlier(f.Landmark) {
			inliers++
			if math.Abs(math.Log(f.InverseDepth*w.Focal/f.Prior)) < sizeDeviation {
				plausible++
			} else {
				plausible--
			}
		}
	}
	return inliers >= fewestInliers && plausible > -fewestFruit
}

// mismatches takes back the newest observations that lie far from their fruit. It trusts only a pose that corners support,
// and that nearly all sure fruit fits.
func (w *Window) mismatches(frame *Frame) (found []int) {
	now, fitting, straying := w.newest(), 0, 0
	for i, f := range frame.Fruit {
		if f.last().Keyframe != now.Number {
			continue
		}
		at, _ := project(f.from(&now.Pose, f.InverseDepth), w.Focal)
		strays := !(at.Minus(f.At).Length() < max(strayDiameters*f.Size, 3*f.Noise))
		// One that resumed from an old place may itself be what is wrong.
		if strays && !f.Resumed {
			found = append(found, i)
		}
		if f.Sure && strays {
			straying++
		} else if f.Sure {
			fitting++
		}
	}
	if !w.HasParallax || fitting < fewestFruit+3*straying {
		return nil
	}
	for _, i := range found {
		frame.Fruit[i].forget(now.Number)
	}
	return found
}
