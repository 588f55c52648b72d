package telemetry

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const (
	litchiLog = `latitude,longitude,altitude(feet),ultrasonicHeight(feet),time(millisecond),datetime(utc),datetime(local),yaw(deg),isTakingVideo,timestamp,gimbalPitchRaw,gimbalYawRaw
46.35,-11.04,10,0,500,2026-09-10 10:00:01.000,2026-09-10 12:00:01.000,88,1,1789034401000,-300,-2700
`
	ardupilotText = `FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns
FMT, 1, 30, GPS, QBBIHLLf, TimeUS,I,Status,GMS,GWk,Lat,Lng,Alt
FMT, 2, 13, ATT, QC, TimeUS,Yaw
FMT, 3, 27, POS, QLLff, TimeUS,Lat,Lng,Alt,RelHomeAlt
FMT, 4, 20, MNT, QBff, TimeUS,I,Pitch,YawB
GPS, 4000000, 0, 1, 0, 0, 1, 2, 0
GPS, 5000000, 0, 3, 381618000, 2435, 46.3, -11.1, 620
ATT, 5500000, 350
MNT, 5500000, 0, -30, 100
POS, 6000000, 46.35, -11.04, 623, 3.048
POS, 7000000, 46.3`
)

func littleEndian(values ...any) string {
	var data []byte
	for _, value := range values {
		if text, ok := value.(string); ok {
			value = []byte(text)
		}
		data, _ = binary.Append(data, binary.LittleEndian, value)
	}
	return string(data)
}

// ardupilotBinary is ardupilotText, with damage in the middle.
func ardupilotBinary() string {
	message := func(kind byte, values ...any) string { return littleEndian("\xa3\x95", kind) + littleEndian(values...) }
	format := func(kind, size byte, name, types, columns string) string {
		return message(fmtType, kind, size, strings.ReplaceAll(fmt.Sprintf("%-4s%-16s%-64s", name, types, columns), " ", "\x00"))
	}
	return format(fmtType, 89, "FMT", "BBnNZ", "Type,Length,Name,Format,Columns") + format(1, 31, "GPS", "QBBIHLLf", "TimeUS,I,Status,GMS,GWk,Lat,Lng,Alt") +
		format(2, 13, "ATT", "QC", "TimeUS,Yaw") + format(3, 27, "POS", "QLLff", "TimeUS,Lat,Lng,Alt,RelHomeAlt") + format(4, 20, "MNT", "QBff", "TimeUS,I,Pitch,YawB") +
		message(1, uint64(5e6), []byte{0, 3}, uint32(381618000), uint16(2435), []int32{463e6, -111e6}, float32(620)) + "\xa3damage" +
		message(2, uint64(55e5), uint16(35000)) + message(4, uint64(55e5), byte(0), []float32{-30, 100}) +
		message(3, uint64(6e6), []int32{4635e5, -1104e5}, []float32{623, 3.048}) + message(3, uint64(7e6))
}

func px4Log() string {
	message := func(kind byte, values ...any) string {
		return littleEndian(uint16(len(littleEndian(values...))), kind) + littleEndian(values...)
	}
	return ulogMagic + littleEndian(byte(1), uint64(0)) +
		message('F', "vehicle_gps_position:uint64_t timestamp;uint64_t time_utc_usec;int32_t lat;int32_t lon;int32_t alt;uint8_t fix_type;uint8_t[3] _padding0;") +
		message('F', "vehicle_attitude:uint64_t timestamp;float[4] q;") + message('F', "vehicle_global_position:uint64_t timestamp;double lat;double lon;float alt;") +
		message('A', byte(0), uint16(1), "vehicle_gps_position") + message('A', byte(0), uint16(2), "vehicle_attitude") + message('A', byte(0), uint16(3), "vehicle_global_position") +
		message('D', uint16(1), []uint64{5e6, 1789034400e6}, []int32{463e6, -111e6, 620e3}, byte(3)) +
		message('D', uint16(3), uint64(5e6), []float64{46.3, -11.1}, float32(620)) +
		message('D', uint16(2), uint64(55e5), []float32{math.Sqrt2 / 2, 0, 0, math.Sqrt2 / 2}) +
		message('D', uint16(3), uint64(6e6), []float64{46.35, -11.04}, float32(623.048)) + "\x40\x00Dcut short"
}

func TestFlightLogs(t *testing.T) {
	for name, text := range map[string]string{"Litchi": litchiLog, "ArduPilot's text": ardupilotText, "ArduPilot": ardupilotBinary(), "PX4": px4Log()} {
		fixes, want := mustRead(t, text).Fixes, "46.35 -11.04 h3.048 y90 p-30 f0"
		if name == "PX4" {
			want = strings.Replace(want, "p-30", "p-", 1)
		}
		if name == "Litchi" {
			want = strings.Replace(want, "y90", "y-270", 1)
		}
		last := fixes[len(fixes)-1]
		last.Latitude, last.Longitude = math.Round(last.Latitude*1e7)/1e7, math.Round(last.Longitude*1e7)/1e7
		if describe(last) != want || last.UnixMs != unixMS("2026-09-10 10:00:01") {
			t.Errorf("%s: got %s at %v", name, describe(last), time.UnixMilli(last.UnixMs).UTC())
		}
	}
}

