package place

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"bushel/internal/geometry"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// scene is a candidate that may show several rows, with its fruit placed in three dimensions.
type scene struct {
	candidate
	lane odometry
	view schemas.View
	// lengthways says that the camera looks along the rows more than across them.
	lengthways bool
	// usual is the camera in the middle of it, and camera each sample's place along the axis (X) and to its right (Y).
	usual  sample
	axes   axes
	camera []r2.Vec
	// meanM is the fruit's mean diameter, and dropM how far the usual fruit is below the camera.
	meanM, dropM    float64
	hanging, fallen []spot
}

// spot is a visit to a fruit, and where that hangs.
type spot struct {
	fruit
	index  uint32
	sample int
	// offset is from the camera, in the frame of the axis.
	offset r3.Vec
	// rank numbers its row among the scene's, from left to right.
	rank int
}

// steadyCandidates cuts samples into candidates in which the camera keeps its lane and its attitude, whatever that is.
func steadyCandidates(samples []sample, g *orchard.Ground) (candidates []candidate) {
	usable := func(s sample) bool {
		return s.row >= 0 && s.heading != (r2.Vec{})
	}
	for start, end := 0, 0; start < len(samples); start = end {
		first := samples[start]
		if end = start + 1; !usable(first) {
			continue
		}
		axis := g.Rows[first.row].Course
		alongM, rightM, direction := axis.Locate(first.at)
		recent, ahead := lane{alongM, rightM, first.heightM}, first.axes(direction).ahead
		for ; end < len(samples); end++ {
			s, before := samples[end], samples[end-1]
			_, _, direction = axis.Locate(s.at)
			now, stepM := s.axes(direction).ahead, r2.Norm(r2.Sub(s.at, before.at))
			if !usable(s) || s.afterGap || !s.still && stepM > jumpM || r3.Cos(ahead, now) < math.Cos(swingAngle) ||
				!recent.follow(s, before, axis) || s.row != before.row && !alongside(axis, g.Rows[s.row].Course) {
				break
			}
			ahead = r3.Add(ahead, r3.Scale(min(stepM/memoryM, 1), r3.Sub(now, ahead)))
		}
		c := candidate{samples: samples[start:end], axis: samples[(start+end)/2].row}
		candidates = append(candidates, c.withoutTurns(g.Rows[c.axis].Course))
	}
	return candidates
}

// sceneOf returns nil unless a candidate shows fruit from above the canopy or along the alley.
func (s finder) sceneOf(c candidate) *scene {
	axis := s.ground.Rows[c.axis].Course
	v := &scene{candidate: c, usual: c.samples[len(c.samples)/2], view: schemas.ViewAlong}
	var looks, pitches []geometry.Weighted
	for _, one := range c.samples {
		alongM, rightM, direction := axis.Locate(one.at)
		v.camera = append(v.camera, r2.Vec{X: alongM, Y: rightM})
		looks = append(looks, geometry.Weighted{Value: math.Abs(r2.Dot(one.heading, direction)), Weight: 1})
		pitches = append(pitches, geometry.Weighted{Value: one.pitch, Weight: 1})
	}
	v.lengthways, v.usual.pitch = geometry.Median(looks) > math.Sin(slantAngle), geometry.Median(pitches)
	if !v.lengthways && v.usual.pitch > -steepTilt {
		return nil
	}
	_, _, direction := axis.Locate(v.usual.at)
	v.axes = v.usual.axes(direction)
	v.hanging = append(v.spots(s.run, s.hanging, 0, axis), v.spots(s.run, s.behind, s.hanging.visits(), axis)...)
	if len(v.hanging) == 0 {
		return nil
	}
	v.fallen = v.spots(s.run, s.fallen, 0, axis)
	drop := -median(v.hanging, func(at spot) float64 { return at.offset.Z })
	v.meanM = v.meanDiameterM(c.scale(axis), drop)
	if v.dropM = drop * v.meanM; v.dropM > aboveM {
		v.view = schemas.ViewAbove
	} else if !v.lengthways {
		return nil
	}
	v.toMetres(drop)
	v.lane, _, _ = c.lane(axis)
	return v
}

// spots places one kind of fruit, in mean diameters. Its indices count from first.
func (v *scene) spots(r *Run, kind timeline, first uint32, axis orchard.Course) (spots []spot) {
	i := 0
	for _, index := range r.during(kind, v.samples[0].timeMS, v.samples[len(v.samples)-1].timeMS) {
		one := kind.visit(index)
		for v.samples[i].timeMS < one.timeMS {
			i++
		}
		if s := v.samples[i]; one.meanSize != 0 {
			_, _, direction := axis.Locate(s.at)
			ray := r3.Vec{X: float64(one.right) * rightUnit, Y: float64(one.down) * downUnit, Z: s.focal}
			spots = append(spots, spot{fruit: one, index: first + index, sample: i, offset: s.axes(direction).toRow(r3.Scale(1/one.meanWidths(), ray))})
		}
	}
	return spots
}

