package card

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bushel/internal/testkit"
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

func flightsIn(t *testing.T, root string, paths ...string) string {
	var flights [][]string
	for _, flight := range Find(paths) {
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
	want := "[[DCIM/100/DJI_0998.MP4 DCIM/100/DJI_0999.MP4 DCIM/101/DJI_0001.MP4] [DCIM/101/DJI_0002.MP4] [DCIM/101/DJI_0003.MP4] [DCIM/101/DJI_0004.MP4]]"
	if got := flightsIn(t, root, root); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	joined, err := Telemetry(Find([]string{root})[0].Paths, "")
	if err != nil || len(joined.Fixes) != 30 || joined.Fixes[29].GetTimeMs() != 5800 || joined.Fixes[10].Latitude != 46.35001 {
		t.Errorf("the joined telemetry is %v, %v", joined, err)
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
		"46.35 at 0":           {"a.srt": subtitles(0, 46.35), "a.gpx": track},
		"47.5 at -1000":        {"a.srt": "", "day.gpx": track, "hand-counts.csv": "block,row", "old.gpx": strings.ReplaceAll(track, "09-10", "08-10")},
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
