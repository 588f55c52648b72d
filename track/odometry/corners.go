package odometry

import (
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
	// soughtKeyframes is how long a corner is sought after its last observation.
	soughtKeyframes = 2
	// nearestShare is how near an untriangulated corner may be, against the distance to the trees.
	nearestShare = 0.25
)

// Descriptor is the pattern around a corner.
type Descriptor [4]uint64

func (d *Descriptor) hamming(e *Descriptor) int {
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
	claims := make([]ranking, len(frame.Corners)) // of the features that chose each corner
	now, search := w.newest(), searchShare*frame.longSide()
	for i := range w.Features {
		f := &w.Features[i]
		l := &f.Landmark
		if !w.observedWithin(l, soughtKeyframes) {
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
			if off := offset.Minus(line.Times(along)); off.Dot(off) <= geometry.Square(search) {
				r.add(j, f.Descriptor.hamming(&frame.Corners[j].Descriptor))
			}
		}
		if r.clear(mostBits, ambiguousShare) {
			claims[r.best].add(i, descriptorBits-r.equalBits)
		}
	}
	for j, c := range frame.Corners {
		if claims[j].equalBits == 0 {
			unmatched = append(unmatched, c)
			continue
		}
		f := &w.Features[claims[j].best]
		f.Descriptor = c.Descriptor
		f.Landmark.observe(now, c.At, cornerNoise*frame.longSide())
	}
	return unmatched
}

func (w *Window) observedWithin(l *Landmark, keyframesAgo int) bool {
	return l.last().Keyframe >= w.back(keyframesAgo).Number
}

// renewFeatures undoes the matches that the adjustment could not explain, drops the features that lead nowhere, and
// starts new ones.
func (w *Window) renewFeatures(frame *Frame, unmatched []Corner) {
	now := w.newest()
	for i := range w.Features {
		l := &w.Features[i].Landmark
		if l.last().Keyframe == now.Number && slices.ContainsFunc(l.Observations, func(o observation) bool { return w.chi2(l, o) > outlierChi2 }) {
			l.forget(now.Number)
		}
	}
	w.Features = slices.DeleteFunc(w.Features, func(f feature) bool {
		return len(f.Landmark.Observations) < fewestViews && !w.observedWithin(&f.Landmark, soughtKeyframes)
	})
	for _, c := range unmatched {
		f := feature{Descriptor: c.Descriptor}
		f.Landmark.start(now, c.At, cornerNoise*frame.longSide(), w.Focal, w.InverseDepth, 1/nearestShare)
		w.Features = append(w.Features, f)
	}
}

// chi2 is an observation's squared error, in deviations. A landmark that is not ahead is taken to be a picture width out.
func (w *Window) chi2(l *Landmark, o observation) float64 {
	residual := geometry.Point{X: 1}
	if at, ahead := project(l.from(&w.Keyframes[w.indexOf(o.Keyframe)].Pose, l.InverseDepth), w.Focal); ahead {
		residual = at.Minus(o.at())
	}
	return residual.Dot(residual) / geometry.Square(float64(o.Noise))
}

// Match is a corner where it was last observed, and where a new frame shows it.
type Match struct {
	From, To geometry.Point
	landmark *Landmark
}

// Recognise matches a frame's corners, by their descriptors alone, to those last observed up to so many keyframes ago.
func (w *Window) Recognise(frame *Frame, keyframesAgo int) (matches []Match) {
	const mostBits, ambiguousShare = mostBits * 3 / 4, ambiguousShare * ambiguousShare // for lack of any other check
	if len(frame.rankings) != len(w.Features) {
		frame.rankings = make([]ranking, len(w.Features))
	}
	for i := range w.Features {
		f, r := &w.Features[i], &frame.rankings[i]
		if !w.observedWithin(&f.Landmark, keyframesAgo) {
			continue
		}
		if *r == (ranking{}) {
			for j := range frame.Corners {
				r.add(j, f.Descriptor.hamming(&frame.Corners[j].Descriptor))
			}
		}
		if r.clear(mostBits, ambiguousShare) {
			matches = append(matches, Match{f.Landmark.last().at(), frame.Corners[r.best].At, &f.Landmark})
		}
	}
	return matches
}

// ranking keeps the best two candidates for a match, by how many of their bits are equal.
type ranking struct{ best, equalBits, second int }

const descriptorBits = 256

func (r *ranking) add(candidate, hamming int) {
	if equalBits := descriptorBits - hamming; equalBits > r.equalBits {
		*r = ranking{candidate, equalBits, r.equalBits}
	} else if equalBits > r.second {
		r.second = equalBits
	}
}

func (r *ranking) clear(mostBits int, ambiguousShare float64) bool {
	hamming := descriptorBits - r.equalBits
	return hamming <= mostBits && float64(hamming) <= ambiguousShare*float64(descriptorBits-r.second)
}
