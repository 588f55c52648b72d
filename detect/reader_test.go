package detect

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"bushel/eval/sim/simtest"
	"bushel/ingest/recordings"
	"bushel/internal/geometry"
	"bushel/internal/testkit"
	"bushel/schemas"
)

func shipped(t *testing.T) *Model {
	t.Helper()
	engine, err := NewEngine("cpu")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(engine.Close)
	model, err := engine.Load(engine.DefaultModel())
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// film encodes what FFmpeg makes of its arguments, and returns the segments.
func film(t *testing.T, args ...string) (segments []*schemas.Segment) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "clip.mp4")
	testkit.FFmpeg(t, append(args, "-preset", "veryfast", "-crf", "16", "-pix_fmt", "yuv420p", path)...)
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

func read(t *testing.T, model *Model, settings *schemas.Settings, chain ...*schemas.Segment) (looked []*schemas.Frame) {
	t.Helper()
	reader := model.NewReader(settings)
	defer reader.Close()
	for _, segment := range chain {
		found, err := reader.Read(t.Context(), segment)
		if err != nil || found.Damage != "" {
			t.Fatal(err, found.GetDamage())
		}
		looked = append(looked, found.Sampled...)
	}
	return looked
}

func fruitIn(frame *schemas.Frame) []*schemas.Detection {
	return above(frame.Detections, frame.Threshold)
}

func TestMotionIsMeasuredAndTheAnswerRepeats(t *testing.T) {
	const pan = `trim=start_frame=30:end_frame=31,loop=15:1,setpts=N/15/TB,crop=480:270:8*n:40,eq=eval=frame:brightness=0.15*gte(n\,7)`
	model, segment := shipped(t), film(t, "-i", simtest.Short(t, "sideways", 1).Files.Video, "-vf", pan, "-frames:v", "15")[0]
	looked := read(t, model, nil, segment)
	if len(looked) < 2 || len(looked) > 4 {
		t.Fatalf("looked at %d of 15 frames", len(looked))
	}
	for i, frame := range looked[1:] {
		if want := -8 * float64(frame.Number-looked[i].Number); len(frame.Motion) != 6 || math.Abs(float64(frame.Motion[2])-want) > 2 {
			t.Errorf("frame %d moved by %v, want %v to the side", frame.Number, frame.Motion, want)
		}
	}
	if !slices.EqualFunc(looked, read(t, model, nil, segment), func(a, b *schemas.Frame) bool { return proto.Equal(a, b) }) {
		t.Error("a second reading differs")
	}
}

func TestAChainLosesNoFrame(t *testing.T) {
	chain := film(t, "-f", "lavfi", "-i", "testsrc2=s=96x64:r=10:d=6", "-g", "999", "-bf", "3")
	looked := read(t, shipped(t), &schemas.Settings{EveryFrame: true}, chain...)
	if !chain[1].Chained || len(looked) != 60 || looked[59].Number != 59 {
		t.Errorf("%d segments gave %d frames", len(chain), len(looked))
	}
}

func TestWhatCannotBeDecodedIsReported(t *testing.T) {
	reader := shipped(t).NewReader(nil)
	defer reader.Close()
	found, err := reader.Read(t.Context(), &schemas.Segment{
		Codec: schemas.Codec_CODEC_H264, Frames: 2, EndMs: 66, Packets: []*schemas.Packet{{Data: []byte("no video"), Key: true}, {Frame: 1}},
	})
	if err != nil || found.LostFrames != 2 || !strings.Contains(found.Damage, "cannot decode") {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestTheScaleFollowsTheFruit(t *testing.T) {
	model, flight := shipped(t), simtest.Short(t, "sideways", 1)
	still := func(filter string) *schemas.Frame {
		return read(t, model, nil, film(t, "-i", flight.Files.Video, "-vf", "trim=start_frame=30,"+filter, "-frames:v", "1")...)[0]
	}
	usual := fruitIn(still("null"))
	if small := fruitIn(still("pad=2560:1440:960:540:0x607050")); len(usual) < 20 || len(small) < len(usual)*8/10 {
		t.Errorf("found %d fruit, and %d of them in a picture four times as wide", len(usual), len(small))
	}
	centre, side := geometry.Centre(usual[0].Box), 1.8*geometry.Diameter(usual[0].Box)
	large := fruitIn(still(fmt.Sprintf("format=rgb24,crop=%.0f:%.0f:%.0f:%.0f,scale=1920:1080", side*16/9, side, centre.X-side*8/9, centre.Y-side/2)))
	if len(large) == 0 || math.Abs(geometry.Diameter(large[0].Box)-600) > 150 {
		t.Errorf("want a fruit of 600 px, got %v", large)
	}
}

func TestBlurIsMeasured(t *testing.T) {
	model, video := shipped(t), simtest.Short(t, "sideways", 1).Files.Video
	blur := func(filter string) float32 {
		return read(t, model, nil, film(t, "-i", video, "-vf", "trim=start_frame=30,"+filter, "-frames:v", "1")...)[0].Blur
	}
	if sharp, smeared := blur("null"), blur("avgblur=sizeX=5:sizeY=1"); sharp > 1.7 || smeared < 3 {
		t.Errorf("sharp edges are %v px wide, and those smeared over 11 px are %v", sharp, smeared)
	}
}
