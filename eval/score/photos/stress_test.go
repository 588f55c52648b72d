package photos

import (
	"errors"
	"image"
	"math"
	"os"
	"path/filepath"
	"testing"

	"gocv.io/x/gocv"
)

func TestDisturbancesHaveTheirStrength(t *testing.T) {
	grey := func(disturb disturbance, lit image.Point) gocv.Mat {
		picture := gocv.NewMatWithSizeFromScalar(gocv.NewScalar(128, 0, 0, 0), 200, 200, gocv.MatTypeCV8UC1)
		t.Cleanup(func() { picture.Close() })
		picture.SetUCharAt(lit.Y, lit.X, 240)
		if err := disturb(&picture); err != nil {
			t.Fatal(err)
		}
		return picture
	}
	for name, c := range map[string]struct {
		disturb      disturbance
		lit, besides uint8
	}{"dim": {brighten(dimmed), 120, 64}, "bright": {brighten(brightened), 255, 192}, "blur": {blur, 156, 142}, "smear": {smear, 144, 144}} {
		if got := grey(c.disturb, image.Pt(9, 9)); got.GetUCharAt(9, 9) != c.lit || got.GetUCharAt(9, 10) != c.besides {
			t.Errorf("%s: got %d beside %d", name, got.GetUCharAt(9, 9), got.GetUCharAt(9, 10))
		}
	}
	noisy, variance := grey(addNoise, image.Point{}), 0.0
	for _, value := range noisy.ToBytes() {
		variance += math.Pow((float64(value)-128)/255, 2) / (200 * 200)
	}
	if math.Abs(variance-noiseVariance) > 0.001 {
		t.Errorf("the noise has variance %v", variance)
	}
}

func TestStressSeparatesSparseFromDense(t *testing.T) {
	drawn, err := os.ReadFile("../../../detect/yolo/testdata/drawn.png")
	folder := t.TempDir()
	err = errors.Join(err, os.Mkdir(filepath.Join(folder, "images"), 0o755), os.Mkdir(filepath.Join(folder, "labels"), 0o755))
	// The dense photo's second label is on leaves.
	const fruit = "0 0.324 0.713 0.122 0.163\n"
	for name, labels := range map[string]string{"a": fruit + "0 0.9 0.1 0.1 0.1", "b": fruit} {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, "images", name+".png"), drawn, 0o644),
			os.WriteFile(filepath.Join(folder, "labels", name+".txt"), []byte(labels), 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	got, err := Stress(t.Context(), shippedDetector(t), folder)
	if err != nil || len(got.Conditions) != 7 {
		t.Fatalf("got %+v, %v", got, err)
	}
	noise, sparse, dense := got.Conditions[4], got.Conditions[5], got.Conditions[6]
	if sparse.Recall != 1 || dense.Recall != 0.5 || noise.Fruit != 3 || noise.Threshold == got.Threshold {
		t.Errorf("got %+v", got)
	}
}
