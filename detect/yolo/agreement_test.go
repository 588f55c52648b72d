package yolo

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"gocv.io/x/gocv"

	"bushel/detect/appearance"
	"bushel/models"
)

func readRGB(t *testing.T, path string) gocv.Mat {
	t.Helper()
	picture := gocv.IMRead(path, gocv.IMReadColor)
	t.Cleanup(func() { picture.Close() })
	if err := gocv.CvtColor(picture, &picture, gocv.ColorBGRToRGB); err != nil {
		t.Fatal(err)
	}
	return picture
}

// train/tests/test_agreement.py holds PyTorch to the same file, whose rows are corners, score and embedding.
func TestBoxesAndEmbeddingsAgreeWithPyTorch(t *testing.T) {
	var want [][]float64
	file, err := os.ReadFile("testdata/pytorch.json")
	if err != nil || json.Unmarshal(file, &want) != nil {
		t.Fatal("cannot read PyTorch's answers:", err)
	}
	runtime, picture := openCPU(t), readRGB(t, "testdata/drawn.png")
	detector, err := Load(runtime, models.Scout)
	if err != nil {
		t.Fatal(err)
	}
	embedder, err := appearance.Load(runtime, models.Embedder)
	if err != nil {
		t.Fatal(err)
	}
	found, err := detector.Find(picture, 0.3)
	if err != nil || len(found) != len(want) {
		t.Fatalf("got %v, %v, want %d fruit", found, err, len(want))
	}
	if err := embedder.Embed(picture, found); err != nil {
		t.Fatal(err)
	}
	for i, d := range found {
		for k, got := range []float32{d.Box.Left, d.Box.Top, d.Box.Left + d.Box.Width, d.Box.Top + d.Box.Height, d.Score} {
			if math.Abs(float64(got)-want[i][k]) > 0.005 {
				t.Errorf("fruit %d: got %v at %v, want %v", i, d.Box, d.Score, want[i][:5])
			}
		}
		distance := 0.0
		for k, value := range d.Embedding {
			distance = math.Hypot(distance, float64(int8(value))/256-want[i][5+k])
		}
		// Go samples small crops more coarsely, and stores bytes. Different fruit are about 1 apart.
		if len(d.Embedding) != len(want[i])-5 || distance > 0.04 {
			t.Errorf("fruit %d: its %d values are %.3f from PyTorch's", i, len(d.Embedding), distance)
		}
	}
}
