package ingest

import (
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"bushel/internal/testkit"
	"bushel/schemas"
)

// ffmpeg runs the space-separated arguments, and returns the file that they made.
func ffmpeg(t testing.TB, name, arguments string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testkit.FFmpeg(t, append(strings.Fields(arguments), path)...)
	return path
}

func read(t testing.TB, paths ...string) []*schemas.Segment {
	t.Helper()
	recording, err := Open(paths[0])
	if len(paths) > 1 {
		recording, err = Join(paths...)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer recording.Close()
	var segments []*schemas.Segment
	for segment, err := range recording.Segments() {
		if err != nil {
			t.Fatal(err)
		}
		segments = append(segments, segment)
	}
	return segments
}

func TestRemuxingChangesNothing(t *testing.T) {
	for _, rate := range []string{"30", "30000/1001"} {
		source := ffmpeg(t, "a.mp4", "-f lavfi -i testsrc2=s=160x90:d=3.5:r="+rate+" -f lavfi -i sine=d=3.5 -g 30 -preset veryfast")
		want := read(t, source)
		for _, name := range []string{"b.mkv", "b.ts", "b.flv"} {
			got := read(t, ffmpeg(t, name, "-i "+source+" -c copy"))
			if len(got) != 4 || len(want) != 4 {
				t.Fatalf("%s at %s: %d segments and %d, want 4", name, rate, len(got), len(want))
			}
			for i := range got {
				if !proto.Equal(got[i], want[i]) {
					t.Errorf("%s at %s: segment %d differs", name, rate, i)
				}
			}
		}
	}
}
