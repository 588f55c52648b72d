package vision

import (
	"image"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gocv.io/x/gocv"
	"google.golang.org/protobuf/proto"

	"bushel/internal/geometry"
	"bushel/internal/onnx"
	"bushel/internal/testkit"
	"bushel/models"
	"bushel/schemas"
)

// likeGPU runs a GPU's graphs, batches and lanes on the CPU.
func likeGPU(t *testing.T) *Runtime {
	t.Helper()
	runtime := openCPU(t)
	runtime.batched = true
	return runtime
}

func load(t *testing.T, runtime *Runtime, file []byte) *Detector {
	t.Helper()
	detector, err := runtime.NewDetector(file)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(detector.Close)
	return detector
}

func find(t *testing.T, detector *Detector, picture gocv.Mat, minScore float32) []*schemas.Detection {
	t.Helper()
	found, err := detector.Find(picture, minScore)
	if err != nil {
		t.Error(err)
	}
	return found
}

func same(a, b []*schemas.Detection) bool {
	return slices.EqualFunc(a, b, func(a, b *schemas.Detection) bool { return proto.Equal(a, b) })
}

func part(t *testing.T, picture gocv.Mat, area image.Rectangle) gocv.Mat {
	region := picture.Region(area)
	defer region.Close()
	cut := region.Clone()
	t.Cleanup(func() { cut.Close() })
	return cut
}

// withBatch fixes a model's batch, which also keeps it small enough for a CPU.
func withBatch(t *testing.T, file []byte, size int64) []byte {
	t.Helper()
	model, err := onnx.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	model.FixInput(append([]int64{size}, model.InputShape()[1:]...))
	if file, err = proto.Marshal(model); err != nil {
		t.Fatal(err)
	}
	return file
}

func agree(t *testing.T, got, want []*schemas.Detection) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("got %v, want %v", got, want)
	}
	for _, w := range want {
		if !slices.ContainsFunc(got, func(g *schemas.Detection) bool {
			return geometry.IoU(g.Box, w.Box) > 0.98 && math.Abs(float64(g.Score-w.Score)) < 0.01
		}) {
			t.Errorf("%v is not in %v", w, got)
		}
	}
}

func TestTheGPUsGraphsFindAndDescribeTheSameFruit(t *testing.T) {
	picture := readRGB(t, "testdata/drawn.png")
	want := find(t, load(t, openCPU(t), models.Scout), picture, 0.3)
	agree(t, find(t, load(t, likeGPU(t), models.Scout), picture, 0.3), want)

	var described [2][]*schemas.Detection
	for i, runtime := range []*Runtime{openCPU(t), likeGPU(t)} {
		embedder, err := runtime.NewEmbedder()
		if err != nil {
			t.Fatal(err)
		}
		defer embedder.Close()
		for k := range cropsPerGPURun + 3 {
			described[i] = append(described[i], proto.CloneOf(want[k%len(want)]))
		}
		if err := embedder.Describe(picture, described[i]); err != nil {
			t.Fatal(err)
		}
	}
	for k, d := range described[1] {
		if !slices.EqualFunc(d.Embedding, described[0][k].Embedding, func(a, b byte) bool { return a-b+1 <= 2 }) {
			t.Fatalf("crop %d looks different in a padded run", k)
		}
	}
}

func TestTheGPUsGraphsSuitOtherDetectors(t *testing.T) {
	photo := readRGB(t, testkit.Shared(t, "data/photos/fuji-sfm/test/images/_MG_8971_22_jpg.jpg"))
	for _, name := range []string{"yolov8n_int8.onnx", "yolo26n_int8.onnx"} {
		file, err := openCPU(t).ReadModel(ModelFile{Path: testkit.Shared(t, "data/foreign-onnx/"+name)})
		if err != nil {
			t.Fatal(err)
		}
		file = withBatch(t, file, 1)
		agree(t, find(t, load(t, likeGPU(t), file), photo, 0.2), find(t, load(t, openCPU(t), file), photo, 0.2))
	}
}

