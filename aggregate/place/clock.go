package place

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/geometry"
	"bushel/internal/orchard"
)

const (
	// A log's clock is sought up to maxOffsetMS from the video's, in steps of offsetStepMS. Speeds are taken over speedMS.
	maxOffsetMS, offsetStepMS, speedMS = 60_000, 200, 1000
	// Costs are in seconds of video that the log contradicts. An offset must mend minMended of them, and each of its
	// own seconds costs offsetCost, so that the least is taken where steady flight leaves several alike.
	minMended, offsetCost = 1.5, 0.02
	// The best offset may leave worstFit of the video contradicted. The middle is taken of up to widestFitMS that fit alike.
	worstFit, widestFitMS = 0.35, 6000
	// No fruit is in view from further than outsideM beyond a row's end.
	outsideM = 6.0
)

// moment is a second of the video or of the log.
type moment struct {
	timeMS int64
	speed  float64 // in metres a second; NaN where the log is silent
	// atFruit says that fruit is in view or, of the log, that it could be.
	atFruit bool
}

// clockOffsetMS finds what to add to a time in the video to get the log's, by laying the speed that each shows over the
// other. Samples need only their poses.
func clockOffsetMS(samples []sample, fixes []fix, g *orchard.Ground) int64 {
	video := videoMoments(samples)
	if len(video) == 0 {
		return 0
	}
	log := logMoments(fixes, video[0].timeMS-maxOffsetMS, video[len(video)-1].timeMS+maxOffsetMS, g)
	const steps = maxOffsetMS / offsetStepMS
	var costs [2*steps + 1]float64
	for i := range costs {
		costs[i] = mismatch(video, func(m moment) moment { return log[int(m.timeMS-video[0].timeMS)/offsetStepMS+i] })
	}
	best, least := steps, costs[steps]-minMended
	for i, cost := range costs {
		if cost += offsetCost * math.Abs(float64(i-steps)) * offsetStepMS / 1000; cost < least {
			best, least = i, cost
		}
	}
	// A log of another flight, or one further out, fits nowhere well.
	if best == steps || costs[best] > worstFit*float64(len(video)) {
		return 0
	}
	// A video's first and last second of fruit seldom meet the log's start and stop, so a short range fits alike.
	low, high := best, best
	for low > 0 && costs[low-1] < costs[best]+minMended/2 {
		low--
	}
	for high < 2*steps && costs[high+1] < costs[best]+minMended/2 {
		high++
	}
	if (high-low)*offsetStepMS <= widestFitMS {
		best = (low + high) / 2
	}
	return int64(best-steps) * offsetStepMS
}

// videoMoments gives the seconds in which the video shows its speed: by fruit, or by standing still.
func videoMoments(samples []sample) (moments []moment) {
	const stillWidths = 0.03
	for start, end := 0, 1; end < len(samples); end++ {
		takenMS := int64(samples[end].timeMS) - int64(samples[start].timeMS)
		if takenMS < speedMS {
			continue
		}
		during, middleMS := samples[start+1:end+1], int64(samples[start].timeMS)+takenMS/2
		switch metres, _ := travel(during); {
		case takenMS > maxPoseGapMS || middleMS < 0 || middleMS > longestMS || slices.ContainsFunc(during, func(s sample) bool { return !s.measured || s.still }):
		case !slices.ContainsFunc(during, func(s sample) bool { return s.fruitSize == 0 }):
			moments = append(moments, moment{middleMS, 1000 * r2.Norm(metres) / float64(takenMS), true})
		case !slices.ContainsFunc(during, func(s sample) bool { return math.Abs(float64(s.right))*float64(len(during)) > stillWidths }):
			moments = append(moments, moment{middleMS, 0, false})
		}
		start = end
	}
	return moments
}

// longestMS bounds the work on a video whose times are wrong.
const longestMS = 6 * 60 * 60 * 1000

func logMoments(fixes []fix, fromMS, toMS int64, g *orchard.Ground) (moments []moment) {
	at := func(timeMS int64) (s sample) {
		s.locate(fixes, timeMS, func(one fix) int64 { return int64(one.timeMS) }, g.Plane)
		return s
	}
	for timeMS := fromMS; timeMS <= toMS; timeMS += offsetStepMS {
		m := moment{speed: math.NaN()}
		if before, after := at(timeMS-speedMS/2), at(timeMS+speedMS/2); before.located && after.located {
			m.speed = 1000 * r2.Norm(r2.Sub(after.at, before.at)) / speedMS
			for row := range g.Near(after.at) {
				if alongM, _, _ := g.Rows[row].Locate(after.at); alongM > -outsideM && alongM < g.Rows[row].LengthM()+outsideM {
					m.atFruit = true
					break
				}
			}
		}
		moments = append(moments, m)
	}
	return moments
}

// mismatch counts the seconds in which the log contradicts the video. The fruit's true size is unknown, so their speeds
// may differ by a factor.
func mismatch(video []moment, logAt func(moment) moment) (seconds float64) {
	var seen, told, n float64
	for _, v := range video {
		if l := logAt(v); v.atFruit && !math.IsNaN(l.speed) {
			seen, told, n = seen+v.speed, told+l.speed, n+1
		}
	}
	const slowest = 0.5
	factor := min(max((told+slowest)/(seen+slowest), 0.5), 1.5)
	tolerance := max(factor*seen/max(n, 1)/2, slowest)
	for _, v := range video {
		if l := logAt(v); math.IsNaN(l.speed) || v.atFruit && !l.atFruit {
			seconds++
		} else {
			seconds += min(geometry.Square((factor*v.speed-l.speed)/tolerance), 1)
		}
	}
	return seconds
}
