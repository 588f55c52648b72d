package card

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bushel/internal/testkit"
	"bushel/schemas"
)

// subtitles covers two seconds that start so long after ten o'clock, at a latitude.
func subtitles(start time.Duration, latitude float64) string {
	var text strings.Builder
	for cue := range 10 {
		clock := time.Date(2026, 9, 10, 10, 0, 0, 0, time.UTC).Add(start + time.Duration(cue)*200*time.Millisecond)
		fmt.Fprintf(&text, "%d\n00:00:%02d,%03d --> 00:00:%02d,%03d\n%s\n[latitude: %.6f] [longitude: 11.040000]\n\n",
			cue+1, cue/5, cue%5*200, cue/5, cue%5*200+199, clock.Format("2006-01-02 15:04:05.000"), latitude)
	}
	return text.String()
}

// folderOf writes files. "video" stands for two seconds of it, created at ten o'clock if it is "dated video".
func folderOf(t *testing.T, files map[string]string) string {
	root, videos := t.TempDir(), map[string][]byte{}
	for name, content := range files {
		data := []byte(content)
		if strings.HasSuffix(content, "video") {
			if videos[content] == nil {
				path, created := filepath.Join(t.TempDir(), "video.mp4"), map[bool]string{true: "2026-09-10T10:00:00Z"}[content == "dated video"]
				testkit.FFmpeg(t, "-f", "lavfi", "-i", "color=size=64x36:rate=10:duration=2", "-preset", "ultrafast", "-metadata", "creation_time="+created, path)
				videos[content], _ = os.ReadFile(path)
			}
			data = videos[content]
		}
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil || os.WriteFile(path, data, 0o666) != nil {
			t.Fatal("cannot write", name)
		}
	}
	return root
}

func searched(t *testing.T, options Options, paths ...string) *Card {
	c := Find(paths)
	if err := c.ReadTelemetry(options); err != nil {
		t.Fatal(err)
	}
	return c
}

func flightsIn(t *testing.T, root string, paths ...string) string {
	var flights [][]string
	for _, flight := range Find(paths).Flights {
		if flights = append(flights, flight.Paths); flight.Err != nil {
			t.Fatal(flight.Err)
		}
	}
	return strings.ReplaceAll(fmt.Sprint(flights), root+"/", "")
}

func TestACardGivesItsFlights(t *testing.T) {
	root := folderOf(t, map[string]string{
		"DCIM/100/DJI_0998.MP4": "video", "DCIM/100/DJI_0998.SRT": subtitles(0, 46.35), "DCIM/100/DJI_0998.LRF": "video",
		"DCIM/100/DJI_0999.MP4": "video", "DCIM/100/dji_0999.srt": subtitles(2*time.Second, 46.35001), "DCIM/100/._DJI_0999.MP4": "fork",
		"DCIM/101/DJI_0001.MP4": "video", "DCIM/101/DJI_0001.SRT": subtitles(4*time.Second, 46.35002),
		"DCIM/101/DJI_0002.MP4": "video", "DCIM/101/DJI_0002.SRT": subtitles(6*time.Second, 46.36), // on time, but elsewhere
		"DCIM/101/DJI_0003.MP4": "video", "DCIM/101/DJI_0003.SRT": subtitles(time.Minute, 46.36),
		"DCIM/101/DJI_0004.MP4": "cut short", "DCIM/101/DJI_0005.JPG": "photo", "MISC/THM/DJI_0001.MP4": "thumbnail",
	})
	want := "[[DCIM/100/DJI_0998.MP4 DCIM/100/DJI_0999.MP4 DCIM/101/DJI_0001.MP4] [DCIM/101/DJI_0002.MP4] [DCIM/101/DJI_0003.MP4] [DCIM/101/DJI_0004.MP4] [DCIM/101]]"
	if got := flightsIn(t, root, root); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	joined := searched(t, Options{}, root).Flights[0]
	if fixes := joined.Telemetry.Fixes; joined.Fault != nil || len(fixes) != 30 || fixes[29].GetTimeMs() != 5800 || fixes[10].Latitude != 46.35001 {
		t.Errorf("the joined telemetry is %v, %v", fixes, joined.Fault)
	}
	starred, _ := filepath.Glob(filepath.Join(root, "DCIM/100/DJI_0998.*"))
	if got := flightsIn(t, root, starred...); got != "[[DCIM/100/DJI_0998.MP4]]" {
		t.Errorf("a shell's * gives %s", got)
	}
}

func TestFoldersOfStillsAreFlights(t *testing.T) {
	root := folderOf(t, map[string]string{"DCIM/a/1.JPG": "", "DCIM/a/2.JPG": "", "DCIM/b/1.png": ""})
	if got := flightsIn(t, root, root, filepath.Join(root, "DCIM/b")); got != "[[DCIM/a] [DCIM/b] [DCIM/b]]" {
		t.Errorf("got %s", got)
	}
}