func TestOneOddRowMovesNoOther(t *testing.T) {
	start := time.Date(2026, 9, 10, 10, 0, 0, 0, time.UTC)
	writers := map[string]func(elapsed time.Duration, clock time.Time, latitude float64) string{
		"time(millisecond),datetime(utc),latitude,longitude\n": func(elapsed time.Duration, clock time.Time, latitude float64) string {
			return fmt.Sprintf("%d,%s,%f,11\n", elapsed.Milliseconds(), clock.Format(time.DateTime), latitude)
		},
		"<gpx>": func(_ time.Duration, clock time.Time, latitude float64) string {
			return fmt.Sprintf(`<trkpt lat="%f" lon="11"><time>%s</time></trkpt>`, latitude, clock.Format(time.RFC3339Nano))
		},
		"": func(elapsed time.Duration, clock time.Time, latitude float64) string {
			return fmt.Sprintf("00:00:%06.3f --> 0\n%s [latitude: %f] [longitude: 11]\n", elapsed.Seconds(), clock.Format("2006-01-02 15:04:05.000"), latitude)
		},
		ardupilotText[:strings.Index(ardupilotText, "\nGPS")+1]: func(elapsed time.Duration, clock time.Time, latitude float64) string {
			gpsMS := clock.UnixMilli() - gpsEpochUnixMS
			return fmt.Sprintf("GPS, %d, 0, 3, %d, %d, %f, 11, 620\n", elapsed.Microseconds(), gpsMS%weekMS, gpsMS/weekMS, latitude)
		},
	}
	const rows, step = 40, 250 * time.Millisecond
	rapid.Check(t, func(t *rapid.T) {
		odd := rapid.IntRange(0, rows-1).Draw(t, "row")
		out := rapid.SampledFrom([]time.Duration{12 * time.Second, -34 * time.Second, time.Hour, -9000 * time.Hour}).Draw(t, "by")
		for text, write := range writers {
			isGPX := text == "<gpx>"
			for i := range rows {
				elapsed := time.Duration(i) * step
				text += write(elapsed, start.Add(elapsed+map[int]time.Duration{odd: out}[i]), 46+float64(i)/1000)
			}
			log, err := Read(strings.NewReader(text + map[bool]string{true: "</gpx>"}[isGPX]))
			if err != nil || len(log.Fixes) < rows-2 {
				t.Fatalf("%.20q: %v, %v", text, log, err)
			}
			for _, fix := range log.Fixes {
				i := int(math.Round((fix.Latitude - 46) * 1000))
				plausible := isGPX && i == odd && out.Abs() < time.Minute && (i == 0 || i == rows-1)
				if want := start.Add(time.Duration(i) * step).UnixMilli(); fix.UnixMs != want && !plausible {
					t.Fatalf("%.20q: row %d is %d ms out", text, i, fix.UnixMs-want)
				}
			}
		}
	})
	var skew Skew
	for _, delayMS := range []int64{5000, 5020, -7000, 5010} {
		skew.Note(0, delayMS)
	}
	if got := skew.Ours(0); got != 5000 {
		t.Errorf("a live sender's clock is taken to be %d ms behind", got)
	}
}

func TestTheHeadingThatCanBeRight(t *testing.T) {
	for name, c := range map[string]struct {
		gimbal func(row, compass int) int
		want   float32 // in the last row, where the compass reads 295
	}{
		"out by a constant":     {func(_, compass int) int { return compass - 165 }, 295},
		"counted from the nose": {func(int, int) int { return 0 }, 295},
		"a little off the nose": {func(_, compass int) int { return compass + 10 }, 305},
		"turned to the side":    {func(_, compass int) int { return compass - 90 }, 205},
		"turned after take-off": {func(row, compass int) int { return compass - 50*min(row/5, 1) }, 245},
	} {
		text := "latitude,longitude,compass_heading(degrees),gimbal_heading(degrees)\n"
		for row := range 60 {
			text += fmt.Sprintf("46,11,%d,%d\n", 5*row, c.gimbal(row, 5*row))
		}
		if got := mustRead(t, text).Fixes[59].GetHeadingDegrees(); got != c.want {
			t.Errorf("%s: got %g, want %g", name, got, c.want)
		}
	}
}

func TestOneZoneHoldsForAllOfACamerasVideos(t *testing.T) {
	// Each video alone fits several logs, in one zone or another. The camera's clock is two hours ahead.
	var logs Logs
	var videos []Video
	for _, minute := range []int64{0, 25, 70} {
		startMS := unixMS("2026-09-10 08:00:00") + minute*60_000
		text := "time(millisecond),latitude,longitude\n"
		for minute := range int64(21) {
			text += fmt.Sprintf("%d,46,11\n", startMS+minute*60_000)
		}
		logs.Logs, videos = append(logs.Logs, mustRead(t, text)), append(videos, Video{startMS + 122*60_000, 600_000})
	}
	for i, match := range logs.Match(videos) {
		if match.Err != nil || match.Logs[0] != i || match.Telemetry.Fixes[0].GetTimeMs() != -60_000 {
			t.Errorf("video %d: %v", i, match)
		}
	}
	if match := logs.Match(videos[:1])[0]; match.Err == nil {
		t.Errorf("a guess: %v", match)
	}
}
