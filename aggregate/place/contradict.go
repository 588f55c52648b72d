package place

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

const nameEach = "name each pass with the seconds at which it starts and ends, or let telemetry place the flight"

// seen is the fruit that a run of samples saw first.
func (s finder) seen(samples []sample) int {
	return s.hanging.firsts(s.run.during(s.hanging, samples[0].timeMS, samples[len(samples)-1].timeMS))
}

// oneWay returns the part of a named video that faces one row side, or else how the video contradicts that.
func (s finder) oneWay(samples []sample) (part []sample, contradiction string) {
	parts := betweenTurns(samples)
	slices.SortStableFunc(parts, func(a, b []sample) int { return cmp.Compare(s.seen(b), s.seen(a)) })
	if len(parts) > 1 && float64(s.seen(parts[1])) > rivalShare*float64(s.seen(parts[0])) {
		earlierEndMS := min(parts[0][len(parts[0])-1].timeMS, parts[1][len(parts[1])-1].timeMS)
		return nil, fmt.Sprintf("the video shows several passes: the camera turns to other trees at %.0f s; %s", float64(earlierEndMS)/1000, nameEach)
	}
	if s.alongAlley(parts[0]) {
		return nil, "the camera looks along the alley, and so at two rows; let telemetry place the flight, or fly it again with the camera facing the row"
	}
	return parts[0], ""
}

// betweenTurns cuts samples where the camera has swung round. Slow swings are drift, or a curved row.
func betweenTurns(samples []sample) (parts [][]sample) {
	start, swung := 0, 0.0
	for i := 1; i < len(samples); i++ {
		swing := samples[i].swing(samples[i-1])
		if math.IsNaN(swing) {
			swing = samples[i].turn.in(turnUnit)
		}
		if swung *= math.Exp(-math.Abs(float64(samples[i].right)) / turnWidths); !math.IsNaN(swing) {
			swung += swing
		}
		if math.Abs(swung) > turnedAngle {
			parts, start, swung = append(parts, samples[start:i]), i, 0
		}
	}
	return append(parts, samples[start:])
}

// alongAlley reports whether much of the fruit was seen while flying the way that the camera looks, or none of it ever
// came near the picture's middle, which tallies without strides can tell too.
func (s finder) alongAlley(samples []sample) bool {
	const enough, middleWidths, fewInMiddle = 50, 0.1, 0.02
	var way r3.Vec
	start, ahead, inMiddle := 0, 0, 0
	for i, one := range samples {
		if stride := one.strode(); !math.IsNaN(r3.Norm(stride)) {
			way = r3.Add(way, stride)
		}
		if r3.Norm(way) >= alleyDiameters {
			if math.Hypot(way.Y, way.Z) > alleySlope*math.Abs(way.X) && math.Abs(way.Z) > math.Abs(way.Y) {
				ahead += s.seen(samples[start : i+1])
			}
			start, way = i+1, r3.Vec{}
		}
	}
	visits := s.run.during(s.hanging, samples[0].timeMS, samples[len(samples)-1].timeMS)
	for _, index := range visits {
		if math.Abs(float64(s.hanging.visit(index).right)*rightUnit) < middleWidths {
			inMiddle++
		}
	}
	return float64(ahead) > alleyShare*float64(s.seen(samples)) || len(visits) >= enough && float64(inMiddle) < fewInMiddle*float64(len(visits))
}

// rowView is a pass, with where GPS puts its fruit to the right of the named row, and whether it faces the other way.
type rowView struct {
	*Pass
	rightM    float64
	backwards bool
}

// otherSides says if GPS finds more than one row side in a named video. It need not be right about which they are.
func otherSides(views []rowView) (contradiction string) {
	slices.SortStableFunc(views, func(a, b rowView) int { return cmp.Compare(b.Seen, a.Seen) })
	for _, other := range views {
		main := views[0]
		// GPS that wanders cuts one pass into pieces, but those follow one another along the row.
		abreast := min(main.highM, other.highM)-max(main.lowM, other.lowM) > min(main.highM-main.lowM, other.highM-other.lowM)/2
		apart := other.backwards != main.backwards || abreast && math.Abs(other.rightM-main.rightM) > otherRowM
		if apart && float64(other.Seen) > rivalShare*float64(main.Seen) {
			return fmt.Sprintf("the video shows several passes: another row side begins at %.0f s; %s", float64(max(main.StartMS, other.StartMS))/1000, nameEach)
		}
	}
	return ""
}

// misfit says if a video, which is laid out as a pass of shownM, is too long or too short for a stretch of its row.
func (c candidate) misfit(p *Pass, byGPS []*Pass, shownM, stretchM, rowM float64) (contradiction string) {
	n := len(p.hanging)
	if n == 0 {
		return ""
	}
	// Headlands and strays in the grass do not make it longer.
	fruitM := float64(p.hanging[n-1-n/100].alongM - p.hanging[n/100].alongM)
	least, limit, by := shortest, longest, "the size of its fruit"
	// A row is often named because its telemetry is poor.
	sure := slices.IndexFunc(byGPS, func(other *Pass) bool {
		return other.scale.sigma > 0 && other.scale.sigma < fruitSigma/2 && 2*other.Seen > p.Seen
	})
	switch broken, followed := c.continuity(p); {
	case sure >= 0:
		metres := byGPS[sure].widthM / p.widthM
		fruitM, shownM, least, limit, by = metres*fruitM, metres*shownM, 1/gpsFactor, gpsFactor, "GPS"
	case broken:
		limit = longestBroken
	case followed && stretchM > rowM-1:
		limit = longestWhole
	}
	const shows = "by %s the video shows about %.0f m of trees, which is too %s for %.0f m of row; "
	switch {
	case fruitM > limit*stretchM+p.widthM/8:
		return fmt.Sprintf(shows, by, fruitM, "long", stretchM) + "name the stretch that it shows or, if it has several passes, " + nameEach
	case shownM < least*stretchM:
		return fmt.Sprintf(shows, by, shownM, "short", stretchM) + "name the stretch that it shows, or none"
	}
	return ""
}

// continuity reports whether a video loses sight of the trees in the midst of its fruit, as in a headland, and whether
// instead the camera's heading was followed all the way.
func (c candidate) continuity(p *Pass) (broken, followed bool) {
	timesMS := make([]int32, len(p.hanging))
	for i, at := range p.hanging {
		timesMS[i] = p.run.hanging.visit(at.index).timeMS
	}
	slices.Sort(timesMS)
	blindWidths, followed := 0.0, true
	for _, s := range c.samples {
		if s.timeMS <= timesMS[len(timesMS)/5] || s.timeMS > timesMS[len(timesMS)*4/5] {
			continue
		}
		if blindWidths += math.Abs(float64(s.right)); s.fruitSize > 0 {
			blindWidths = 0
		}
		broken, followed = broken || blindWidths > 0.5 || s.fruitSize == 0 && !s.measured, followed && s.turn != unknown
	}
	return broken && !c.stills(), followed
}
