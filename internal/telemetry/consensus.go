package telemetry

import (
	"cmp"
	"math"
	"slices"

	"bushel/schemas"
)

// What holds for a whole log is decided by most of its rows, so that an odd one changes nothing but itself.
const (
	// oddClockMS is how far a cue's clock may be from that of the others. Clocks may be cut to the second.
	oddClockMS = 1500
	// strayMS is the gap that parts a first or last row from its log.
	strayMS = 10 * 60 * 1000
	// startFixes give the altitude of take-off.
	startFixes = 5
	// Headings within sameDegrees are the same: a gimbal lags in turns. Fewer than minHeadings show no habit.
	sameDegrees, minHeadings = 15, 10
)

// origin finds the clock's reading at time zero, from rows that have both a clock and an elapsed time.
type origin struct {
	readings []int64
	precise  bool // some clock has a fraction of a second
}

func (o *origin) note(unixMS, elapsedMS int64) {
	o.readings, o.precise = append(o.readings, unixMS-elapsedMS), o.precise || unixMS%1000 != 0
}

// unixMS is 0 without readings.
func (o *origin) unixMS() (unixMS int64) {
	slices.Sort(o.readings)
	if o.precise {
		return o.readings[(len(o.readings)-1)/2]
	}
	// A clock that is cut reads up to a second early, so the truth is the end of the second that holds most readings.
	first, most := 0, 0
	for last, reading := range o.readings {
		for reading-o.readings[first] >= 1000 {
			first++
		}
		if last-first+1 > most {
			most, unixMS = last-first+1, reading
		}
	}
	return unixMS
}

// mendClocks gives fixes that have times in a video the clock that most of them agree on. In a time-lapse none do.
func mendClocks(fixes []*schemas.Fix) {
	var start origin
	for _, fix := range fixes {
		if fix.UnixMs != 0 {
			start.note(fix.UnixMs, fix.GetTimeMs())
		}
	}
	startUnixMS := start.unixMS()
	odd := slices.DeleteFunc(slices.Clone(fixes), func(fix *schemas.Fix) bool { return abs(fix.UnixMs-fix.GetTimeMs()-startUnixMS) <= oddClockMS })
	if startUnixMS != 0 && 2*len(odd) < len(fixes) {
		for _, fix := range odd {
			fix.UnixMs = startUnixMS + fix.GetTimeMs()
		}
	}
}

// inClockOrder sorts a log, without the rows whose time is at odds with the rows around them.
func inClockOrder(fixes []*schemas.Fix) (kept []*schemas.Fix) {
	if slices.ContainsFunc(fixes, func(fix *schemas.Fix) bool { return fix.UnixMs > earliestUnixMS }) {
		fixes = slices.DeleteFunc(fixes, func(fix *schemas.Fix) bool { return fix.UnixMs == 0 })
	}
	byClock := func(a, b *schemas.Fix) int { return cmp.Compare(a.UnixMs, b.UnixMs) }
	for i, fix := range fixes {
		before, after := fixes[max(i-2, 0):i], fixes[i+1:min(i+3, len(fixes))]
		early := len(before) > 0 && fix.UnixMs < slices.MinFunc(before, byClock).UnixMs
		late := len(after) > 0 && fix.UnixMs > slices.MaxFunc(after, byClock).UnixMs
		if !early && !late {
			kept = append(kept, fix)
		}
	}
	if 2*len(kept) < len(fixes) { // the rows were sorted by something else
		kept = fixes
	}
	slices.SortStableFunc(kept, byClock)
	if len(kept) > 2 && kept[1].UnixMs-kept[0].UnixMs > strayMS {
		kept = kept[1:]
	}
	if n := len(kept); n > 2 && kept[n-1].UnixMs-kept[n-2].UnixMs > strayMS {
		kept = kept[:n-1]
	}
	return kept
}

// aboveStart turns altitudes into heights above the log's start.
func aboveStart(fixes []*schemas.Fix) {
	var first []float32
	for _, fix := range fixes {
		if fix.HeightM != nil && len(first) < startFixes {
			first = append(first, *fix.HeightM)
		}
	}
	slices.Sort(first)
	for _, fix := range fixes {
		if fix.HeightM != nil {
			fix.HeightM = narrow(new(float64(*fix.HeightM) - float64(first[(len(first)-1)/2])))
		}
	}
}

// settleHeadings gives each fix the aircraft's heading where it has no gimbal's, or where the gimbal's cannot be right.
//
// A gimbal counts its heading from wherever it was switched on, until the aircraft corrects it. So one that keeps a
// wide angle to the nose, and is never centred, is out by that angle; unless it is the right angle at which rows are
// filmed. One that stays at 0 while the aircraft points elsewhere counts from the nose.
func settleHeadings(fixes []*schemas.Fix, compasses []*float32) {
	var gimbal, turns []float64
	var east, north float64
	for i, fix := range fixes {
		if fix.HeadingDegrees != nil && compasses[i] != nil {
			turn := float64(*fix.HeadingDegrees) - float64(*compasses[i])
			gimbal, turns = append(gimbal, float64(*fix.HeadingDegrees)), append(turns, turn)
			sin, cos := math.Sincos(turn * math.Pi / 180)
			east, north = east+sin, north+cos
		}
	}
	share := func(angles []float64, near float64) (share float64) {
		for _, angle := range angles {
			if math.Abs(math.Remainder(angle-near, 360)) <= sameDegrees {
				share += 1 / float64(len(angles))
			}
		}
		return share
	}
	usual := math.Atan2(east, north) * 180 / math.Pi
	steady, sideways := share(turns, usual) > 0.8, math.Abs(math.Abs(usual)-90) <= sameDegrees/2.0
	offset := steady && !sideways && math.Abs(usual) > maxGimbalTurnDegrees && share(turns, 0) < 0.02
	fromNose := !steady && share(gimbal, 0) > 0.95
	for i, fix := range fixes {
		if fix.HeadingDegrees == nil || len(turns) >= minHeadings && (offset || fromNose) {
			fix.HeadingDegrees = compasses[i]
		}
	}
}
