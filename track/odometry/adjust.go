package odometry

import (
	"math"
	"slices"

	"bushel/internal/geometry"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"
)

const (
	// outlierChi2 is the squared error, in deviations, at which an observation has half its weight.
	outlierChi2 = 4
	// A step of the solver is expected to turn a camera by no more than turnStep radians, to shift it by no more than
	// that share of the distance to the trees, and to change the focal length by focalStep. What the pictures cannot
	// tell then stays as it is.
	turnStep, focalStep = 0.03, 0.05
	// lensTurn, in radians, is more than a gimbal sways.
	lensTurn = 0.06
)

// poseTerms are a turn and a shift.
const poseTerms = 6

// adjustment is one Gauss-Newton step of bundle adjustment. The landmarks are eliminated one by one (the Schur
// complement), which leaves a small system in the free poses and, last, the logarithm of the focal length.
type adjustment struct {
	window *Window
	// fixed is how many of the oldest keyframes stay where they are.
	fixed int
	// leniency multiplies the observations' deviations, so that a poor start does not make outliers of them all.
	leniency float64

	terms       int
	information []float64 // upper triangle, by rows
	gradient    []float64 // negated, here and for each landmark
	couplings   []coupling
}

// coupling is the information that one term shares with the landmark in hand.
type coupling struct {
	term   int
	shared r3.Vec
}

// eliminated is a landmark's own part of the system.
type eliminated struct {
	covariance symmetric
	gradient   r3.Vec
	couplings  []coupling
}

// adjust refines the poses after the fixed ones, and the focal length, so that the landmarks fit their observations.
func (w *Window) adjust(landmarks []*Landmark, fixed int, leniency float64) {
	terms := poseTerms*(len(w.Keyframes)-fixed) + 1
	a := adjustment{window: w, fixed: fixed, leniency: leniency, terms: terms, information: make([]float64, terms*terms), gradient: make([]float64, terms)}
	observations := 0
	for _, l := range landmarks {
		observations += len(l.Observations)
	}
	a.couplings = make([]coupling, 0, poseTerms*observations+len(landmarks))
	rest := make([]eliminated, len(landmarks))
	for i, l := range landmarks {
		start := len(a.couplings)
		covariance, gradient := a.linearise(l)
		rest[i] = eliminated{covariance, gradient, a.couplings[start:]}
		a.eliminate(rest[i])
	}
	if step := a.solve(); step != nil {
		a.take(step, landmarks, rest)
	}
}

// take goes as much of a step as lowers the cost, since the step holds only near where it was worked out.
func (a *adjustment) take(step []float64, landmarks []*Landmark, rest []eliminated) {
	w := a.window
	keyframes, focal := slices.Clone(w.Keyframes), w.Focal
	before, moves := make([]Landmark, len(landmarks)), make([]r3.Vec, len(landmarks))
	for i, e := range rest {
		for _, c := range e.couplings {
			e.gradient = r3.Sub(e.gradient, r3.Scale(step[c.term], c.shared))
		}
		before[i], moves[i] = *landmarks[i], e.covariance.times(e.gradient)
	}
	cost := w.cost(landmarks, a.leniency)
	for _, share := range []float64{1, 0.3, 0.1, 0} {
		for i := a.fixed; i < len(keyframes); i++ {
			s := step[poseTerms*(i-a.fixed):]
			w.Keyframes[i].Pose = keyframes[i].Pose.moved(r3.Scale(share, r3.Vec{X: s[0], Y: s[1], Z: s[2]}), r3.Scale(share, r3.Vec{X: s[3], Y: s[4], Z: s[5]}))
		}
		w.Focal = focal * math.Exp(share*step[len(step)-1])
		for i, l := range landmarks {
			*l = before[i]
			l.move(r3.Scale(share, moves[i]))
		}
		if w.cost(landmarks, a.leniency) <= cost {
			return
		}
	}
}

// cost is what the adjustment minimises, in units of chi squared.
func (w *Window) cost(landmarks []*Landmark, leniency float64) float64 {
	sum, knee := geometry.Square(math.Log(w.Focal/w.Lens.Focal)/w.Lens.Deviation), outlierChi2*geometry.Square(leniency)
	for _, l := range landmarks {
		product := 1.0 // of what is summed as logarithms
		for _, o := range l.Observations {
			product *= 1 + w.chi2(l, o)/knee
		}
		sum += knee*math.Log(product) + geometry.Square((l.InverseDepth*w.Focal/l.Prior-1)/l.PriorDeviation)
	}
	return sum
}

// triangulate refines a landmark under the poses as they are.
func (w *Window) triangulate(l *Landmark, leniency float64) {
	a := adjustment{window: w, fixed: len(w.Keyframes), leniency: leniency}
	covariance, gradient := a.linearise(l)
	l.move(covariance.times(gradient))
	l.Deviation = math.Sqrt(covariance.zz)
}

