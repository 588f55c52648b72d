package odometry

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"bushel/internal/geometry"
)

const (
	// cornerNoise is the deviation of a corner's place, as a share of the picture's long side.
	cornerNoise = 0.0015
	// A corner is known again if its descriptor differs in at most mostBits, and by no more than ambiguousShare of
	// what the next best candidate's does.
	mostBits, ambiguousShare = 70, 0.85
	// searchShare, of the long side, is how far a corner is sought from where the pose puts it.
	searchShare = 0.015
	// nearestShare is how near an untriangulated corner may be, against the distance to the trees.
	nearestShare = 0.25
)

// Descriptor is the pattern around a corner.
type Descriptor [4]uint64

func (d *Descriptor) differing(e *Descriptor) int {
	return bits.OnesCount64(d[0]^e[0]) + bits.OnesCount64(d[1]^e[1]) + bits.OnesCount64(d[2]^e[2]) + bits.OnesCount64(d[3]^e[3])
}

// Corner is a point of a picture that is not on fruit.
type Corner struct {
	At         geometry.Point
	Descriptor Descriptor
}

// feature is a corner that is followed, with its latest descriptor.
type feature struct {
	Landmark   Landmark
	Descriptor Descriptor
}

// matchCorners gives the features their observations in the newest keyframe, and returns the corners that none took.
// Each is sought along the stretch of its epipolar line that its depth allows.
func (w *Window) matchCorners(frame *Frame) (unmatched []Corner) {
	near := geometry.NewGrid(frame.longSide() / 32)
	for i, c := range frame.Corners {
		near.Add(c.At, i)
	}
	type claim struct{ feature, agreeing int }
	claims := make([]claim, len(frame.Corners))
	now, search := w.newest(), searchShare*frame.longSide()
	for i := range w.Features {
		f := &w.Features[i]
		l := &f.Landmark
		if !w.recent(l) {
			continue
		}
		far, farAhead := project(l.from(&now.Pose, max(l.InverseDepth-3*l.Deviation, 0)), w.Focal)
		closest, closestAhead := project(l.from(&now.Pose, min(l.InverseDepth+3*l.Deviation, max(l.InverseDepth, w.InverseDepth/nearestShare))), w.Focal)
		if !farAhead || !closestAhead {
			continue
		}
		line := closest.Minus(far)
		var r ranking
		for j := range near.Within(far.Plus(line.Times(0.5)), geometry.Point{X: math.Abs(line.X)/2 + search, Y: math.Abs(line.Y)/2 + search}) {
			offset := frame.Corners[j].At.Minus(far)
			along := min(max(offset.Dot(line)/(line.Dot(line)+math.SmallestNonzeroFloat32), 0), 1)
			if off := offset.Minus(line.Times(along)); off.Dot(off) <= square(search) {
				r.add(j, f.Descriptor.differing(&frame.Corners[j].Descriptor))
			}
		}
		if r.clear(mostBits, ambiguousShare) && r.agreeing > claims[r.best].agreeing {
			claims[r.best] = claim{i, r.agreeing}
		}
	}
	for j, c := range frame.Corners {
		if claims[j].agreeing == 0 {
			unmatched = append(unmatched, c)
			continue
		}
		f := &w.Features[claims[j].feature]
		f.Descriptor = c.Descriptor
		f.Landmark.observe(now, c.At, cornerNoise*frame.longSide())
	}
	return unmatched
}

// recent says that a landmark was observed on one of the two keyframes before the newest.
func (w *Window) recent(l *Landmark) bool {
	return l.lastKeyframe() >= w.Keyframes[max(0, len(w.Keyframes)-3)].Number
}

// renewFeatures undoes the matches that the adjustment could not explain, drops the features that lead nowhere, and
// starts new ones.
func (w *Window) renewFeatures(frame *Frame, unmatched []Corner) {
	now := w.newest()
	for i := range w.Features {
		if l := &w.Features[i].Landmark; l.lastKeyframe() == now.Number && !w.fits(l) {
			l.forget(now.Number)
		}
	}
	w.Features = slices.DeleteFunc(w.Features, func(f feature) bool {
		return len(f.Landmark.Observations) < fewestViews && !w.recent(&f.Landmark)
	})
	for _, c := range unmatched {
		f := feature{Descriptor: c.Descriptor}
		f.Landmark.start(now, c.At, w.Focal, w.InverseDepth, 1/nearestShare)
		f.Landmark.observe(now, c.At, cornerNoise*frame.longSide())
		w.Features = append(w.Features, f)
	}
}

// fits says that a landmark explains all its observations.
func (w *Window) fits(l *Landmark) bool {
	return !slices.ContainsFunc(l.Observations, func(o observation) bool { return w.chi2(l, o) > outlierChi2 })
}

// chi2 is an observation's squared error, in deviations. A landmark that is not ahead is taken to be a picture width out.
func (w *Window) chi2(l *Landmark, o observation) float64 {
	miss := geometry.Point{X: 1}
	if at, ahead := project(l.from(&w.Keyframes[w.indexOf(o.Keyframe)].Pose, l.InverseDepth), w.Focal); ahead {
		miss = at.Minus(o.at())
	}
	return miss.Dot(miss) / square(float64(o.Noise))
}

// Match is one corner in the last frame's picture and in the next one's.
type Match struct{ From, To geometry.Point }

// Recognise matches corners to those of the last frame by their descriptors alone, wherever they lie.
func (w *Window) Recognise(corners []Corner) (matches []Match) {
	if len(w.Keyframes) > 0 {
		for f, at := range w.recognise(corners, w.newest().Number) {
			matches = append(matches, Match{f.Landmark.Observations[len(f.Landmark.Observations)-1].at(), at})
		}
	}
	return matches
}

// recognise yields the features, last seen on a keyframe or later, that are clearly like one of the corners, and its place.
func (w *Window) recognise(corners []Corner, keyframe uint32) iter.Seq2[*feature, geometry.Point] {
	const mostBits, ambiguousShare = mostBits * 3 / 4, ambiguousShare * ambiguousShare // for lack of any other check
	return func(yield func(*feature, geometry.Point) bool) {
		for i := range w.Features {
			f := &w.Features[i]
			if f.Landmark.lastKeyframe() < keyframe {
				continue
			}
			var r ranking
			for j := range corners {
				r.add(j, f.Descriptor.differing(&corners[j].Descriptor))
			}
			if r.clear(mostBits, ambiguousShare) && !yield(f, corners[r.best].At) {
				return
			}
		}
	}
}

// ranking keeps the best two candidates for a match, by how many bits they agree in.
type ranking struct{ best, agreeing, second int }

const descriptorBits = 256

func (r *ranking) add(candidate, differing int) {
	if agreeing := descriptorBits - differing; agreeing > r.agreeing {
		*r = ranking{candidate, agreeing, r.agreeing}
	} else if agreeing > r.second {
		r.second = agreeing
	}
}

func (r *ranking) clear(mostBits int, ambiguousShare float64) bool {
	differing := descriptorBits - r.agreeing
	return differing <= mostBits && float64(differing) <= ambiguousShare*float64(descriptorBits-r.second)
}
