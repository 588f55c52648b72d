package decode_test

import (
	"path/filepath"
	"slices"
	"testing"

	"gocv.io/x/gocv"

	"bushel/ingest/recordings"
	"bushel/internal/media/decode"
	"bushel/internal/testkit"
	"bushel/schemas"
)

// clip returns half a second of video that is orange on the left and blue on the right.
func clip(t *testing.T, options ...string) *schemas.Segment {
	t.Helper()
	path := filepath.Join(t.TempDir(), "clip.mp4")
	const source = "color=0xE08020:s=128x64:r=20:d=0.5,format=rgb24,drawbox=x=64:c=0x2040C0:t=fill"
	testkit.FFmpeg(t, slices.Concat([]string{"-f", "lavfi", "-i", source}, options, []string{path})...)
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
	t.Fatal("no segment")
	return nil
}

func open(t *testing.T, codec schemas.Codec, rotationDegrees uint32, options decode.Options) *decode.Decoder {
	t.Helper()
	d, err := decode.New(codec, rotationDegrees, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	return d
}

func expectOrange(t *testing.T, rgb gocv.Mat, x, y int) {
	t.Helper()
	got := rgb.GetVecbAt(y, x)
	for i, want := range []int{0xE0, 0x80, 0x20} {
		if miss := int(got[i]) - want; miss < -5 || miss > 5 {
			t.Fatalf("the pixel at %d,%d is %v", x, y, got)
		}
	}
}

func TestColoursSurviveEveryMatrixRangeAndDepth(t *testing.T) {
	for name, options := range map[string][]string{
		"601":        {"-pix_fmt", "yuv420p"},
		"709":        {"-vf", "scale=out_color_matrix=bt709", "-colorspace", "bt709", "-pix_fmt", "yuv420p"},
		"full range": {"-pix_fmt", "yuvj420p"},
		"10 bits":    {"-c:v", "libx265", "-x265-params", "log-level=none", "-pix_fmt", "yuv420p10le"},
	} {
		t.Run(name, func(t *testing.T) {
			segment := clip(t, options...)
			var numbers []uint32
			for frame, err := range open(t, segment.Codec, 0, decode.Options{}).Decode(segment.Packets, true) {
				if err != nil || frame.TimeMS != 50*int64(frame.Number) {
					t.Fatalf("%+v, %v", frame, err)
				}
				rgb, err := frame.RGB(45, 23)
				if err != nil {
					t.Fatal(err)
				}
				expectOrange(t, rgb, 5, 22)
				rgb.Close()
				numbers = append(numbers, frame.Number)
			}
			if !slices.Equal(numbers, []uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}) {
				t.Errorf("got frames %v", numbers)
			}
		})
	}
}

func TestPicturesComeUpright(t *testing.T) {
	segment := clip(t, "-pix_fmt", "yuv420p", "-frames:v", "1")
	for degrees, want := range map[uint32]struct{ width, height, orangeX, orangeY int }{
		0: {128, 64, 10, 10}, 90: {64, 128, 10, 10}, 180: {128, 64, 110, 10}, 270: {64, 128, 10, 110},
	} {
		for frame, err := range open(t, segment.Codec, degrees, decode.Options{}).Decode(segment.Packets, true) {
			if err != nil {
				t.Fatal(err)
			}
			rgb, err := frame.RGB(frame.Size())
			if err != nil || rgb.Cols() != want.width || rgb.Rows() != want.height {
				t.Fatalf("at %d degrees: %v, %v", degrees, rgb.Size(), err)
			}
			expectOrange(t, rgb, want.orangeX, want.orangeY)
			rgb.Close()
		}
	}
}

func TestUnwantedFramesAreDroppedWhereNoneDependsOnThem(t *testing.T) {
	segment := clip(t, "-pix_fmt", "yuv420p", "-x264-params", "bframes=2:b-adapt=0:b-pyramid=none")
	var numbers []uint32
	unwanted := func(p *schemas.Packet) bool { return p.Frame != 4 }
	for frame, err := range open(t, segment.Codec, 0, decode.Options{Unwanted: unwanted}).Decode(segment.Packets, true) {
		if err != nil {
			t.Fatal(err)
		}
		numbers = append(numbers, frame.Number)
	}
	if !slices.Equal(numbers, []uint32{0, 3, 4, 6, 9}) {
		t.Errorf("got frames %v", numbers)
	}
}
