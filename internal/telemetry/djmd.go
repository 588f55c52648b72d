package telemetry

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"bushel/schemas"
)

// DJMD collects the fixes in a DJI camera's metadata track: a protocol buffer for each frame, whose fields ExifTool's
// DJI tags list. Models number them differently, so a position is known by its shape and not by the model's name.
type DJMD struct {
	fixes     []*schemas.Fix
	compasses []*float32 // for each fix
	focalMM   float32
}

// wire is an encoded protocol buffer; nil if it is absent.
type wire []byte

// value returns the encoding of a field of some type, or nil.
func (w wire) value(number protowire.Number, kind protowire.Type) []byte {
	for len(w) > 0 {
		n, k, size := protowire.ConsumeField(w)
		if size < 0 {
			break
		}
		if _, _, tagBytes := protowire.ConsumeTag(w); n == number && k == kind {
			return w[tagBytes:size]
		}
		w = w[size:]
	}
	return nil
}

func (w wire) at(path ...protowire.Number) wire {
	for _, number := range path {
		w, _ = protowire.ConsumeBytes(w.value(number, protowire.BytesType))
	}
	return w
}

// Like the next two, integer gives 0 for a field that is left out, which is how 0 is written.
func (w wire) integer(number protowire.Number) int32 {
	value, _ := protowire.ConsumeVarint(w.value(number, protowire.VarintType))
	return int32(value)
}

func (w wire) float(number protowire.Number) float64 {
	bits, _ := protowire.ConsumeFixed32(w.value(number, protowire.Fixed32Type))
	return float64(math.Float32frombits(bits))
}

func (w wire) double(number protowire.Number) float64 {
	bits, _ := protowire.ConsumeFixed64(w.value(number, protowire.Fixed64Type))
	return math.Float64frombits(bits)
}

// angle reads tenths of a degree.
func (w wire) angle(number protowire.Number) *float32 {
	if w == nil {
		return nil
	}
	return new(float32(w.integer(number)) / 10)
}

// Add reads the sample of the frame at timeMS.
func (d *DJMD) Add(timeMS int64, sample []byte) {
	const pitch, yaw, invalid = 1, 3, 1
	switch string(wire(sample).at(1, 1, 1)) { // only the first sample has it. Models with several lenses do not say which.
	case "dvtm_Mini4_Pro.proto", "dvtm_Mini5Pro.proto":
		d.focalMM = 24
	case "dvtm_dji_neo.proto":
		d.focalMM = 14
	case "dvtm_AVATA2.proto":
		d.focalMM = 12
	}
	frame := wire(sample).at(3)
	for _, model := range []struct{ gps, aircraft, gimbal wire }{
		{frame.at(3, 4), frame.at(3), frame.at(4, 3)}, // Mavic, Air, Mini and Matrice
		{frame.at(4, 4), frame.at(4), nil},            // Avata and Neo
		{frame.at(4, 2), nil, nil},                    // Osmo, with its GPS remote control
	} {
		place := model.gps.at(1)
		fix := &schemas.Fix{
			TimeMs: &timeMS, Latitude: place.double(2), Longitude: place.double(3), FocalMm: d.focalMM,
			HeadingDegrees: model.gimbal.angle(yaw), PitchDegrees: model.gimbal.angle(pitch),
		}
		// Some models write degrees and do not say so. Degrees that could be radians lie in the Gulf of Guinea.
		if place.integer(1) == 0 && math.Abs(fix.Latitude) <= math.Pi/2 && math.Abs(fix.Longitude) <= math.Pi {
			fix.Latitude, fix.Longitude = fix.Latitude*180/math.Pi, fix.Longitude*180/math.Pi
		}
		if height := model.aircraft.at(5); height != nil {
			fix.HeightM = narrow(new(height.float(1) / 1000))
		}
		if Valid(fix) && model.gps.integer(3) != invalid {
			d.fixes, d.compasses = append(d.fixes, fix), append(d.compasses, model.aircraft.at(3).angle(yaw))
			return
		}
	}
}

// Telemetry returns the fixes of all samples.
func (d *DJMD) Telemetry() *schemas.Telemetry {
	settleHeadings(d.fixes, d.compasses)
	return &schemas.Telemetry{Fixes: d.fixes}
}
