package appearance

import (
	"slices"
	"testing"

	"gocv.io/x/gocv"

	"bushel/detect/inference"
	"bushel/models"
	"bushel/schemas"
)

// detect/yolo holds the embeddings to PyTorch's.

func TestAPaddedRunGivesTheSameEmbeddings(t *testing.T) {
	picture := gocv.IMRead("../yolo/testdata/drawn.png", gocv.IMReadColor)
	defer picture.Close()
	var embedded [2][]*schemas.Detection
	for i, batched := range []bool{false, true} {
		runtime, err := inference.Open(inference.CPU)
		if err != nil {
			t.Fatal(err)
		}
		defer runtime.Close()
		runtime.Batched = batched
		embedder, err := Load(runtime, models.Embedder)
		if err != nil {
			t.Fatal(err)
		}
		for k := range cropsPerGPURun + 3 {
			side := float32(12 + k%20)
			embedded[i] = append(embedded[i], &schemas.Detection{Box: &schemas.Box{Left: float32(k % 97), Top: float32(k % 71), Width: side, Height: side}})
		}
		if err := embedder.Embed(picture, embedded[i]); err != nil {
			t.Fatal(err)
		}
	}
	for k, d := range embedded[1] {
		if len(d.Embedding) == 0 || !slices.EqualFunc(d.Embedding, embedded[0][k].Embedding, func(a, b byte) bool { return a-b+1 <= 2 }) {
			t.Fatalf("crop %d has another embedding in a padded run", k)
		}
	}
}
