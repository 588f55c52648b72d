package place

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"bushel/schemas"
)

// way is a way of filming. The way out and the way home are flown higher than the work, or nose first, so a flight's
// work is in the first of its ways that is more than a turn or a take-off.
type way int

const (
	sideOn way = iota
	alongAlley
	acrossFromAbove
	alongFromAbove
)

func (v *scene) way() way {
	switch {
	case v.view == schemas.ViewAlong:
		return alongAlley
	case v.lengthways:
		return alongFromAbove
	}
	return acrossFromAbove
}

func (v *scene) lengthM() float64 {
	byAlong := func(a, b r2.Vec) int { return cmp.Compare(a.X, b.X) }
	return max(slices.MaxFunc(v.camera, byAlong).X-slices.MinFunc(v.camera, byAlong).X, minPassM)
}

// scenesOf returns the scenes among some samples.
func (s finder) scenesOf(samples []sample) (scenes []*scene) {
	for _, c := range steadyCandidates(withAttitudes(samples, s.ground), s.ground) {
		if v := s.sceneOf(c); v != nil {
			scenes = append(scenes, v)
		}
	}
	return scenes
}

// hide keeps the scenes' samples from the search for side-on passes.
func hide(samples []sample, scenes []*scene) {
	for _, v := range scenes {
		first, _ := slices.BinarySearchFunc(samples, v.samples[0].timeMS, func(s sample, timeMS int32) int { return cmp.Compare(s.timeMS, timeMS) })
		for i := range v.samples {
			samples[first+i].heading = r2.Vec{}
		}
	}
}

// passesOf returns a pass for each row that a scene shows well, or else why there is none, if it was meant to show any.
func (s finder) passesOf(v *scene) (passes []*Pass, why string) {
	if !v.runsAlong(v.lane) || !v.followsGPS() {
		return nil, ""
	}
	if v.usual.pitch < -steepestTilt {
		return nil, "the camera looks straight down, or its telemetry does not name its long lens; fly it again looking down by 30 to 60 degrees, with subtitles on"
	}
	rows, why := v.wellSeen(s.ground)
	for _, row := range rows {
		passes = append(passes, s.passOf(v, row))
	}
	// The richest leads, since it is the surest to be on the map.
	slices.SortStableFunc(passes, func(a, b *Pass) int { return cmp.Compare(len(b.hanging), len(a.hanging)) })
	for _, p := range passes[min(1, len(passes)):] {
		p.abreast = true
	}
	return passes, why
}

// addScenes follows the search for side-on passes, and leaves the flight with those of the one way that is its work. It
// may say why a scene has no pass.
func (s finder) addScenes(scenes []*scene) (why string) {
	var workM [alongFromAbove + 1]float64
	for _, p := range s.Passes {
		if p.View == schemas.ViewSide && p.fruitPerM() >= bareFruitPerM {
			workM[sideOn] += p.highM - p.lowM
		}
	}
	passes, working := make([][]*Pass, len(scenes)), []*scene(nil)
	for i, v := range scenes {
		var whyNot string
		if passes[i], whyNot = s.passesOf(v); len(passes[i]) > 0 && passes[i][0].fruitPerM() >= bareFruitPerM {
			workM[v.way()], working = workM[v.way()]+v.lengthM(), append(working, v)
		}
		why = cmp.Or(why, whyNot)
	}
	work := sideOn
	for work < alongFromAbove && workM[work] < min(workShare*slices.Max(workM[work+1:]), enoughWorkM) {
		work++
	}
	s.Passes = slices.DeleteFunc(s.Passes, func(p *Pass) bool { return work != sideOn && !p.Named })
	for i, v := range scenes {
		if v.way() == work && !v.overWork(working) {
			s.Passes = append(s.Passes, passes[i]...)
		}
	}
	return why
}

// overWork reports whether a scene is higher than the work that is filmed in its way. The ground may rise, so heights are
// above the fruit.
func (v *scene) overWork(working []*scene) bool {
	var lowerM, restM float64
	for _, other := range working {
		switch {
		case other.way() != v.way():
		case v.dropM-other.dropM > overheadM:
			lowerM += other.lengthM()
		default:
			restM += other.lengthM()
		}
	}
	return lowerM > restM/2
}