// median weighs fruit by its area in the picture, so that rows weigh the same at any distance.
func median(spots []spot, of func(spot) float64) float64 {
	values := make([]geometry.Weighted, len(spots))
	for i, at := range spots {
		values[i] = geometry.Weighted{Value: of(at), Weight: geometry.Square(at.meanWidths())}
	}
	return geometry.Median(values)
}

func quantile(spots []spot, share float64, of func(spot) float64) float64 {
	values := make([]float64, len(spots))
	for i, at := range spots {
		values[i] = of(at)
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}

// meanDiameterM joins the scale by GPS with that by the camera's height, given how many diameters it is above the fruit.
// Heights are from the place of take-off, so one that GPS contradicts is not of this ground.
func (v *scene) meanDiameterM(byGPS scale, drop float64) float64 {
	dropM := v.usual.heightM - canopyMiddleM
	byHeight := scale{dropM / drop, canopyMiddleSigmaM / dropM}
	if !(dropM > aboveM && byHeight.meanM > leastMeanM && byHeight.meanM < largestMeanM) {
		byHeight = scale{fruitM, fruitSigma}
	}
	if byGPS.meanM == 0 {
		return byHeight.meanM
	}
	byGPS.sigma = math.Hypot(byGPS.sigma, depthSigma)
	ratio, variance := math.Log(byHeight.meanM/byGPS.meanM), byGPS.sigma*byGPS.sigma+byHeight.sigma*byHeight.sigma
	if ratio*ratio > 4*variance {
		return byGPS.meanM
	}
	return byGPS.meanM * math.Exp(ratio*byGPS.sigma*byGPS.sigma/variance)
}

// toMetres scales the offsets. From above, a fruit that only its size placed is moved along its ray towards the usual drop.
func (v *scene) toMetres(drop float64) {
	for i := range v.hanging {
		at, scale := &v.hanging[i], v.meanM
		if v.view == schemas.ViewAbove && !at.triangulated() && at.offset.Z < 0 {
			bySize, byHeight := geometry.Square(fruitSigma*drop*v.meanM), geometry.Square(canopyMiddleSigmaM)
			scale *= math.Pow(-drop/at.offset.Z, bySize/(bySize+byHeight))
		}
		at.offset = r3.Scale(scale, at.offset)
	}
	for i := range v.fallen {
		v.fallen[i].offset = r3.Scale(v.meanM, v.fallen[i].offset)
	}
}

// followsGPS reports whether the video moves as GPS and the heading say, or does not tell.
func (v *scene) followsGPS() bool {
	var agreed, all float64
	for i := 1; i < len(v.samples); i++ {
		if stride, stepM := v.samples[i].strode(), v.camera[i].X-v.camera[i-1].X; !math.IsNaN(r3.Norm(stride)) {
			agreed, all = agreed+stepM*v.axes.toRow(stride).X, all+math.Abs(stepM)*r3.Norm(stride)
		}
	}
	return agreed >= all/2
}

// alongM is a fruit's place along the axis.
func (v *scene) alongM(at spot) float64 {
	alongM := v.camera[at.sample].X
	if i := at.sample; i > 0 {
		alongM -= (alongM - v.camera[i-1].X) * float64(v.samples[i].timeMS-at.timeMS) / float64(v.samples[i].timeMS-v.samples[i-1].timeMS)
	}
	return alongM + at.offset.X
}

// inView returns how far ahead of the camera a line along the rows enters and leaves the picture, and its least depth
// there, which is infinite if it is never in it. The line is so many metres to the right and above.
func (v *scene) inView(rightM, upM float64) (fromM, toM, depthM float64) {
	const stepM, furthestM = 0.1, 40.0
	fromM, toM, depthM = math.Inf(1), math.Inf(-1), math.Inf(1)
	for aheadM := -furthestM; aheadM <= furthestM; aheadM += stepM {
		at := v.axes.toCamera(r3.Vec{X: aheadM, Y: rightM, Z: upM})
		if half := at.Z / v.usual.focal / 2; math.Abs(at.X) < half && math.Abs(at.Y) < half*v.usual.heightWidths() {
			fromM, toM, depthM = min(fromM, aheadM), max(toM, aheadM), min(depthM, at.Z)
		}
	}
	return fromM, toM, depthM
}
