package place

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// sample is the camera at one pose.
type sample struct {
	pose
	// view is how far the picture has moved to the right since the flight began, in its own widths.
	view float64
	// afterGap says that video is missing before this sample.
	afterGap bool
	// beyond says that only the row behind is in view, past the row's end or through a gap. fruitSize is then 0.
	beyond bool

	// named says that the operator spoke for it, and refused that the video contradicts what was said.
	named, refused bool

	// The rest is known if located is.
	located bool
	at      r2.Vec
	// clockMS runs with the world's time, which the video's does not do across a cut or between stills.
	clockMS int64
	// heading is a unit vector, or zero.
	heading r2.Vec
	// yaw is telemetry's own heading, in radians clockwise, or NaN.
	yaw float64
	// heightM may be NaN. pitch is in radians above level, and focal in picture widths.
	heightM, pitch, focal float64
	tiltTold, lensTold    bool
	// row is the nearest, or -1.
	row int
}

// level is the cosine of the tilt.
func (s sample) level() float64 { return math.Cos(s.pitch) }

// swing is how far telemetry says that the camera has swung to the right since another sample, or NaN.
func (s sample) swing(before sample) float64 { return math.Remainder(s.yaw-before.yaw, 2*math.Pi) }

// strode is the camera's movement since the sample before, along its own axes, in fruit diameters. It may be NaN.
func (s sample) strode() r3.Vec {
	return r3.Vec{X: s.stride[0].in(strideUnit), Y: s.stride[1].in(strideUnit), Z: s.focal * s.stride[2].in(strideUnit)}
}

// samplesOf joins a flight's poses with its telemetry. If that locates none, it says why. OffsetMS is how far a log's
// clock was found to be ahead of the video's.
func samplesOf(r *Run, t *Telemetry, g *orchard.Ground) (samples []sample, offsetMS int64, why string) {
	fixes, why := usableFixes(t, g)
	// Live fixes have only a clock time, and sort first.
	timed := fixes[sort.Search(len(fixes), func(i int) bool { return fixes[i].timeMS != noTime }):]
	view, located := 0.0, false
	samples = make([]sample, len(r.poses))
	for i, p := range r.poses {
		view += float64(p.right)
		samples[i] = sample{pose: p, view: view, afterGap: i > 0 && r.missing(r.poses[i-1].timeMS, p.timeMS), row: -1, yaw: math.NaN(), heightM: math.NaN(), focal: defaultFocalMM / 36.0}
	}
	if t.byClock && len(timed) > 0 {
		offsetMS = clockOffsetMS(samples, timed, g)
	}
	for i, p := range r.poses {
		s := &samples[i]
		if len(timed) > 0 {
			s.locate(timed, int64(p.timeMS)+offsetMS, func(one fix) int64 { return int64(one.timeMS) }, g.Plane)
		} else if len(r.arrivals) > 0 {
			s.locate(fixes, r.unixMS(p.timeMS), func(one fix) int64 { return one.unixMS }, g.Plane)
		}
		s.focal *= max(p.heightWidths(), 1) // the 36 mm are the picture's longer side
		located = located || s.located
	}
	if why == "" && !located {
		why = "the telemetry's times do not match the video's"
	}
	return samples, offsetMS, why
}

func (r *Run) missing(fromMS, toMS int32) bool {
	return toMS-fromMS > maxPoseGapMS || slices.ContainsFunc(r.gaps, func(gap *schemas.Gap) bool {
		return gap.EndMs-gap.StartMs > maxPoseGapMS/5 && gap.StartMs < int64(toMS) && gap.EndMs > int64(fromMS)
	})
}

// unixMS returns the clock at a time in live video. The network only ever delays, so the next few segments' best is taken.
func (r *Run) unixMS(timeMS int32) int64 {
	const segments = 10
	i := max(sort.Search(len(r.arrivals), func(i int) bool { return r.arrivals[i].startMS > int64(timeMS) })-1, 0)
	best := slices.MinFunc(r.arrivals[i:min(i+segments, len(r.arrivals))], func(a, b arrival) int { return cmp.Compare(a.offsetMS, b.offsetMS) })
	return best.offsetMS + int64(timeMS)
}

