package yolo

import (
	"image"
	"math"
	"slices"
	"sync"
	"testing"

	"gocv.io/x/gocv"
	"google.golang.org/protobuf/proto"

	"bushel/detect/inference"
	"bushel/internal/geometry"
	"bushel/internal/onnx"
	"bushel/internal/testkit"
	"bushel/models"
	"bushel/schemas"
)

// likeGPU runs a GPU's graphs and batches on the CPU.
func likeGPU(t *testing.T) *inference.Runtime {
	t.Helper()
	runtime := openCPU(t)
	runtime.Batched = true
	return runtime
}

func load(t *testing.T, runtime *inference.Runtime, file []byte) *Detector {
	t.Helper()
	detector, err := Load(runtime, file)
	if err != nil {
		t.Fatal(err)
	}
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

func expectClose(t *testing.T, got, want []*schemas.Detection) {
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

func TestTheGPUsGraphsFindTheSameFruit(t *testing.T) {
	picture := readRGB(t, "testdata/drawn.png")
	want := find(t, load(t, openCPU(t), models.Scout), picture, 0.3)
	expectClose(t, find(t, load(t, likeGPU(t), models.Scout), picture, 0.3), want)
}

func TestTheGPUsGraphsSuitOtherDetectors(t *testing.T) {
	photo := readRGB(t, testkit.Shared(t, "data/photos/fuji-sfm/test/images/_MG_8971_22_jpg.jpg"))
	for _, name := range []string{"yolov8n_int8.onnx", "yolo26n_int8.onnx"} {
		file, err := ModelFile{Path: testkit.Shared(t, "data/foreign-onnx/"+name)}.Read(openCPU(t))
		if err != nil {
			t.Fatal(err)
		}
		file = withBatch(t, file, 1)
		expectClose(t, find(t, load(t, likeGPU(t), file), photo, 0.2), find(t, load(t, openCPU(t), file), photo, 0.2))
	}
}

func TestTheShortlistLosesNothing(t *testing.T) {
	picture, file := readRGB(t, "testdata/drawn.png"), withBatch(t, models.ScoutInt8, 2)
	whole, listed := load(t, openCPU(t), file), load(t, likeGPU(t), file)
	// Without its head in 16 bits, the two must agree exactly.
	model, _ := onnx.Parse(file)
	model.Shortlist(listed.classes)
	listed.network = listed.runtime.NewNetwork(model)
	for _, minScore := range []float32{0, 0.02, 1} {
		got, want := find(t, listed, picture, minScore), find(t, whole, picture, minScore)
		if !same(got, want) || (len(want) == 0) != (minScore == 1) {
			t.Errorf("above %v: got %d candidates, want the same %d", minScore, len(got), len(want))
		}
	}
}

func TestAResultDoesNotDependOnTheLoad(t *testing.T) {
	picture := readRGB(t, "testdata/drawn.png")
	for _, runtime := range []*inference.Runtime{openCPU(t), likeGPU(t)} {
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
