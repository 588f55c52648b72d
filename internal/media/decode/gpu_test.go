package decode

import (
	"bytes"
	"path/filepath"
	"slices"
	"testing"

	"bushel/ingest/recordings"
	"bushel/internal/testkit"
	"bushel/schemas"
)

// FFmpeg's numbers for the layouts that NVDEC gives.
const nv12, p010 = 23, 158

func film(t *testing.T, args ...string) (segments []*schemas.Segment) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "clip.mp4")
	testkit.FFmpeg(t, slices.Concat([]string{"-f", "lavfi", "-i", "testsrc2=322x182:r=12"}, args, []string{path})...)
	recording, err := recordings.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	for segment, err := range recording.Segments() {
		if err != nil {
			t.Fatal(err)
		}
		segments = append(segments, segment)
	}
	return segments
}

func pixels(t *testing.T, frame *Frame) []byte {
	t.Helper()
	picture, err := frame.RGB(frame.Size())
	if err != nil {
		t.Fatal(err)
	}
	defer picture.Close()
	return picture.ToBytes()
}

func TestAGPUsLayoutsGiveTheSamePixels(t *testing.T) {
	for format, encoder := range map[string]string{"yuv420p": "libx264", "yuvj420p": "libx264", "yuv420p10le": "libx265"} {
		segment := film(t, "-frames:v", "2", "-c:v", encoder, "-preset", "ultrafast", "-pix_fmt", format)[0]
		decoder, err := New(segment.Codec, 0, Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer decoder.Close()
		frames := 0
		for frame, err := range decoder.Decode(segment.Packets, true) {
			if frames++; err != nil {
				t.Fatal(err)
			}
			want := pixels(t, frame)
			if encoder == "libx264" {
				err = frame.repack(nv12)
			} else {
				err = frame.repack(p010)
			}
			if err != nil || frame.repack(frame.planar) != nil || !bytes.Equal(pixels(t, frame), want) {
				t.Errorf("%s: frame %d changed, %v", format, frames, err)
			}
		}
		if frames != 2 {
			t.Errorf("%s: got %d frames", format, frames)
		}
	}
}
