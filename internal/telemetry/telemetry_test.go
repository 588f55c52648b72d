package telemetry

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bep/imagemeta"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/proto"

	"bushel/internal/testkit"
	"bushel/schemas"
)

const (
	modern = `1
00:00:01,500 --> 00:00:01,533
<font size="28">FrameCnt: 1, DiffTime: 33ms
2026-09-10 10:00:01.500
[iso: 100] [focal_len: 24.00] [latitude: 46.350010] [longitude: 11.040020] [rel_alt: 1.750 abs_alt: 621.750] [gb_yaw: -60.0 gb_pitch: -5.0 gb_roll: 0.0] </font>
`
	airdataLog = `time(millisecond),datetime(utc),latitude,longitude,height_above_takeoff(feet), compass_heading(degrees),isVideo,gimbal_heading(degrees),message
0,2026-09-20 10:00:00,0,0,0,10,0,10,
600,2026-09-20 10:00:01,46.350001,11.040001,10,10,0,300,"Take off, now"
10000,2026-09-20 10:00:10,46.350002,11.040002,10,10,1,300,
30000,2026-09-20 10:00:30,46.350003,11.040003,10,10,1,300,
40000,2026-09-20 10:00:40,46.350004,11.040004,10,10,0,300,
50000,2026-09-20 10:00:50,46.350005,11.040005,10,10,1,300,
90000,2026-09-20 10:01:30,46.350006,11.040006,10,10,1,300,
`
	gpxTrack = `<?xml version="1.0" encoding="ISO-8859-1"?>
<!-- written by a logger -->
<gpx xmlns="http://www.topografix.com/GPX/1/1"><wpt lat="1" lon="2"/><trk><trkseg>
<trkpt lat="46.350001" lon="11.04"><ele>620</ele><time>2026-09-20T12:00:00+02:00</time></trkpt>
<trkpt lat="0" lon="0"><time>2026-09-20T10:00:10Z</time></trkpt>
<trkpt lat="46.350002" lon="11.04"><ele>622.5</ele><time>2026-09-20T10:00:30Z</time></trkpt>
<trkpt lat="46.350003" lon="11.04"><time>2026-09-20T10:01:00Z</time></trkpt>
</trkseg></trk></gpx>`
)

