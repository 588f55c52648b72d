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

// The steps in which a pose's movement down and its picture's height are kept, in picture widths.
const poseDownUnit, pictureUnit = 1.0 / 8192, 1.0 / 1024

// Flight collects one run's tallies and the flight's telemetry, compactly: an orchard may hold millions of fruit.
type Flight struct {
	hanging, fallen census
	poses           []pose
	arrivals        []arrival
	gaps            []*schemas.Gap
	next            uint32
}

type pose struct {
	timeMS           int32
	right, fruitSize float32
	down             int16
	// pictureHeight is 0 in tallies from before it was recorded.
	pictureHeight   uint16
	measured, still bool
}

func poseOf(p *schemas.Pose) pose {
	return pose{
		int32(p.TimeMs), widths(p.Right), widths(p.FruitSize), int16(math.Round(float64(widths(p.Down)) / poseDownUnit)),
		uint16(max(widths(p.PictureHeight), 0) / pictureUnit), p.Measured, p.Still,
	}
}

func (p pose) heightWidths() float64 { return float64(p.pictureHeight) * pictureUnit }

// arrival ties a live segment's start to the clock.
type arrival struct{ startMS, offsetMS int64 }

// Add takes a run's tallies in order. It ignores one that it has had.
func (f *Flight) Add(t *schemas.Tally) {
	if t.Segment < f.next {
		return
	}
	f.next, f.gaps = t.Segment+1, t.Gaps
	for _, changed := range t.Changed {
		counted := changed.Counted && !changed.Windfall
		if counted {
			f.fallen.handOver(changed.Id, &f.hanging)
		} else if changed.Windfall {
			f.hanging.handOver(changed.Id, &f.fallen)
		}
		f.hanging.put(fruitOf(changed), counted)
		f.fallen.put(fruitOf(changed), changed.Windfall)
	}
	for _, revisited := range t.Revisited {
		if _, fallen := f.fallen.find(revisited.Id); fallen || revisited.Windfall {
			f.fallen.again = append(f.fallen.again, fruitOf(revisited))
		} else if revisited.Counted {
			f.hanging.again = append(f.hanging.again, fruitOf(revisited))
		}
	}
	for _, p := range t.Path {
		next := poseOf(p)
		switch n := len(f.poses); {
		case n > 0 && next.timeMS <= f.poses[n-1].timeMS:
		case n > 1 && !next.still && f.poses[n-1].timeMS-f.poses[n-2].timeMS < poseStepMS && next.timeMS-f.poses[n-1].timeMS < poseStepMS:
			next.right, next.measured = next.right+f.poses[n-1].right, next.measured && f.poses[n-1].measured
			next.down += f.poses[n-1].down
			f.poses[n-1] = next
		default:
			f.poses = append(f.poses, next)
		}
	}
	if t.ArrivedUnixMs != 0 {
		f.arrivals = append(f.arrivals, arrival{t.StartMs, t.ArrivedUnixMs - t.StartMs})
	}
	if t.Last {
		// Copies leave behind the room that append made.
		f.hanging.first, f.fallen.first, f.poses = slices.Clone(f.hanging.first), slices.Clone(f.fallen.first), slices.Clone(f.poses)
	}
}

// Next is the segment whose tally is due.
func (f *Flight) Next() uint32 { return f.next }

// Count is the flight's unique fruit.
func (f *Flight) Count() int { return len(f.hanging.first) }

// DurationMS is the length of the video so far.
func (f *Flight) DurationMS() int64 {
	if len(f.poses) == 0 {
		return 0
	}
	return int64(f.poses[len(f.poses)-1].timeMS)
}

// Track collects a flight's telemetry. It outlives runs.
type Track struct {
	fixes        []fix
	sorted       bool
	orderAssumed bool
	decimals     uint32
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
func (t *Track) Add(message *schemas.Telemetry) {
	if len(message.Fixes) > 0 && message.Fixes[0].TimeMs != nil {
		*t = Track{}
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
func (t *Track) inOrder() []fix {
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
func BeganUnixMS(f *Flight, t *Track) int64 {
	if len(f.arrivals) > 0 {
		return f.arrivals[0].offsetMS
	}
	for _, one := range t.inOrder() {
		// A log without a clock starts at 0, and one in another unit lies millennia ahead.
		if year := time.UnixMilli(one.unixMS).UTC().Year(); one.timeMS != noTime && year > 1970 && year < 3000 {
			return one.unixMS - int64(one.timeMS)
		}
	}
	return 0
}

// widths bounds a length in picture widths.
func widths(value float32) float32 {
	if math.IsNaN(float64(value)) {
		return 0
	}
	return min(max(value, -2), 2)
}