func TestTheShortlistLosesNothing(t *testing.T) {
	picture, file := readRGB(t, "testdata/drawn.png"), withBatch(t, models.ScoutInt8, 2)
	whole, listed := load(t, openCPU(t), file), load(t, likeGPU(t), file)
	// Without its head in 16 bits, the two must agree exactly.
	model, _ := onnx.Parse(file)
	model.Shortlist(listed.classes)
	listed.lanes.close()
	listed.lanes = &lanes{model: model, batch: 2}
	for _, minScore := range []float32{0, 0.02, 1} {
		got, want := find(t, listed, picture, minScore), find(t, whole, picture, minScore)
		if !same(got, want) || (len(want) == 0) != (minScore == 1) {
			t.Errorf("above %v: got %d candidates, want the same %d", minScore, len(got), len(want))
		}
	}
}

func TestAResultDoesNotDependOnTheLoad(t *testing.T) {
	picture := readRGB(t, "testdata/drawn.png")
	for _, runtime := range []*Runtime{openCPU(t), likeGPU(t)} {
		detector := load(t, runtime, withBatch(t, models.Scout, 4))
		var checks []func()
		for i := range 10 {
			cut, minScore := part(t, picture, image.Rect(0, 0, 64+32*(i%2), 64).Add(image.Pt(6*i, 4*i))), 0.001*float32(1+i%3)
			alone := find(t, detector, cut, minScore)
			checks = append(checks, func() {
				if crowded := find(t, detector, cut, minScore); len(alone) == 0 || !same(crowded, alone) {
					t.Errorf("picture %d: got %v among others, and %v alone", i, crowded, alone)
				}
			})
		}
		var group sync.WaitGroup
		for _, check := range slices.Repeat(checks, 3) {
			group.Go(check)
		}
		group.Wait()
	}
}

func TestOnlyIdleLanesAreClosed(t *testing.T) {
	var l lanes
	busy := l.enter(image.Pt(0, 0))
	for i := range 2 * keptLanes {
		l.leave(l.enter(image.Pt(1, i)))
	}
	if len(l.open) != keptLanes || l.open[0] != busy || l.open[1].size.Y != keptLanes+1 {
		t.Errorf("%d lanes are open, from %+v", len(l.open), l.open[:2])
	}
}

func TestBytesGiveWhatQuantisedFloatsGive(t *testing.T) {
	model, _ := onnx.Parse(models.ScoutInt8)
	// A second reader of the image keeps the quantiser in the graph.
	model.Graph.Nodes = append(model.Graph.Nodes, &onnx.Node{Op: "Shape", Inputs: []string{"images"}, Outputs: []string{"unused"}})
	throughFloats, _ := proto.Marshal(model)
	picture := readRGB(t, "testdata/drawn.png")
	got, want := find(t, load(t, openCPU(t), models.ScoutInt8), picture, 0), find(t, load(t, openCPU(t), throughFloats), picture, 0)
	if len(want) == 0 || !same(got, want) {
		t.Errorf("got %d candidates, want the same %d", len(got), len(want))
	}
}

func TestDevicesAreNamed(t *testing.T) {
	for name, want := range map[string]device{
		"cpu":             {},
		"cuda":            {gpu: true, nvdec: true},
		"cuda:1,no-nvdec": {gpu: true, index: 1},
		"tensorrt:12":     {gpu: true, tensorRT: true, nvdec: true, index: 12},
	} {
		if got, err := parseDevice(name); err != nil || got != want {
			t.Errorf("%s: got %#v, %v", name, got, err)
		}
	}
	for name, want := range map[string]string{
		"gpu": "unknown device", "cuda:-1": "unknown device", "cpu:1": "unknown device", "cuda:999": "cannot use cuda:999",
	} {
		if _, err := Open(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	if runtime, err := Open(Auto); err != nil || runtime.Device != CPU || runtime.Reason == "asked for" {
		t.Errorf("without a build for CUDA, auto gave %+v, %v", runtime, err)
	}
}
