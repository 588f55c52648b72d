package telemetry

import (
	"encoding/binary"
	"errors"
	"math"

	"bushel/schemas"
)

// record gives the fields of one message in an autopilot's log: the first of the names that it has, or else NaN.
type record func(names ...string) float64

// field is a number in a binary message.
type field struct {
	offset, bytes int
	kind          byte // 'i' signed, 'u' unsigned or 'f' floating
	scale         float64
}

// layout is where the numbers of one type of message lie, all little-endian.
type layout map[string]field

func (l layout) record(message []byte) record {
	return func(names ...string) float64 {
		for _, name := range names {
			if f, ok := l[name]; ok && f.offset+f.bytes <= len(message) {
				return f.read(message[f.offset:][:f.bytes]) * f.scale
			}
		}
		return math.NaN()
	}
}

func (f field) read(data []byte) float64 {
	var padded [8]byte
	copy(padded[:], data)
	switch bits, spare := binary.LittleEndian.Uint64(padded[:]), 64-8*f.bytes; {
	case f.kind == 'i':
		return float64(int64(bits<<spare) >> spare)
	case f.kind == 'u':
		return float64(bits)
	case f.bytes == 4:
		return float64(math.Float32frombits(uint32(bits)))
	default:
		return math.Float64frombits(bits)
	}
}

// autopilot builds a log from the messages of PX4 or ArduPilot, which are timed from the autopilot's start.
type autopilot struct {
	// The estimator's positions are smoother than the receiver's, and their heights are barometric.
	estimated, received []*schemas.Fix
	boot                origin
	located             bool // some message had a position, with or without a time
	// The latest angles, in degrees. Pan is the gimbal's from the nose.
	heading, pitch *float32
	pan            float64
}

func (a *autopilot) fix(bootMS, latitude, longitude, altitudeM float64) (fixes []*schemas.Fix) {
	fix := &schemas.Fix{UnixMs: int64(bootMS), Latitude: latitude, Longitude: longitude, HeightM: narrow(&altitudeM), PitchDegrees: a.pitch}
	if a.heading != nil {
		fix.HeadingDegrees = narrow(new(math.Mod(float64(*a.heading)+a.pan+720, 360)))
	}
	if a.located = a.located || Valid(fix); Valid(fix) && isTime(bootMS) {
		return []*schemas.Fix{fix}
	}
	return nil
}

func (a *autopilot) noteClock(unixMS, bootMS float64) {
	if unixMS > earliestUnixMS && isTime(unixMS) && isTime(bootMS) {
		a.boot.note(int64(unixMS), int64(bootMS))
		a.boot.precise = true
	}
}

func isTime(ms float64) bool { return ms >= 0 && ms < 1e13 }

// log takes whether the estimator's altitudes are above take-off already.
func (a *autopilot) log(relative bool) (Log, error) {
	fixes, bootUnixMS := a.estimated, a.boot.unixMS()
	if len(fixes) == 0 {
		fixes, relative = a.received, false
	}
	if a.located && len(a.boot.readings) == 0 {
		return Log{}, errors.New("the log has positions, but no time from GPS")
	}
	for _, fix := range fixes {
		fix.UnixMs += bootUnixMS
	}
	if fixes = inClockOrder(fixes); !relative {
		aboveStart(fixes)
	}
	return Log{Telemetry: &schemas.Telemetry{Fixes: fixes}}, nil
}
