package odometry

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"bushel/internal/geometry"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	// roughness is how far clods and grass stand off the ground's plane, in fruit diameters.
	roughness = 1.3
	// steepest is the cosine of the largest angle between the picture's up and the ground's: the camera's tilt and the slope.
	// From beyond farDiameters the lens is likely long, which makes any tilt seem steeper.
	steepest, steepestFromAfar, farDiameters = 0.55, 0.2, 80
	// mostRoll is the sine of the most that the ground leans in the picture: a slope along the row, and the camera's roll.
	mostRoll = 0.3
	// lowestCamera is the least height of a camera, against its distance to the trees. A plane through the camera itself
	// has nothing beneath it either: it is the picture's lower edge.
	lowestCamera = 0.2
	// leastSupport is how many more points the ground must have on it than speak against it. A point just above it cancels
	// aboveCost of them, and one beneath it twice that. Less takes the underside of a canopy for ground; more loses it in weeds.
	leastSupport, aboveCost = 15, 3
	// Each frame that finds the ground lets it be carried through groundCredit more keyframes. It is believed once three have found the same.
	groundCredit = 3
	// planeTries is how many planes are drawn through three of the lowest points.
	planeTries = 64
)

// plane is the points at a height of 0, in the frame of the newest camera.
type plane struct {
	Up r3.Vec
	// Camera is the camera's height.
	Camera float64
}

func (p plane) height(at r3.Vec) float64 { return p.Camera + r3.Dot(p.Up, at) }

// ground is the plane last found, and for how many more keyframes it stands without being found again.
type ground struct {
	Plane    plane
	Left     int
	Believed bool
}

// carry expresses the ground in the frame of another camera.
func (g *ground) carry(from, to *pose) {
	up := from.toWorld(g.Plane.Up)
	g.Plane = plane{to.toCamera(up), g.Plane.Camera + r3.Dot(up, r3.Sub(to.At, from.At))}
}

// scenePoint is a triangulated corner in the frame of the newest camera.
type scenePoint struct {
	at r3.Vec
	// deviation is one deviation of its place, which is least sure along its ray.
	deviation r3.Vec
}

// variance is that of a ground point's height, from roughness and its own deviation.
func (p plane) variance(s scenePoint) float64 {
	return geometry.Square(roughness) + geometry.Square(r3.Dot(p.Up, s.deviation))
}

// offset returns a point's height in deviations.
func (p plane) offset(s scenePoint) float64 {
	return p.height(s.at) / math.Sqrt(p.variance(s))
}

// support tells a ground from any other plane that some points lie on. Ground is a surface, so few points lie just
// above it, where a cut through a canopy has as many as on it. Trees stand on it, and it has nothing beneath it.
func (p plane) support(points []scenePoint) int {
	on, justAbove, standing, beneath := p.sort(points)
	return min(on, 4*standing) - aboveCost*(justAbove+2*beneath)
}

// sort counts the points by their height. Only those that are placed precisely can be on the plane.
func (p plane) sort(points []scenePoint) (on, justAbove, standing, beneath int) {
	for _, s := range points {
		switch offset := p.offset(s); {
		case offset < -2:
			beneath++
		case offset > 3:
			standing++
		case offset > 1:
			justAbove++
		case offset > -1 && math.Abs(r3.Dot(p.Up, s.deviation)) < roughness:
			on++
		}
	}
	return on, justAbove, standing, beneath
}

// refit returns the least-squares plane of the points on this one. It fits the inverse depth, which is what was measured.
func (p plane) refit(points []scenePoint) plane {
	var information symmetric
	var gradient r3.Vec
	for _, s := range points {
		if offset := p.offset(s); math.Abs(offset) < 2 {
			weight := 1 / p.variance(s) / geometry.Square(1+geometry.Square(offset))
			information.add(s.at, weight)
			gradient = r3.Sub(gradient, r3.Scale(weight, s.at))
		}
	}
	covariance := information.inverse()
	normal := covariance.times(gradient)
	return plane{r3.Unit(normal), 1 / r3.Norm(normal)}
}

// findGround looks for the ground among the corners, by RANSAC. Fruit has no say: the lowest fruit is not the ground.
func (w *Window) findGround(points []scenePoint) {
	precise := 0
	for _, s := range points {
		if r3.Norm(s.deviation) < roughness {
			precise++
		}
	}
	w.HasParallax = precise >= leastSupport
	var best plane
	least := leastSupport
	if w.Grounded() {
		least = 1 // it is only followed, and not sought among all planes
	}
	most, leastUp := least-1, steepest
	if w.InverseDepth*farDiameters < 1 {
		leastUp = steepestFromAfar
	}
	// A ground that is believed gives way only to points beneath it, and not to a plane that weeds happen to make.
	possible := func(p plane) bool {
		return -p.Up.Y > leastUp && math.Abs(p.Up.X) < mostRoll && p.Camera > lowestCamera/w.InverseDepth && (!w.Grounded() || w.continues(p))
	}
	try := func(p plane) {
		if !possible(p) {
			return
		}
		if p = p.refit(points); possible(p) {
			if support := p.support(points); support > most {
				best, most = p, support
			}
		}
	}
	if w.Ground.Left > 0 {
		try(w.Ground.Plane)
	}
	slices.SortStableFunc(points, func(a, b scenePoint) int { return cmp.Compare(b.at.Y, a.at.Y) })
	random := rand.New(rand.NewPCG(uint64(w.newest().Number), 0))
	for n := 0; n < planeTries && len(points) >= leastSupport; n++ {
		// The lowest few first, then ever more of them.
		lowest := points[:leastSupport+(len(points)-leastSupport)*n/(2*planeTries)]
		a, b, c := lowest[random.IntN(len(lowest))].at, lowest[random.IntN(len(lowest))].at, lowest[random.IntN(len(lowest))].at
		up := r3.Unit(r3.Cross(r3.Sub(b, a), r3.Sub(c, a)))
		up = r3.Scale(math.Copysign(1, -up.Y), up)
		try(plane{up, -r3.Dot(up, a)})
	}
	if most < least {
		if on, _, _, beneath := w.Ground.Plane.sort(points); beneath > on/4+leastSupport {
			w.Ground = ground{}
		}
		return
	}
	try(best)
	if w.Ground.Left == 0 || !w.continues(best) {
		w.Ground = ground{}
	}
	left := min(w.Ground.Left+groundCredit, driftKeyframes)
	w.Ground = ground{best, left, w.Ground.Believed || left > 2*groundCredit}
}

// continues says that a plane has about the ground's tilt, and puts the trees' feet at its height.
func (w *Window) continues(p plane) bool {
	const sameTilt = 0.95 // a cosine: 18 degrees
	feet := r3.Vec{Z: 1 / w.InverseDepth}
	feet = r3.Sub(feet, r3.Scale(p.height(feet), p.Up))
	return r3.Dot(p.Up, w.Ground.Plane.Up) > sameTilt && math.Abs(w.Ground.Plane.height(feet)) < 2*roughness
}

func (w *Window) scenePoints() (points []scenePoint) {
	now := &w.newest().Pose
	for i := range w.Features {
		if l := &w.Features[i].Landmark; len(l.Observations) >= fewestViews && l.Deviation < l.InverseDepth/4 {
			points = append(points, scenePoint{
				r3.Scale(1/l.InverseDepth, l.from(now, l.InverseDepth)), r3.Scale(l.Deviation/geometry.Square(l.InverseDepth), now.toCamera(l.Direction)),
			})
		}
	}
	return points
}
