package annotate

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/jpeg"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bushel/ingest/recordings"
	"bushel/internal/media"
	"bushel/internal/testkit"
	"bushel/schemas"
)

func film(t *testing.T, name, arguments string) string {
	path := filepath.Join(t.TempDir(), name)
	testkit.FFmpeg(t, append(strings.Fields(arguments), path)...)
	return path
}

func segmentsOf(t *testing.T, paths ...string) iter.Seq2[*schemas.Segment, error] {
	recording, err := recordings.Join(paths...)
	if err != nil {
		t.Fatal(err)
	}
	return recording.Segments()
}

func timesOf(t *testing.T, paths ...string) []int64 {
	var times []int64
	for segment, err := range segmentsOf(t, paths...) {
		if err != nil {
			t.Fatal(err)
		}
		for _, packet := range segment.Packets {
			times = append(times, packet.TimeMs)
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// observation is on a video of 25 frames a second.
func observation(fruit, frame uint32, left float32) *schemas.Observation {
	return &schemas.Observation{Fruit: fruit, Frame: frame, TimeMs: 40 * int64(frame), Box: &schemas.Box{Left: left, Top: 120, Width: 30, Height: 40}}
}

func TestBoxesGlideBetweenObservationsAndALittleBeyond(t *testing.T) {
	line := newTimeline([]*schemas.Observation{
		observation(1, 10, 100), observation(1, 20, 200), observation(1, 20, 200), observation(2, 20, 50), observation(1, 100, 300),
	})
	for _, want := range []struct {
		frame int64
		count int
		lefts []float32
	}{{6, 0, nil}, {8, 1, []float32{80}}, {15, 1, []float32{150}}, {22, 2, []float32{220, 70}}, {60, 2, nil}, {100, 2, []float32{300}}} {
		marks, count := line.at(40 * want.frame)
		if count != want.count || !slices.EqualFunc(marks, want.lefts, func(m mark, left float32) bool { return m.left == left }) {
			t.Errorf("frame %d: %v with a count of %d, want boxes at %v and %d", want.frame, marks, count, want.lefts, want.count)
		}
	}
}

func TestEveryFrameShowsItsBox(t *testing.T) {
	source := film(t, "a.mp4", "-f lavfi -i color=black:s=320x180:r=25:d=2 -x264-params keyint=24:open-gop=1:b-adapt=0")
	out := filepath.Join(t.TempDir(), "out.mp4")
	var done int
	observations := []*schemas.Observation{observation(3, 0, 20), observation(3, 24, 116), observation(3, 48, 212)}
	if err := Write(t.Context(), out, segmentsOf(t, source), Observations{Counted: observations}, func(frames int) { done = frames }); err != nil {
		t.Fatal(err)
	}
	pixels, err := os.ReadFile(film(t, "out.raw", "-i "+out+" -pix_fmt gray -f rawvideo"))
	if err != nil || len(pixels) != 50*320*180 || done != 50 {
		t.Fatalf("%d bytes after %d frames, and %v", len(pixels), done, err)
	}
	for frame := range 50 {
		row := pixels[(frame*180+140)*320:][:320]
		if left := slices.IndexFunc(row, func(grey byte) bool { return grey > 128 }); left != 20+4*frame {
			t.Errorf("the box of frame %d starts at %d, want %d", frame, left, 20+4*frame)
		}
	}
}

func TestTheVideoKeepsTheTimingThroughChainsAndChangesOfSize(t *testing.T) {
	parts := []string{
		film(t, "a.mp4", "-f lavfi -i testsrc=s=161x91:r=30:d=5 -vf select=lt(mod(n\\,7)\\,4) -fps_mode vfr"),
		film(t, "b.mp4", "-f lavfi -i testsrc2=s=64x96:r=25:d=1"),
	}
	out := filepath.Join(t.TempDir(), "out.mp4")
	if err := Write(t.Context(), out, segmentsOf(t, parts...), Observations{}, nil); err != nil {
		t.Fatal(err)
	}
	near := func(a, b int64) bool { return max(a-b, b-a) <= 1 }
	if got, want := timesOf(t, out), timesOf(t, parts...); !slices.EqualFunc(got, want, near) {
		t.Errorf("times\n%v, want\n%v", got, want)
	}
}

func TestCancellingLeavesNothing(t *testing.T) {
	segments, folder := segmentsOf(t, film(t, "a.mp4", "-f lavfi -i testsrc2=s=160x90:d=2")), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	annotating := Write(ctx, filepath.Join(folder, "a.mp4"), segments, Observations{}, func(int) { cancel() })
	exporting := media.Export(ctx, filepath.Join(folder, "b.mp4"), segments)
	if left, _ := os.ReadDir(folder); !errors.Is(annotating, context.Canceled) || !errors.Is(exporting, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v and %v, leaving %v", annotating, exporting, left)
	}
}

func TestJPEGShowsTheFrameThatWasLookedAt(t *testing.T) {
	var chain []*schemas.Segment
	for segment := range segmentsOf(t, film(t, "a.mp4", "-f lavfi -i color=blue:s=640x360:r=25:d=5,drawbox=c=red:t=fill:enable=eq(n\\,30) -sc_threshold 0")) {
		chain = append(chain, segment)
	}
	if !chain[1].Chained {
		t.Fatal("the video was meant to be chained")
	}
	data, err := JPEG(chain[1], Observations{Counted: []*schemas.Observation{observation(3, 2, 100), observation(3, 30, 400)}}, &schemas.Tally{Count: 7}, 320, chain[0])
	if err != nil {
		t.Fatal(err)
	}
	picture, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil || picture.Bounds().Max != image.Pt(320, 180) {
		t.Fatalf("no JPEG of 320x180: %v", err)
	}
	red, _, blue, _ := picture.At(300, 160).RGBA()
	_, edge, _, _ := picture.At(200, 70).RGBA()
	if red < 0xc000 || blue > 0x4000 || edge < 0x8000 {
		t.Errorf("the backdrop has %#x red and %#x blue, and the box's white edge %#x green", red, blue, edge)
	}
}

func TestWindfallsHaveTheirOwnColourAndCount(t *testing.T) {
	source, out := film(t, "a.mp4", "-f lavfi -i color=black:s=640x360:r=25:d=1"), filepath.Join(t.TempDir(), "out.mp4")
	observations := Observations{Windfalls: []*schemas.Observation{observation(1, 15, 400)}}
	for fruit := range uint32(7) { // one of each colour
		observations.Counted = append(observations.Counted, observation(fruit+1, 15, 20+45*float32(fruit)))
	}
	if err := Write(t.Context(), out, segmentsOf(t, source), observations, nil); err != nil {
		t.Fatal(err)
	}
	pixels, err := os.ReadFile(film(t, "out.raw", "-i "+out+" -pix_fmt rgb24 -f rawvideo"))
	if err != nil {
		t.Fatal(err)
	}
	violet := func(frame int, area image.Rectangle) bool {
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for pixel := range slices.Chunk(pixels[3*((frame*360+y)*640+area.Min.X):][:3*area.Dx()], 3) {
				if red, green, blue := pixel[0], pixel[1], pixel[2]; red > 70 && red < 150 && green < 40 && blue > 200 {
					return true
				}
			}
		}
		return false
	}
	plate, counted, windfall := image.Rect(0, 0, 200, 90), image.Rect(0, 100, 380, 180), image.Rect(390, 100, 440, 180)
	got := []bool{violet(0, plate), violet(15, plate), violet(24, plate), violet(15, counted), violet(15, windfall)}
	if want := []bool{false, true, true, false, true}; !slices.Equal(got, want) {
		t.Errorf("violet on the count before, with and after the windfall, on the counted fruit and on the windfall: %v, want %v", got, want)
	}
}