// usableFixes returns the fixes with latitude and longitude in the order that the orchard calls for, or why there are none.
func usableFixes(t *Telemetry, g *orchard.Ground) ([]fix, string) {
	fixes := t.inOrder()
	if len(fixes) == 0 {
		return nil, "the flight has no telemetry with a position"
	}
	swap := func(p orb.Point) orb.Point { return orb.Point{p[1], p[0]} }
	awayM := distanceM(fixes, g, func(p orb.Point) orb.Point { return p })
	if swappedM := distanceM(fixes, g, swap); awayM > farM && swappedM < awayM/10 {
		if !t.orderAssumed {
			return nil, "the flight is far from the orchard because latitude and longitude are swapped in the orchard's file or the telemetry"
		}
		fixes, awayM = slices.Clone(fixes), swappedM
		for i := range fixes {
			fixes[i].place = swap(fixes[i].place)
		}
	}
	switch {
	case awayM > farM:
		return nil, fmt.Sprintf("the flight is far from the orchard, %.1f km outside its nearest block", awayM/1000)
	case t.decimals < minDecimals:
		return nil, fmt.Sprintf("the telemetry gives positions to %d decimals, too coarse to tell rows apart", t.decimals)
	}
	return fixes, ""
}

// distanceM returns about how near the fixes come to any block.
func distanceM(fixes []fix, g *orchard.Ground, read func(orb.Point) orb.Point) float64 {
	const tries = 16
	nearest := math.Inf(1)
	for _, block := range g.Blocks {
		bound := block.Outline.Bound()
		for i := 0; i < len(fixes) && nearest > 0; i += 1 + len(fixes)/tries {
			p := read(fixes[i].place)
			nearest = min(nearest, geo.DistanceHaversine(p, orb.Point{min(max(p[0], bound.Min[0]), bound.Max[0]), min(max(p[1], bound.Min[1]), bound.Max[1])}))
		}
	}
	return nearest
}

// locate interpolates between the fixes around a time. Just beyond the last or first, it carries their motion on.
func (s *sample) locate(fixes []fix, timeMS int64, timeOf func(fix) int64, plane orchard.Plane) {
	if len(fixes) < 2 {
		return
	}
	i := min(max(sort.Search(len(fixes), func(i int) bool { return timeOf(fixes[i]) > timeMS }), 1), len(fixes)-1)
	a, b := fixes[i-1], fixes[i]
	share := float64(timeMS-timeOf(a)) / float64(timeOf(b)-timeOf(a))
	if timeOf(b)-timeOf(a) > maxFixGapMS || share < -1.5 || share > 2.5 {
		return
	}
	from := plane.Metres(a.place)
	s.located, s.at = true, r2.Add(from, r2.Scale(share, r2.Sub(plane.Metres(b.place), from)))
	share = min(max(share, 0), 1)
	s.clockMS = int64(s.timeMS)
	if a.unixMS != 0 && b.unixMS != 0 {
		s.clockMS = a.unixMS + int64(share*float64(b.unixMS-a.unixMS))
	}
	s.heightM = float64(a.heightM) + share*float64(b.heightM-a.heightM)
	if degrees := float64(a.heading) + share*math.Remainder(float64(b.heading-a.heading), 360); !math.IsNaN(degrees) {
		s.heading, s.yaw = orchard.Bearing(degrees), degrees*math.Pi/180
	}
	if s.still && share == 1 {
		a = b // the last still has its own tilt and lens
	}
	if !math.IsNaN(float64(a.pitch)) {
		s.pitch, s.tiltTold = float64(a.pitch)*math.Pi/180, true
	}
	if a.focal >= minFocalMM && a.focal <= maxFocalMM {
		s.focal, s.lensTold = float64(a.focal)/36, true
	}
}

// findRows gives each sample its nearest row.
func findRows(samples []sample, g *orchard.Ground) {
	const stepM = 1.0 // a row that is nearly the nearest serves as well
	last := -1
	for i := range samples {
		switch s := &samples[i]; {
		case !s.located:
		case last >= 0 && r2.Norm2(r2.Sub(s.at, samples[last].at)) < stepM*stepM:
			s.row = samples[last].row
		default:
			s.row, last = g.Nearest(s.at), i
		}
	}
}
