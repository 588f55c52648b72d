// Package sourcetest holds every source of video, whether a file, stills, RTMP or RTSP, to the same rules, and
// compares their segments with one another and with what a player shows.
package sourcetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"bushel/ingest/recordings"
	"bushel/ingest/segmenter"
	"bushel/internal/media/nal"
	"bushel/internal/testkit"
	"bushel/schemas"
)

// pattern is the start of the arguments that film a moving test pattern.
const pattern = "-f lavfi -i testsrc2=s=160x96"

// ffmpeg runs the space-separated arguments, and returns the file that they made.
func ffmpeg(t testing.TB, name, arguments string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testkit.FFmpeg(t, append(strings.Fields(arguments), path)...)
	return path
}

func contentOf(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func fileOf(t testing.TB, folder, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func tryReading(paths ...string) (segments []*schemas.Segment, err error) {
	recording, err := recordings.Open(paths[0])
	if len(paths) > 1 {
		recording, err = recordings.Join(paths...)
	}
	if err != nil {
		return nil, err
	}
	for segment, err := range recording.Segments() {
		if err != nil {
			return nil, err
		}
		segments = append(segments, segment)
	}
	return segments, nil
}

func segmentsOf(t testing.TB, paths ...string) []*schemas.Segment {
	t.Helper()
	segments, err := tryReading(paths...)
	if err != nil {
		t.Fatal(err)
	}
	checkFlight(t, segments)
	return segments
}

type failer interface {
	Helper()
	Fatalf(format string, arguments ...any)
}

// checkFlight holds a whole flight to what schemas/video.proto promises.
func checkFlight(t failer, segments []*schemas.Segment) {
	t.Helper()
	var before *schemas.Segment
	for i, s := range segments {
		want := segmenter.EmptyAfter(before)
		if s.Number != want.Number || s.FirstFrame != want.FirstFrame || s.StartMs < want.StartMs || s.Chained != want.Chained ||
			s.EndMs < s.StartMs || s.Last != (i == len(segments)-1) || s.Last && s.Continued {
			t.Fatalf("segment %v does not follow %v", headerOf(s), headerOf(before))
		}
		times := map[uint32]int64{}
		for _, p := range s.Packets {
			if _, twice := times[p.Frame]; twice && !p.Hidden || len(p.Data) == 0 {
				t.Fatalf("segment %d has frame %d twice, or empty", i, p.Frame)
			}
			times[p.Frame] = p.TimeMs
		}
		earliest := s.StartMs
		for frame := s.FirstFrame; frame < s.FirstFrame+s.Frames; frame++ {
			ms, found := times[frame]
			if !found || ms < earliest || ms >= s.EndMs {
				t.Fatalf("frame %d (found: %v) is at %d ms in %v", frame, found, ms, headerOf(s))
			}
			earliest = ms + 1
		}
		before = s
	}
}

func headerOf(s *schemas.Segment) *schemas.Segment {
	if s = proto.CloneOf(s); s != nil {
		s.Packets = nil
	}
	return s
}

// essence leaves out what may differ between two ways of bringing the same video: arrival, and H.265's SEI.
func essence(s *schemas.Segment) *schemas.Segment {
	s = proto.CloneOf(s)
	s.ArrivedUnixMs = 0
	for _, p := range s.Packets {
		if s.Codec == schemas.Codec_CODEC_H265 {
			p.Data = nal.Join(nal.Slices(s.Codec, p.Data))
		}
	}
	return s
}

func checkSame(t testing.TB, got, want []*schemas.Segment) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d segments, want %d", len(got), len(want))
	}
	for i := range got {
		if !proto.Equal(essence(got[i]), essence(want[i])) {
			t.Fatalf("segments differ, here or in their packets:\n got %v\nwant %v", headerOf(got[i]), headerOf(want[i]))
		}
	}
}

func frameCount(segments []*schemas.Segment) (frames int) {
	for _, s := range segments {
		frames += int(s.Frames)
	}
	return frames
}

func damageOf(segments []*schemas.Segment) (damage string) {
	for _, s := range segments {
		damage += s.Damage
	}
	return damage
}
