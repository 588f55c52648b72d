package media

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"bushel/internal/testkit"
)

func TestNotesAreTimedFromTheFirstFrame(t *testing.T) {
	folder := t.TempDir()
	subtitles := filepath.Join(folder, "a.srt")
	const text = "1\n00:00:00,000 --> 00:00:00,500\nGPS(8.1,47.2)\n\n2\n00:00:01,000 --> 00:00:01,500\nGPS(8.3,47.4)\nH 3m\n"
	if err := os.WriteFile(subtitles, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	want := []Cue{{0, 500 * time.Millisecond, "GPS(8.1,47.2)"}, {time.Second, 1500 * time.Millisecond, "GPS(8.3,47.4)\nH 3m"}}
	for name, options := range map[string][]string{"a:b.mp4": {"-c:s", "mov_text"}, "a.mkv": {"-c:s", "copy", "-output_ts_offset", "7"}} {
		path := filepath.Join(folder, name)
		arguments := []string{"-f", "lavfi", "-i", "color=s=32x32:d=2", "-i", subtitles, "-metadata", "creation_time=2025-09-01T08:30:00Z"}
		testkit.FFmpeg(t, slices.Concat(arguments, options, []string{path})...)
		metadata, err := ReadMetadata(path)
		if err != nil || !slices.Equal(metadata.Cues, want) || !metadata.Created.Equal(time.Date(2025, 9, 1, 8, 30, 0, 0, time.UTC)) {
			t.Errorf("%s: got %q from %v, and %v", name, metadata.Cues, metadata.Created, err)
		}
	}
}
