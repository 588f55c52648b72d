package place

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/stat"

	"bushel/internal/orchard"
)

// odometry is a candidate as measured.
type odometry struct {
	// centreM is, for each sample, how far along the axis the picture's centre is.
	centreM []float64
	// aimM is the height at which that centre meets the row. barometric says that telemetry gave its level.
	aimM       []float64
	barometric bool
	// widthM is the length of row in the picture, and distanceM the camera's distance from the fruit; 0 if unknown.
	widthM, distanceM float64
	// rightM is the camera's usual distance to the right of the axis, and driftM how much that changes over the candidate.
	rightM, driftM float64
	// backwards says that the view slides the wrong way for the heading.
	backwards bool
}

// lane returns what GPS alone says of the lane, and each sample's place along the axis and its weight.
func (c candidate) lane(axis orchard.Course) (o odometry, gpsM, travel []float64) {
	n := len(c.samples)
	gpsM, rightM, travel := make([]float64, n), make([]float64, n), make([]float64, n)
	for i, s := range c.samples {
		gpsM[i], rightM[i], _ = axis.Locate(s.at)
		// Hovers and turns say little of the lane, so samples weigh by the way made.
		travel[i] = 1e-6 + math.Abs(gpsM[i]-gpsM[max(i-1, 0)])
	}
	o.rightM = stat.Mean(rightM, travel)
	if _, drift := stat.LinearRegression(gpsM, rightM, travel, false); !math.IsNaN(drift) {
		o.driftM = math.Abs(drift) * (slices.Max(gpsM) - slices.Min(gpsM))
	}
	return o, gpsM, travel
}

// measure joins the video's motion, which is smooth but drifts, with GPS, which does neither.
func (c candidate) measure(axis orchard.Course) odometry {
	c.markBeyond()
	n := len(c.samples)
	o, gpsM, travel := c.lane(axis)
	slant := make([]float64, n)
	reach := make([]float64, n) // the camera's distance from the row, for each metre of the picture's width
	for i, s := range c.samples {
		_, _, direction := axis.Locate(s.at)
		square := math.Abs(r2.Cross(s.heading, direction))
		slant[i], reach[i] = r2.Dot(s.heading, direction)/square, s.focal*s.level()*square*square
	}
	square := stat.Mean(reach, travel) / (c.samples[0].focal * c.samples[0].level())
	o.widthM, o.backwards = c.widthM(gpsM, slant, c.widthByFruitM()/math.Sqrt(square))
	o.distanceM = o.widthM * stat.Mean(reach, travel)
	o.centreM = make([]float64, n)
	for i, s := range c.samples {
		gpsM[i] += o.distanceM * slant[i]
		if i == 0 {
			continue
		}
		step := gpsM[i] - gpsM[i-1]
		if s.measured && s.fruitSize > 0 {
			step = c.sign * o.widthM * float64(s.right)
		}
		o.centreM[i] = o.centreM[i-1] + step
	}
	for i := range gpsM {
		gpsM[i] -= o.centreM[i]
	}
	for i, pull := range c.smooth(c.smooth(gpsM)) {
		o.centreM[i] += pull
	}
	o.aimM, o.barometric = c.aim(o.widthM)
	return o
}

// aim does the same for heights: the video follows each bob and nod of the camera, and telemetry keeps that from drifting.
func (c candidate) aim(widthM float64) (aimM []float64, barometric bool) {
	aimM, toldM := make([]float64, len(c.samples)), make([]float64, len(c.samples))
	for i, s := range c.samples {
		toldM[i] = s.heightM + widthM*s.focal*math.Sin(s.pitch)
	}
	barometric = !slices.ContainsFunc(toldM, math.IsNaN)
	for i := 1; i < len(aimM); i++ {
		if s := c.samples[i]; s.measured && s.fruitSize > 0 {
			aimM[i] = aimM[i-1] - widthM*float64(s.down)*poseDownUnit/max(s.level(), minLevel)
		} else if aimM[i] = aimM[i-1]; barometric {
			aimM[i] += toldM[i] - toldM[i-1]
		}
	}
	if !barometric {
		return aimM, false
	}
	for i := range toldM {
		toldM[i] -= aimM[i]
	}
	for i, pull := range c.smooth(c.smooth(toldM)) {
		aimM[i] += pull
	}
	return aimM, true
}

// fruitSize returns a quantile of the fruit's size over the samples that show any, or 0.
func (c candidate) fruitSize(quantile float64) float64 {
	var sizes []float32
	for _, s := range c.samples {
		if s.fruitSize > 0 {
			sizes = append(sizes, s.fruitSize)
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	return max(float64(sizes[int(quantile*float64(len(sizes)))]), 1e-3)
}

// markBeyond finds the samples at which the tracker took the row behind for the nearest, having no other in view.
func (c candidate) markBeyond() {
	near := c.fruitSize(0.75)
	for i := range c.samples {
		if s := &c.samples[i]; s.fruitSize > 0 && float64(s.fruitSize) < beyondShare*near {
			s.beyond, s.fruitSize = true, 0
		}
	}
}

// widthByFruitM returns the picture's width by the size of its fruit, or 0 if it shows none.
func (c candidate) widthByFruitM() float64 {
	if size := c.fruitSize(0.5); size > 0 {
		return fruitM / size
	}
	return 0
}

// widthM weighs the width by fruit against the metres that GPS gives for each width that the view slides.
func (c candidate) widthM(gpsM, slant []float64, byFruitM float64) (widthM float64, backwards bool) {
	// Only steps that the video measured count, and none in a turn. Beyond the trees, it measures the background.
	const maxTurn = 0.1
	var slid, flownM []float64
	var view, alongM float64
	for i := 1; i < len(gpsM); i++ {
		if s := c.samples[i]; s.measured && (s.fruitSize > 0 || byFruitM == 0) && math.Abs(slant[i]-slant[i-1]) < maxTurn {
			view, alongM = view+c.sign*float64(s.right), alongM+gpsM[i]-gpsM[i-1]
			slid, flownM = append(slid, view), append(flownM, alongM)
		}
	}
	if len(slid) < 3 {
		return byFruitM, false
	}
	spanM, fit := slices.Max(flownM)-slices.Min(flownM), stat.Correlation(slid, flownM, nil)
	if !(fit > 0.7) || spanM < minPassM {
		return byFruitM, fit < -0.9 && spanM > 2*minPassM && byFruitM*(slices.Max(slid)-slices.Min(slid)) > spanM/2
	}
	byGPSM := stat.StdDev(flownM, nil) / stat.StdDev(slid, nil)
	if byFruitM == 0 {
		return byGPSM, false
	}
	weight := fruitSigma * fruitSigma / (fruitSigma*fruitSigma + wanderM*wanderM/(spanM*spanM))
	return byFruitM * math.Pow(byGPSM/byFruitM, weight), false
}

// smooth returns each sample's mean of values over pullMS before and after it.
func (c candidate) smooth(values []float64) []float64 {
	means, sum, from, to := make([]float64, len(values)), 0.0, 0, 0
	for i, s := range c.samples {
		for ; to < len(values) && c.samples[to].timeMS <= s.timeMS+pullMS; to++ {
			sum += values[to]
		}
		for ; c.samples[from].timeMS < s.timeMS-pullMS; from++ {
			sum -= values[from]
		}
		means[i] = sum / float64(to-from)
	}
	return means
}