// linearise adds a landmark's observations to the system, and returns its own part of it.
func (a *adjustment) linearise(l *Landmark) (covariance symmetric, gradient r3.Vec) {
	const damping = 1 // keeps a landmark whose observations are all outliers in place
	focal := a.window.Focal
	information := symmetric{xx: damping, yy: damping, zz: 1 / geometry.Square(l.PriorDeviation*l.Prior/focal)}
	gradient.Z = (l.Prior/focal - l.InverseDepth) * information.zz
	first, second := across(l.Direction)
	var withFocal r3.Vec
	for _, o := range l.Observations {
		index := a.window.indexOf(o.Keyframe)
		p := &a.window.Keyframes[index].Pose
		v := l.from(p, l.InverseDepth)
		at, ahead := project(v, focal)
		if !ahead {
			continue
		}
		residual, variance := o.at().Minus(at), geometry.Square(float64(o.Noise))
		weight := 1 / (variance + residual.Dot(residual)/(outlierChi2*geometry.Square(a.leniency)))
		moves := [3]r3.Vec{p.toCamera(first), p.toCamera(second), p.toCamera(r3.Sub(l.Origin, p.At))}
		var shared [poseTerms]r3.Vec
		// Each of the picture's axes: how it changes with v, its error, and its place, which is how it changes with the focal length.
		for _, axis := range [2]struct {
			slope        r3.Vec
			residual, at float64
		}{{r3.Vec{X: focal / v.Z, Z: -at.X / v.Z}, residual.X, at.X}, {r3.Vec{Y: focal / v.Z, Z: -at.Y / v.Z}, residual.Y, at.Y}} {
			own := r3.Vec{X: r3.Dot(axis.slope, moves[0]), Y: r3.Dot(axis.slope, moves[1]), Z: r3.Dot(axis.slope, moves[2])}
			information.add(own, weight)
			gradient = r3.Add(gradient, r3.Scale(weight*axis.residual, own))
			if a.terms == 0 {
				continue
			}
			last := a.terms - 1
			withFocal = r3.Add(withFocal, r3.Scale(weight*axis.at, own))
			a.information[last*a.terms+last] += weight * geometry.Square(axis.at)
			a.gradient[last] += weight * axis.at * axis.residual
			if index < a.fixed {
				continue
			}
			turn, shift, base := r3.Cross(axis.slope, v), r3.Scale(-l.InverseDepth, axis.slope), poseTerms*(index-a.fixed)
			slopes := [poseTerms]float64{turn.X, turn.Y, turn.Z, shift.X, shift.Y, shift.Z}
			for i, slope := range slopes {
				row := a.information[(base+i)*a.terms:][:a.terms]
				for j := i; j < poseTerms; j++ {
					row[base+j] += weight * slope * slopes[j]
				}
				row[last] += weight * slope * axis.at
				a.gradient[base+i] += weight * slope * axis.residual
				shared[i] = r3.Add(shared[i], r3.Scale(weight*slope, own))
			}
		}
		if index >= a.fixed {
			for i, s := range shared {
				a.couplings = append(a.couplings, coupling{poseTerms*(index-a.fixed) + i, s})
			}
		}
	}
	if a.terms > 0 {
		a.couplings = append(a.couplings, coupling{a.terms - 1, withFocal})
	}
	return information.inverse(), gradient
}

func (a *adjustment) eliminate(e eliminated) {
	for i, c := range e.couplings {
		gain, row := e.covariance.times(c.shared), a.information[c.term*a.terms:][:a.terms]
		a.gradient[c.term] -= r3.Dot(gain, e.gradient)
		for _, d := range e.couplings[i:] {
			row[d.term] -= r3.Dot(gain, d.shared)
		}
	}
}

// solve returns the step in the poses and the focal length, or nil if the system has none.
func (a *adjustment) solve() []float64 {
	last := a.terms - 1
	for term := range last {
		step := turnStep
		if term%poseTerms >= poseTerms/2 {
			step /= a.window.InverseDepth
		}
		a.information[term*a.terms+term] += 1 / geometry.Square(step)
	}
	lens := a.window.Lens
	a.information[last*a.terms+last] += 1/geometry.Square(focalStep) + 1/geometry.Square(lens.Deviation)
	a.gradient[last] += math.Log(lens.Focal/a.window.Focal) / geometry.Square(lens.Deviation)
	if a.fixed > 1 || !a.window.HasParallax || !a.window.turns() {
		a.information[last*a.terms+last] *= 1e6
	}
	var factors mat.Cholesky
	var step mat.VecDense
	if !factors.Factorize(mat.NewSymDense(a.terms, a.information)) || factors.SolveVecTo(&step, mat.NewVecDense(a.terms, a.gradient)) != nil {
		return nil
	}
	return step.RawVector().Data
}

// turns says that the camera has turned enough to tell its focal length. Flight in a straight line looks the same
// through any lens, and noise would choose one.
func (w *Window) turns() bool {
	return slices.ContainsFunc(w.Keyframes, func(k keyframe) bool {
		return r3.Norm(r3.Sub(k.Pose.Ahead, w.newest().Pose.Ahead)) > lensTurn
	})
}

// symmetric is a symmetric 3x3 matrix.
type symmetric struct{ xx, xy, xz, yy, yz, zz float64 }

// add adds the weighted outer product of a vector with itself.
func (s *symmetric) add(v r3.Vec, weight float64) {
	w := r3.Scale(weight, v)
	*s = symmetric{s.xx + w.X*v.X, s.xy + w.X*v.Y, s.xz + w.X*v.Z, s.yy + w.Y*v.Y, s.yz + w.Y*v.Z, s.zz + w.Z*v.Z}
}

func (s *symmetric) times(v r3.Vec) r3.Vec {
	return r3.Vec{X: s.xx*v.X + s.xy*v.Y + s.xz*v.Z, Y: s.xy*v.X + s.yy*v.Y + s.yz*v.Z, Z: s.xz*v.X + s.yz*v.Y + s.zz*v.Z}
}

func (s *symmetric) inverse() symmetric {
	xx, xy, xz := s.yy*s.zz-s.yz*s.yz, s.xz*s.yz-s.xy*s.zz, s.xy*s.yz-s.xz*s.yy
	k := 1 / (s.xx*xx + s.xy*xy + s.xz*xz)
	return symmetric{k * xx, k * xy, k * xz, k * (s.xx*s.zz - s.xz*s.xz), k * (s.xy*s.xz - s.xx*s.yz), k * (s.xx*s.yy - s.xy*s.xy)}
}