func TestWhereTelemetryIsFound(t *testing.T) {
	const track = `<gpx><trk><trkseg><trkpt lat="47.5" lon="11"><time>2026-09-10T09:59:59Z</time></trkpt>
<trkpt lat="47.6" lon="11"><time>2026-09-10T10:01:00Z</time></trkpt></trkseg></trk></gpx>`
	for want, files := range map[string]map[string]string{
		"46.35 at 0":             {"a.srt": subtitles(0, 46.35), "a.gpx": track},
		"47.5 at -1000":          {"a.srt": "", "day.gpx": track, "hand-counts.csv": "block,row", "old.gpx": strings.ReplaceAll(track, "09-10", "08-10")},
		"46.36 at 0":             {"A.ASS": "[Script Info]\nDialogue: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,ISO:100\\NGPS(E: 11.04, N: 46.36, 621)"},
		"47.7 at -1000":          {"2026-09-10_v2.csv": "latitude,longitude,datetime(utc)\n47.7,11,2026-09-10 07:59:59\n47.8,11,2026-09-10 08:00:09", "mission.csv": "latitude,longitude\n1,2"},
		"switch on the camera's": {"notes.log": "FMT"},
		"starts at 2026-09-10 10:00:00, and neither": {"old.gpx": strings.ReplaceAll(track, "09-10", "08-10")},
		"both fit":             {"one.gpx": track, "two.gpx": track},
		"a.srt: not telemetry": {"a.srt": "A note"},
	} {
		files["a.mp4"] = "dated video"
		found, err := Read(filepath.Join(folderOf(t, files), "a.mp4"))
		got := fmt.Sprint(err)
		if len(found.Fixes) > 0 {
			got = fmt.Sprint(found.Fixes[0].Latitude, " at ", found.Fixes[0].GetTimeMs())
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	root := folderOf(t, map[string]string{"a.mp4": "video", "cues.srt": subtitles(0, 46.35)})
	embedded := filepath.Join(root, "embedded.mp4")
	testkit.FFmpeg(t, "-i", filepath.Join(root, "a.mp4"), "-i", filepath.Join(root, "cues.srt"), "-c", "copy", "-c:s", "mov_text", embedded)
	if found, err := Read(embedded); err != nil || len(found.Fixes) != 10 || found.Fixes[9].GetTimeMs() != 1800 {
		t.Errorf("the subtitle track gives %v, %v", found, err)
	}
}

// trackFrom has a point each second for some minutes, whose latitude is 46 and a thousandth for each minute of the day.
func trackFrom(clock string, minutes int) string {
	start, _ := time.Parse(time.DateTime, "2026-09-10 "+clock)
	var text strings.Builder
	for second := range 60*minutes + 1 {
		when := start.Add(time.Duration(second) * time.Second)
		fmt.Fprintf(&text, `<trkpt lat="%.6f" lon="11"><time>%s</time></trkpt>`, 46+when.Sub(start.Truncate(24*time.Hour)).Minutes()/1000, when.Format(time.RFC3339))
	}
	return "<gpx>" + text.String() + "</gpx>"
}

// minuteOf is the minute of the day at which a flight starts on such a track.
func minuteOf(flight Found) string {
	for _, fix := range flight.Telemetry.Fixes {
		if fix.GetTimeMs() == 0 {
			return fmt.Sprintf("%.2f", (fix.Latitude-46)*1000)
		}
	}
	return fmt.Sprint(flight.Fault)
}

func TestPartsWithOneTimeOfCreationAreJoined(t *testing.T) {
	files := map[string]string{"track.gpx": trackFrom("09:59:00", 2)}
	for _, name := range []string{"GX010042", "GX010043", "GX020042", "GX030042", "GX010044", "GX030044", "GOPR0007", "GP010007", "GP020007", "C0001", "C0002", "C0004", "copy/C0003"} {
		files[name+".MP4"] = "dated video"
	}
	root := folderOf(t, files)
	want := "[[C0001 C0002] [C0004] [copy/C0003] [GOPR0007 GP010007 GP020007] [GX010042 GX020042 GX030042] [GX010043] [GX010044] [GX030044]]"
	if got := strings.ReplaceAll(flightsIn(t, root, root), ".MP4", ""); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	// A chapter that is named alone starts after those before it, or at no known time if one of them is missing.
	for name, want := range map[string]string{"GX010042": "600.00", "GX030042": "600.07", "GP010007": "600.03", "GX030044": "has no time of creation"} {
		if got := minuteOf(searched(t, Options{}, filepath.Join(root, name+".MP4")).Flights[0]); !strings.Contains(got, want) {
			t.Errorf("%s starts at %s, want %s", name, got, want)
		}
	}
}

func TestAClockOffsetAndLogsInAFolderOfTheirOwn(t *testing.T) {
	root := folderOf(t, map[string]string{"DCIM/a.mp4": "dated video", "logs/one.gpx": trackFrom("10:06:00", 2), "logs/two.gpx": trackFrom("09:44:00", 2)})
	for offset, want := range map[time.Duration]string{7 * time.Minute: "607.00", -15 * time.Minute: "585.00", 0: "give a clock offset"} {
		if got := minuteOf(searched(t, Options{ClockOffset: offset}, root).Flights[0]); !strings.Contains(got, want) {
			t.Errorf("with %v: got %s, want %s", offset, got, want)
		}
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	root := folderOf(t, map[string]string{
		"DJI_0001.MP4": "dated video", "DJI_0001.SRT": subtitles(0, 46.35), "DJI_0001.LRF": "", "same.gpx": trackFrom("09:59:00", 2), "orchard.geojson": "{}",
		"DJI_0002.SRT": subtitles(0, 46.35), "DJI_0003.LRF": "", "DJI_0004.JPG": "", "DJI_0004.DNG": "", "DJI_0005.DNG": "", "old.AVI": "", "flight.tlog": "",
		"PRIVATE/AVCHD/BDMV/STREAM/00000.MTS": "", "other.gpx": trackFrom("10:12:00", 1), "broken.gpx": "<kml/>", "panels.csv": "block,row\nNorth,1",
	})
	if got := flightsIn(t, root, root); got != "[[DJI_0001.MP4] [PRIVATE/AVCHD/BDMV/STREAM/00000.MTS] ["+root+"]]" {
		t.Errorf("the flights are %s", got)
	}
	want := map[string]string{
		"DJI_0002.SRT": "no video beside them", "DJI_0003.LRF": "low-resolution", "DJI_0005.DNG": "convert it to JPEG", "old.AVI": "convert it to MP4",
		"flight.tlog": ".bin", "other.gpx": "10:12:00 to 2026-09-10 10:13:00 UTC, which matches no video", "broken.gpx": "not a GPX track",
	}
	leftOut := searched(t, Options{}, root).LeftOut
	for _, left := range leftOut {
		if reason := want[filepath.Base(left.File)]; reason == "" || !strings.Contains(left.Reason, reason) || len(leftOut) != len(want) {
			t.Errorf("among %d: %v", len(leftOut), left)
		}
	}
	named := searched(t, Options{}, filepath.Join(root, "DJI_0001.MP4"), filepath.Join(root, "DJI_0002.SRT"))
	if len(leftOut) == 0 || len(named.Flights) != 1 || len(named.LeftOut) != 1 {
		t.Errorf("named files give %v and %v", named.Flights, named.LeftOut)
	}
}

func TestTheAdviceIsForTheMaker(t *testing.T) {
	root := folderOf(t, map[string]string{"DJI_0001.MP4": "video", "GX010001.MP4": "video", "MAX_0001.MP4": "video"})
	testkit.FFmpeg(t, "-i", filepath.Join(root, "DJI_0001.MP4"), "-c", "copy", "-metadata:s:v", "handler_name=Core Media Video", filepath.Join(root, "row1.mov"))
	flights := searched(t, Options{}, root).Flights
	for i, want := range []string{"DJI's app", "on a GoPro", "Autel's app", "a phone"} {
		if got := flights[i].Fault; !errors.Is(got, ErrNoTelemetry) || !strings.Contains(got.Error(), want) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestReportedFilesGiveTheFixesOfTheCleanOne(t *testing.T) {
	shared := func(name string) string { return testkit.Shared(t, "data/reported/"+name) }
	clean, err := Read(shared("pass.mp4"))
	if err != nil {
		t.Fatal(err)
	}
	for path, log := range map[string]string{"gopro": "", "pass.mp4": "airdata/dropout.csv", "./pass.mp4": "airdata/gimbal-offset.csv", "././pass.mp4": "autel/MAX_0001.ASS"} {
		if log != "" {
			log = shared(log)
		}
		c, compared := searched(t, Options{Log: log}, shared(path)), 0
		for _, fix := range c.Flights[0].Telemetry.Fixes {
			i := slices.IndexFunc(clean.Fixes, func(want *schemas.Fix) bool { return want.GetTimeMs() == fix.GetTimeMs() })
			if i < 0 {
				continue
			}
			compared++
			turn := math.Remainder(float64(fix.GetHeadingDegrees()-clean.Fixes[i].GetHeadingDegrees()), 360)
			if math.Abs(fix.Latitude-clean.Fixes[i].Latitude) > 3e-6 || fix.HeadingDegrees != nil && math.Abs(turn) > 1 {
				t.Errorf("%s %s: got %v, want %v", path, log, fix, clean.Fixes[i])
			}
		}
		if len(c.Flights) != 1 || compared < 5 {
			t.Errorf("%s %s: %d flights and %d fixes", path, log, len(c.Flights), compared)
		}
	}
}
