package telemetry

import (
	"encoding/binary"
	"iter"
	"math"
	"time"

	"bushel/schemas"
)

const (
	// GoPro calls a dilution of precision under 5 good. Above this, a position is tens of metres out.
	maxDilution = 20
	fix2D       = 2
)

// GPMF collects the fixes in a GoPro's metadata track, as github.com/gopro/gpmf-parser defines it.
//
// They have no height: the camera is seldom on a drone, and GPS altitude says nothing of the ground.
type GPMF struct {
	// FocalMM goes to each fix.
	FocalMM float32
	fixes   []*schemas.Fix
}

// klv is one item of GPMF: a key, and so many samples of one size, big-endian.
type klv struct {
	key         string
	kind        byte
	sampleBytes int
	data        []byte
}

// items ends at the first that is cut short.
func items(data []byte) iter.Seq[klv] {
	return func(yield func(klv) bool) {
		for rest := data; len(rest) >= 8; {
			size := int(rest[5]) * int(binary.BigEndian.Uint16(rest[6:]))
			if 8+size > len(rest) || !yield(klv{string(rest[:4]), rest[4], int(rest[5]), rest[8 : 8+size]}) {
				return
			}
			rest = rest[min(len(rest), 8+(size+3)&^3):]
		}
	}
}

// number returns the item's ith number, or NaN.
func (k klv) number(i int) float64 {
	switch {
	case (k.kind == 's' || k.kind == 'S') && 2*i+2 <= len(k.data):
		return float64(binary.BigEndian.Uint16(k.data[2*i:]))
	case 4*i+4 > len(k.data):
		return math.NaN()
	case k.kind == 'f':
		return float64(math.Float32frombits(binary.BigEndian.Uint32(k.data[4*i:])))
	}
	return float64(int32(binary.BigEndian.Uint32(k.data[4*i:])))
}

func byKey(data []byte) map[string]klv {
	keyed := map[string]klv{}
	for item := range items(data) {
		keyed[item.key] = item
	}
	return keyed
}

// Add reads the payload that covers a span of the video.
func (g *GPMF) Add(startMS, endMS int64, payload []byte) {
	var stream map[string]klv
	for device := range items(payload) {
		for item := range items(device.data) {
			if device.key != "DEVC" || item.key != "STRM" {
				continue
			}
			// A HERO11 writes both kinds, and GPS9 has each sample's time and quality.
			if next := byKey(item.data); next["GPS9"].data != nil || next["GPS5"].data != nil && stream == nil {
				stream = next
			}
		}
	}
	samples, read := stream["GPS9"], gps9
	if samples.sampleBytes < 32 {
		if samples, read = stream["GPS5"], gps5; samples.sampleBytes < 20 {
			return
		}
	}
	count := int64(len(samples.data) / samples.sampleBytes)
	for i := range count {
		sample := klv{data: samples.data[int(i)*samples.sampleBytes:]}
		value := func(n int) float64 {
			if scale := stream["SCAL"].number(n); !math.IsNaN(scale) {
				return sample.number(n) / scale
			}
			return sample.number(n) / stream["SCAL"].number(0) // one scale serves all
		}
		sinceMS := (endMS - startMS) * i / count
		fix := &schemas.Fix{TimeMs: new(startMS + sinceMS), Latitude: value(0), Longitude: value(1), FocalMm: g.FocalMM}
		unixMS, lock, dilution := read(stream, sample, value, sinceMS)
		if fix.UnixMs = unixMS; Valid(fix) && !(lock < fix2D) && !(dilution > maxDilution) {
			g.fixes = append(g.fixes, fix)
		}
	}
}

// gps5 takes the time and quality from the stream, which gives those of its first sample.
func gps5(stream map[string]klv, _ klv, _ func(int) float64, sinceMS int64) (unixMS int64, lock, dilution float64) {
	if when, err := time.Parse("060102150405.000", string(stream["GPSU"].data)); err == nil {
		unixMS = when.UnixMilli() + sinceMS
	}
	return unixMS, stream["GPSF"].number(0), stream["GPSP"].number(0) / 100
}

// gps9 reads seven numbers of four bytes, which end with days since 2000 and seconds, and then two of two bytes.
func gps9(_ map[string]klv, sample klv, value func(int) float64, _ int64) (unixMS int64, lock, dilution float64) {
	const year2000UnixMS = 946_684_800_000
	if ms := year2000UnixMS + 1000*(86400*value(5)+value(6)); isTime(ms) {
		unixMS = int64(math.Round(ms))
	}
	return unixMS, float64(binary.BigEndian.Uint16(sample.data[30:])), float64(binary.BigEndian.Uint16(sample.data[28:])) / 100
}

// Telemetry returns the fixes of all payloads.
func (g *GPMF) Telemetry() *schemas.Telemetry {
	mendClocks(g.fixes)
	return &schemas.Telemetry{Fixes: g.fixes}
}

// GoProFocalMM works the lens out from the diagonal field of view in a GoPro's settings, for a picture of some aspect
// ratio. It is 0 if they give none. For a fisheye it holds in the middle of the picture.
func GoProFocalMM(settings []byte, aspect float64) float32 {
	for device := range items(settings) {
		keyed := byKey(device.data)
		half, halfDiagonalMM := keyed["ZFOV"].number(0)*math.Pi/360, 18*math.Hypot(1, min(aspect, 1/aspect))
		if !(half > 0.01 && half < math.Pi/2 && aspect > 0) {
			continue
		}
		if style := keyed["VFOV"].data; len(style) > 0 && style[0] == 'L' { // Linear, which is a pinhole's
			return float32(halfDiagonalMM / math.Tan(half))
		}
		return float32(halfDiagonalMM / half)
	}
	return 0
}
