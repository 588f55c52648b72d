package reader

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"bushel/detect/yolo"
	"bushel/eval/sim/simtest"
	"bushel/ingest/recordings"
	"bushel/internal/media/decode"
	"bushel/internal/testkit"
	"bushel/models"
	"bushel/schemas"
)

func shipped(t *testing.T) *Model {
	t.Helper()
	engine, err := NewEngine("cpu")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(engine.Close)
	model, err := engine.Load(models.ScoutInt8, models.DullInt8, models.Embedder)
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

func read(t *testing.T, model *Model, settings *schemas.Settings, chain ...*schemas.Segment) (sampled []*schemas.Frame) {
	t.Helper()
	reader := model.NewReader(settings)
	defer reader.Close()
	for _, segment := range chain {
		found, err := reader.Read(t.Context(), segment)
		if err != nil || found.Damage != "" {
			t.Fatal(err, found.GetDamage())
		}
		sampled = append(sampled, found.Sampled...)
	}
	return sampled
}

func fruitIn(frame *schemas.Frame) []*schemas.Detection {
	return yolo.Above(frame.Detections, frame.Threshold)
}

func TestMotionIsMeasuredAndTheAnswerRepeats(t *testing.T) {
	const pan = `trim=start_frame=30:end_frame=31,loop=15:1,setpts=N/15/TB,crop=480:270:8*n:40,eq=eval=frame:brightness=0.15*gte(n\,7)`
	model, segment := shipped(t), film(t, "-i", simtest.Short(t, "sideways", 1).Files.Video, "-vf", pan, "-frames:v", "15")[0]
	sampled := read(t, model, nil, segment)
	if len(sampled) != 3 {
		t.Fatalf("sampled %d of 15 frames", len(sampled))
	}
	for i, frame := range sampled[1:] {
		if want := -8 * float64(frame.Number-sampled[i].Number); len(frame.Motion) != 6 || math.Abs(float64(frame.Motion[2])-want) > 0.1 {
			t.Errorf("frame %d moved by %v, want %v to the side", frame.Number, frame.Motion, want)
		}
	}
	if !same(sampled, read(t, model, nil, segment)) {
		t.Error("a second reading differs")
	}
}

func TestAChainLosesNoFrame(t *testing.T) {
	chain := film(t, "-f", "lavfi", "-i", "testsrc2=s=96x64:r=10:d=6", "-g", "999", "-bf", "3")
	sampled := read(t, shipped(t), &schemas.Settings{EveryFrame: true}, chain...)
	if !chain[1].Chained || len(sampled) != 60 || sampled[59].Number != 59 {
		t.Errorf("%d segments gave %d frames", len(chain), len(sampled))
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

func TestModelsShareAnEmbedder(t *testing.T) {
	first := shipped(t)
	second, err := first.engine.Load(models.DullInt8, nil, slices.Clone(models.Embedder))
	if err != nil || second.embedder != first.embedder || second.detector == first.detector {
		t.Errorf("got %+v beside %+v, %v", second, first, err)
	}
}

func TestPooledDecodersGiveTheSameDetectionsAndAreReportedForWhatTheyAre(t *testing.T) {
	segments := film(t, "-i", simtest.Short(t, "sideways", 1).Files.Video, "-t", "3", "-g", "15", "-bf", "3")
	plain, pooled := shipped(t), shipped(t)
	pooled.engine.nvdec = &decode.Pool{}
	for _, segment := range slices.Backward(segments) {
		if !same(read(t, pooled, nil, segment), read(t, plain, nil, segment)) {
			t.Errorf("segment %d differs", segment.Number)
		}
	}
	if e := pooled.engine; len(segments) < 2 || e.onNVDEC.Load() || !e.inSoftware.Load() || !strings.Contains(e.Reason(), "NVDEC refused") {
		t.Errorf("after %d segments in software, it says %q", len(segments), e.Reason())
	}
}

func same(a, b []*schemas.Frame) bool {
	return slices.EqualFunc(a, b, func(a, b *schemas.Frame) bool { return proto.Equal(a, b) })
}