func mustRead(t *testing.T, text string) Log {
	t.Helper()
	log, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func unixMS(clock string) int64 {
	when, _ := time.Parse(time.DateTime, clock)
	return when.UnixMilli()
}

func describe(fix *schemas.Fix) string {
	optional := func(value *float32) string {
		if value == nil {
			return "-"
		}
		return fmt.Sprintf("%.4g", *value)
	}
	return fmt.Sprintf("%v %v h%s y%s p%s f%v", fix.Latitude, fix.Longitude, optional(fix.HeightM), optional(fix.HeadingDegrees), optional(fix.PitchDegrees), fix.FocalMm)
}

func TestDialects(t *testing.T) {
	for text, want := range map[string]string{
		"[focal_len : 240] [latitude : 31.45] [longtitude : 74.39] [altitude: 213.9]":                 "31.45 74.39 h- y- p- f24",
		"[focal_len: 162.00] [latitude: -1.5] [longitude: 0.000000] [rel_alt: -2.4 abs_alt: 3]":       "-1.5 0 h-2.4 y- p- f162",
		"HOME(11.1,46.1) 2017.8.5 14:11:51\nGPS(11.2,46.2,16) BAROMETER:1.9":                          "46.2 11.2 h1.9 y- p- f0 assumed",
		"GPS(36.6,-6.1,0.0M) BAROMETER:0.3M":                                                          "36.6 -6.1 h0.3 y- p- f0 assumed",
		"GPS(-20.25,149.02,16) Hb:4.5 Hs:3":                                                           "-20.25 149.02 h4.5 y- p- f0",
		"F/2.8, SS 30, GPS (-121.7, 48.1, 17), D 2.2m, H 10ft, H.S n/a":                               "48.1 -121.7 h3.048 y- p- f0",
		"RTK (8.5, 47.3, 19), H 3.00m, F.PRY (1.0°, 2.0°, 3.0°), G.PRY (-10.5°, 0.0°, 110.0°)":        "47.3 8.5 h3 y110 p-10.5 f0 assumed",
		"HOME(W: 97.1, N: 32.5)\nGPS(W: 57.2, S: 32.6, 174.21m)\nG.PRY (-40.3°, 0.0°, -31.2°)":        "-32.6 -57.2 h- y-31.2 p-40.3 f0",
		"[latitude: 46,35] [longitude: 11,04] [rel_alt: 1,5 abs_alt: 3] [gb_yaw: 7,5 gb_pitch: -1,0]": "46.35 11.04 h1.5 y7.5 p-1 f0",
		"[latitude: 0.000000] [longitude: 0.000000]":                                                  "",
		"[latitude: 46.35] [longitude: 11.0":                                                          "",
		"GPS(W: -11.-0400, S: 0.-3500, 621) ReH:1":                                                    "-0.35 -11.04 h1 y- p- f0",
		"[latitude: 46.35] [longitude: 11.04] [rel_alt: 1.2.3] [gb_yaw: 1O5]":                         "46.35 11.04 h- y- p- f0",
		"GPS (n/a, n/a, 0)":           "",
		"HOME(11.1,46.1)\nGPS(11.2,4": "",
	} {
		log, got := mustRead(t, "1\n00:00:00,000 --> 00:00:01,000\n"+text), ""
		if len(log.Fixes) > 0 {
			got = describe(log.Fixes[0])
		}
		if log.OrderAssumed {
			got += " assumed"
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestRealSubtitles(t *testing.T) {
	for name, want := range map[string]string{
		"MAVIC3.srt":            "300 3.41531 -3.3744 h-2.4 y- p- f24 2021-12-25 12:27:52.373",
		"avata360.SRT":          "5 53.36508 6.460739 h5.4 y-162.8 p0 f28 2026-05-27 13:10:00.015",
		"broken_incomplete.SRT": "19 -34.7383 -58.4563 h20.1 y- p- f0 2017-07-03 10:15:03",
		"m2zoom.SRT":            "300 31.452012 74.398751 h- y- p- f24 2020-04-02 15:19:58.72",
		"matrice_300.srt":       "381 36.6146 -6.112 h0.3 y- p- f0 2022-06-21 16:06:17",
		"mavic_mini.SRT":        "117 48.0771 -121.7458 h200.7 y- p- f0 1970-01-01 00:00:00",
		"mavic_pro.SRT":         "468 -20.2533 149.0251 h1.9 y- p- f0 2017-08-05 14:11:51",
		"neo2.SRT":              "5 45.607181 13.75386 h0 y- p- f0 2026-05-15 08:24:18.623",
		"neo2_no_fix.SRT":       "3 32.848932 -84.861966 h0.4 y- p- f0 2026-05-31 16:15:29.897", // after three cues of 0,0
		"broken_empty.SRT":      "0",
		"mavic_air.SRT":         "0",
	} {
		log, err := ReadFile(testkit.Shared(t, "data/telemetry/"+name))
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(len(log.Fixes))
		if len(log.Fixes) > 0 {
			got += " " + describe(log.Fixes[0]) + time.UnixMilli(log.Fixes[0].UnixMs).UTC().Format(" 2006-01-02 15:04:05.999")
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(modern)
	german := strings.NewReplacer(", now", " now", ",", ";", ".", ",", "2026-09-20", "20.09.2026").Replace(airdataLog)
	for clean, saved := range map[string][]string{
		modern:     {"\ufeff" + modern, utf16, strings.ToUpper(modern), "Flight 7\n\n" + modern, strings.ReplaceAll(modern, "\n", "\r\n"), strings.ReplaceAll(modern, "\n", "\r")},
		airdataLog: {german, strings.ReplaceAll(german, "\n10000;", "\n10.000;"), "Flight 7\n\n" + strings.ToUpper(airdataLog), strings.ReplaceAll(airdataLog, "2026-09-20", "9/20/2026"), strings.ReplaceAll(airdataLog, "\n", "\r\n,,,\r\n")},
		litchiLog:  {strings.NewReplacer(",-2700", ";-2.700", ",", ";", ".", ",").Replace(litchiLog)},
		gpxTrack:   {"\ufeff" + gpxTrack, "\n" + gpxTrack},
	} {
		want := mustRead(t, clean)
		for _, text := range saved {
			if got := mustRead(t, text); len(got.Fixes) == 0 || !proto.Equal(got.Telemetry, want.Telemetry) {
				t.Errorf("%q:\n got %v\nwant %v", text, got, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"block,row\nNorth,1\n": "latitude and longitude columns",
		"<kml></kml>":          "not a GPX track",
		strings.ReplaceAll(modern, "46.350010", "46.35O010"):       `"46.35o010" is not a coordinate`,
		strings.ReplaceAll(modern, "46.350010", "46.350010S"):      "is not a coordinate",
		strings.ReplaceAll(gpxTrack, "46.350002", "46.35.0002"):    "needs lat and lon in degrees",
		strings.ReplaceAll(ardupilotText, "GWk", "Other"):          "no time from GPS",
		"1\nsoon --> later\n":                                      `"soon" is not a subtitle's time`,
		strings.ReplaceAll(airdataLog, "2026-09-20", "09/10/2026"): "line 2: \"09/10/2026 10:00:00\" could start with the day or the month",
		strings.ReplaceAll(airdataLog, "46.350003", "5134567"):     "line 5: 5134567, 11.040003 is not a latitude",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func align(log Log, video Video) (*schemas.Telemetry, error) {
	match := Logs{Logs: []Log{log}, Named: true}.Match([]Video{video})[0]
	return match.Telemetry, match.Err
}

func TestAlign(t *testing.T) {
	for _, c := range []struct {
		name, log string
		video     Video
		want      string
	}{
		{"by the length of a recording", airdataLog, Video{DurationMS: 40_500}, "[-49400 -40000 -20000 -10000 0 40000]"},
		{"by a local time of creation", airdataLog, Video{unixMS("2026-09-20 12:00:11"), 20_000}, "[-9400 0 20000 30000 40000 80000]"},
		{"by a recording, though the clock is 50 s out", airdataLog, Video{unixMS("2026-09-20 09:59:20"), 20_000}, "[-9400 0 20000 30000 40000 80000]"},
		{"just after a track", gpxTrack, Video{unixMS("2026-09-20 10:01:50"), 20_000}, "[-80000 -50000]"},
		{"just before a track, in another zone", gpxTrack, Video{unixMS("2026-09-20 11:59:00"), 20_000}, "[60000 90000]"},
		{"a track that stops early", gpxTrack, Video{unixMS("2026-09-20 10:00:00"), 600_000}, "[0 30000 60000]"},
		{"past the margin", gpxTrack, Video{unixMS("2026-09-20 10:02:31"), 20_000}, "neither the video's time"},
		{"inside a track", gpxTrack, Video{unixMS("2026-09-20 10:00:29"), 31_000}, "[-29000 1000 31000]"},
		{"a track as long as the video", gpxTrack, Video{DurationMS: 60_000}, "[0 30000 60000]"},
		{"another day's log", gpxTrack, Video{unixMS("2026-09-22 10:00:00"), 60_000}, "neither the video's time"},
		{"nothing to go by", gpxTrack, Video{DurationMS: 20_000}, "neither the video's time"},
	} {
		aligned, err := align(mustRead(t, c.log), c.video)
		var times []int64
		for _, fix := range aligned.GetFixes() {
			times = append(times, fix.GetTimeMs())
		}
		if got := fmt.Sprint(times, err); !strings.Contains(got, c.want) || err == nil && !Thin(aligned).ByClock {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	if fix := mustRead(t, airdataLog).Fixes[0]; describe(fix) != "46.350001 11.040001 h3.048 y300 p- f0" || fix.UnixMs != unixMS("2026-09-20 10:00:01") {
		t.Errorf("first fix of the Airdata log: %v", fix)
	}
}

func TestStills(t *testing.T) {
	var plain, tagged bytes.Buffer
	if err := jpeg.Encode(&plain, image.NewGray(image.Rect(0, 0, 8, 8)), nil); err != nil {
		t.Fatal(err)
	}
	when := time.Date(2026, 9, 10, 10, 0, 5, 0, time.UTC)
	meta := imagemeta.Meta{Date: when, LatLong: &imagemeta.LatLong{Lat: -33.5, Long: -70.25}}
	if err := imagemeta.Write(imagemeta.WriteOptions{R: bytes.NewReader(plain.Bytes()), W: &tagged, ImageFormat: imagemeta.JPEG, Meta: meta}); err != nil {
		t.Fatal(err)
	}
	xmp := "http://ns.adobe.com/xap/1.0/\x00" + `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:drone-dji="http://www.dji.com/drone-dji/1.0/" drone-dji:GpsLatitude="+46.35" drone-dji:GpsLongtitude="-11.04"
 drone-dji:RelativeAltitude="+2.10" drone-dji:GimbalYawDegree="-27.00" drone-dji:GimbalPitchDegree="+0.00"/></rdf:RDF></x:xmpmeta>`
	dji := append([]byte{0xff, 0xd8, 0xff, 0xe1, byte((len(xmp) + 2) >> 8), byte(len(xmp) + 2)}, xmp+plain.String()[2:]...)
	for picture, want := range map[string]string{
		plain.String():  "",
		tagged.String(): fmt.Sprint("-33.5 -70.25 h- y- p- f0 ", when.UnixMilli()),
		string(dji):     "46.35 -11.04 h2.1 y-27 p0 f0 0",
	} {
		path := filepath.Join(t.TempDir(), "DJI_0001.JPG")
		if err := os.WriteFile(path, []byte(picture), 0o600); err != nil {
			t.Fatal(err)
		}
		log, err := ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, fix := range log.Fixes {
			got += fmt.Sprint(describe(fix), " ", fix.UnixMs)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{modern, airdataLog, gpxTrack, litchiLog, ardupilotText, ardupilotBinary(), px4Log(), "[Events]\nDialogue: 0,0:00:01.00,,,,,,,,GPS(1,2)", "1\n00:00:01,000 --> 0\nGPS(W: 1.5,2,3M) H 2ft G.PRY (1,2,3)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		log, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, fix := range log.Fixes {
			if sum := float64(fix.GetHeightM()) + float64(fix.GetHeadingDegrees()); !Valid(fix) || math.IsNaN(sum) || math.IsInf(sum, 0) {
				t.Fatalf("kept %v", fix)
			}
		}
		if aligned, err := align(log, Video{DurationMS: 20_000}); err == nil && len(Thin(aligned).Fixes) > len(log.Fixes) {
			t.Fatal("fixes were invented")
		}
	})
}

func BenchmarkSubtitles(b *testing.B) {
	text := strings.Repeat(modern+"\n", 10_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := Read(strings.NewReader(text)); err != nil {
			b.Fatal(err)
		}
	}
}
