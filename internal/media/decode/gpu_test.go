package decode

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"bushel/ingest/recordings"
	"bushel/internal/testkit"
	"bushel/schemas"
)

// FFmpeg's numbers for the layouts that NVDEC gives.
const nv12, p010 = 23, 158

func firstSegment(t *testing.T, encoder, format string) *schemas.Segment {
	t.Helper()
	path := filepath.Join(t.TempDir(), "clip.mp4")
	testkit.FFmpeg(t, "-f", "lavfi", "-i", "testsrc2=322x182", "-frames:v", "2", "-c:v", encoder, "-preset", "ultrafast", "-pix_fmt", format, path)
	recording, err := recordings.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	for segment, err := range recording.Segments() {
		if err != nil {
			t.Fatal(err)
		}
		return segment
	}
	return nil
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
		segment := firstSegment(t, encoder, format)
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

func TestAMissingGPUIsAnError(t *testing.T) {
	if _, err := OpenGPU(999); err == nil || !strings.Contains(err.Error(), "GPU 999") {
		t.Errorf("got %v", err)
	}
}
