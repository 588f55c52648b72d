package sim

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// Where the orchard lies: the start of row 1, the rows' direction, and the size of a degree there.
const (
	BlockName                         = "North"
	BearingDegrees                    = 30.0
	originLatitude, originLongitude   = 46.35, 11.04
	altitudeM                         = 620
	latitudeDegreeM, longitudeDegreeM = 111_158, 76_973
)

// Locate returns a place's latitude and longitude.
func Locate(at Vec) (latitude, longitude float64) {
	sin, cos := sinCos(BearingDegrees)
	return originLatitude + (at.X*cos-at.Y*sin)/latitudeDegreeM, originLongitude + (at.X*sin+at.Y*cos)/longitudeDegreeM
}

// GeoJSON returns the orchard's map: the block and its rows.
func (o *Orchard) GeoJSON() ([]byte, error) {
	type object = map[string]any
	feature := func(kind string, coordinates any, properties object) object {
		return object{"type": "Feature", "properties": properties, "geometry": object{"type": kind, "coordinates": coordinates}}
	}
	line := func(points ...Vec) (coordinates [][2]float64) {
		for _, at := range points {
			latitude, longitude := Locate(at)
			coordinates = append(coordinates, [2]float64{longitude, latitude})
		}
		return coordinates
	}
	end, left, right := o.LengthM(), -RowSpacingM/2, rowY(o.Rows)+RowSpacingM/2
	ring := line(Vec{Y: left}, Vec{Y: right}, Vec{X: end, Y: right}, Vec{X: end, Y: left}, Vec{Y: left})
	features := []object{feature("Polygon", []any{ring}, object{"name": BlockName, "cultivar": "Gala"})}
	for row := 1; row <= o.Rows; row++ {
		properties := object{"block": BlockName, "row": row, "tree_spacing_m": TreeSpacingM}
		features = append(features, feature("LineString", line(Vec{Y: rowY(row)}, Vec{X: end, Y: rowY(row)}), properties))
	}
	return json.MarshalIndent(object{"type": "FeatureCollection", "name": "Simulated orchard", "features": features}, "", " ")
}

// Fix is where the GPS believes the drone to be on a frame. Most of its error lasts the whole flight.
func (f Flight) Fix(frame int) Vec {
	const lasting = 0.7
	random := rand.New(rand.NewPCG(f.Take, math.MaxUint64))
	sway := f.sway(gpsStream, frame)
	slip := func() float64 { return f.GPSErrorM * (lasting*between(random, -1, 1) + (1-lasting)*sway()) }
	return f.Pose(frame).At.Plus(Vec{X: slip(), Y: slip()})
}

// SRT returns the telemetry as a recent DJI drone writes it, with a cue for each frame. As there, the relative altitude
// is above the ground where the flight began, not above the ground beneath the drone.
func (f Flight) SRT() string {
	var text strings.Builder
	since := func(frame int) time.Duration { return time.Duration(f.TimeMS(frame)) * time.Millisecond }
	clock := func(frame int) string { return time.Time{}.Add(since(frame)).Format("15:04:05,000") }
	takeOffM := f.terrain().HeightM(f.Path[0].At)
	for frame := range f.Frames() {
		pose := f.Pose(frame)
		latitude, longitude := Locate(f.Fix(frame))
		fmt.Fprintf(&text, "%d\n%s --> %s\n<font size=\"28\">FrameCnt: %[1]d, DiffTime: %[4]dms\n%s\n",
			frame+1, clock(frame), clock(frame+1), f.TimeMS(1), f.Began.Add(since(frame)).Format("2006-01-02 15:04:05.000"))
		fmt.Fprintf(&text, "[iso: 100] [shutter: 1/500.0] [fnum: 2.8] [ev: 0] [color_md: default] [focal_len: %.2f] "+
			"[latitude: %.6f] [longitude: %.6f] [rel_alt: %.3f abs_alt: %.3f] [gb_yaw: %.1f gb_pitch: %.1f gb_roll: %.1f] </font>\n\n",
			f.focalMM(), latitude, longitude, pose.At.Z-takeOffM, altitudeM+pose.At.Z,
			math.Remainder(BearingDegrees+pose.YawDegrees, 360), pose.PitchDegrees, pose.RollDegrees)
	}
	return text.String()
}

// GPX returns the track as a phone logs it: a position each second, with no heading, height or tilt. It is as long
// as the video, which ties the two together.
func (f Flight) GPX() string {
	var text strings.Builder
	text.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<gpx version="1.1" creator="bushel" xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>` + "\n")
	for second := range int(math.Ceil(f.seconds(f.Frames()))) + 1 {
		frame := min(int(math.Round(float64(second)*f.FPS)), f.Frames())
		latitude, longitude := Locate(f.Fix(frame))
		at := f.Began.Add(time.Duration(f.TimeMS(frame)) * time.Millisecond)
		fmt.Fprintf(&text, "<trkpt lat=\"%.7f\" lon=\"%.7f\"><time>%s</time></trkpt>\n", latitude, longitude, at.Format(time.RFC3339Nano))
	}
	return text.String() + "</trkseg></trk></gpx>\n"
}
