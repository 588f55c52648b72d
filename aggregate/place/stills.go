package place

import (
	"cmp"
	"math"
	"slices"
)

// unrelated reports whether a pose is a still that shares nothing with the one before.
func (p pose) unrelated() bool { return p.still && !p.measured }

func (c candidate) stills() bool { return c.samples[0].still }

// shown returns the stretches that a candidate's stills show, in order and without overlap.
func (o odometry) shown() (spans [][2]float64) {
	for _, centreM := range slices.Sorted(slices.Values(o.centreM)) {
		if last := len(spans) - 1; last >= 0 && centreM-o.widthM/2 <= spans[last][1] {
			spans[last][1] = centreM + o.widthM/2
		} else {
			spans = append(spans, [2]float64{centreM - o.widthM/2, centreM + o.widthM/2})
		}
	}
	return spans
}

// shownBefore reports whether a place in a still is also in an earlier one that the tracker could not relate to it.
// Its fruit would then be there twice, on a length that is covered once.
func (c candidate) shownBefore(o odometry, still int, alongM float64) bool {
	related := true
	for i := still - 1; i >= 0; i-- {
		related = related && !c.samples[i+1].unrelated()
		bandM := cmp.Or(c.samples[i].heightWidths(), 1) * o.widthM
		if !related && math.Abs(alongM-o.centreM[i]) < o.widthM/2 && math.Abs(o.aimM[still]-o.aimM[i]) < bandM/2 {
			return true
		}
	}
	return false
}

// layOut lays stills that nothing locates side by side, with equal gaps where they do not fill a length.
// It returns the gap, which lies half before the first still and half after the last.
func (c candidate) layOut(o odometry, lengthM float64) (gapM float64) {
	var starts []int
	for i, s := range c.samples {
		if i == 0 || s.unrelated() {
			starts = append(starts, i)
		}
	}
	if len(starts) < 2 {
		return 0
	}
	var runs [][]float64
	for n, start := range starts {
		_, end := c.leg(starts, n)
		runs = append(runs, o.centreM[start:end])
		lengthM -= slices.Max(runs[n]) - slices.Min(runs[n]) + o.widthM
	}
	gapM = max(lengthM/float64(len(runs)), 0)
	doneM := 0.0
	for _, run := range runs {
		shiftM := doneM + o.widthM/2 - slices.Min(run)
		for i := range run {
			run[i] += shiftM
		}
		doneM = slices.Max(run) + o.widthM/2 + gapM
	}
	return gapM
}
