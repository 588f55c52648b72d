package place

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/paulmach/orb"

	"bushel/internal/telemetry"
	"bushel/schemas"
)

// Telemetry collects a flight's telemetry. It outlives runs.
type Telemetry struct {
	fixes        []fix
	sorted       bool
	orderAssumed bool
	// byClock says that only their clocks tie the fixes to the video.
	byClock  bool
	decimals uint32
}

// fix has NaN for what is unknown. Its timeMS is noTime when only the clock is known.
type fix struct {
	unixMS                         int64
	place                          orb.Point
	timeMS                         int32
	heightM, heading, pitch, focal float32
}

const noTime = math.MinInt32

// Add takes more live fixes, or all of a recording's.
func (t *Telemetry) Add(message *schemas.Telemetry) {
	if len(message.Fixes) > 0 && message.Fixes[0].TimeMs != nil {
		*t = Telemetry{byClock: message.ByClock}
	}
	t.sorted, t.orderAssumed, t.decimals = false, t.orderAssumed || message.OrderAssumed, max(t.decimals, message.Decimals)
	if message.Decimals == 0 && len(message.Fixes) > 0 {
		t.decimals = math.MaxUint32
	}
	optional := func(value *float32) float32 {
		if value == nil || math.IsInf(float64(*value), 0) {
			return float32(math.NaN())
		}
		return *value
	}
	t.fixes = slices.Grow(t.fixes, len(message.Fixes))
	for _, f := range message.Fixes {
		one := fix{
			f.UnixMs, orb.Point{f.Longitude, f.Latitude}, noTime,
			optional(f.HeightM), optional(f.HeadingDegrees), optional(f.PitchDegrees), f.FocalMm,
		}
		if f.TimeMs != nil {
			one.timeMS = int32(*f.TimeMs)
		}
		if telemetry.Valid(f) {
			t.fixes = append(t.fixes, one)
		}
	}
}

// inOrder returns one fix for each time: first those with only a clock time, then those with a time in the video.
func (t *Telemetry) inOrder() []fix {
	if !t.sorted {
		slices.SortFunc(t.fixes, func(a, b fix) int {
			return cmp.Or(cmp.Compare(a.timeMS, b.timeMS), cmp.Compare(a.unixMS, b.unixMS),
				cmp.Compare(b.heading, a.heading), slices.Compare(a.place[:], b.place[:]))
		})
		t.fixes = slices.CompactFunc(t.fixes, func(a, b fix) bool { return a.timeMS == b.timeMS && (a.timeMS != noTime || a.unixMS == b.unixMS) })
		t.sorted = true
	}
	return t.fixes
}

// BeganUnixMS is the clock at the flight's start, or 0 if nothing tells it.
func BeganUnixMS(r *Run, t *Telemetry) int64 {
	if len(r.arrivals) > 0 {
		return r.arrivals[0].offsetMS
	}
	for _, one := range t.inOrder() {
		// A log without a clock starts at 0, and one in another unit lies millennia ahead.
		if year := time.UnixMilli(one.unixMS).UTC().Year(); one.timeMS != noTime && year > 1970 && year < 3000 {
			return one.unixMS - int64(one.timeMS)
		}
	}
	return 0
}
