package photos

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bushel/detect/inference"
	"bushel/detect/yolo"
	"bushel/internal/testkit"
	"bushel/models"
)

func shippedDetector(t *testing.T) *yolo.Detector {
	t.Helper()
	runtime, err := inference.Open(inference.CPU)
	if err != nil {
		t.Fatal(err)
	}
	detector, err := yolo.Load(runtime, models.ScoutInt8)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(runtime.Close)
	return detector
}

func TestScoresAgreeWithTheTrainer(t *testing.T) {
	detector := shippedDetector(t)
	for set, want := range map[string]float64{"bbch76": 0.852, "bbch81": 0.927} {
		got, err := Score(t.Context(), detector, testkit.Shared(t, "data/photos/"+set))
		if err != nil || math.Abs(got.AP50-want) > 0.01 {
			t.Errorf("%s: got %+v, %v, want AP50 %v", set, got, err, want)
		}
	}
}

func TestBadFoldersAreExplained(t *testing.T) {
	detector := shippedDetector(t)
	blank := filepath.Join(t.TempDir(), "blank.png")
	testkit.FFmpeg(t, "-f", "lavfi", "-i", "color=s=64x64", "-frames:v", "1", blank)
	png, err := os.ReadFile(blank)
	if err != nil {
		t.Fatal(err)
	}
	for want, files := range map[string]map[string]string{
		"no photos in images/":    {"images/._a.png": "x"},
		"a.jpg: damaged":          {"images/a.jpg": "x"},
		"b.jpg: damaged":          {"images/b.jpg": ""},
		"no photo has a labelled": {"val/images/a.PNG": string(png)},
		"a.txt: line 2":           {"images/test/a.png": string(png), "labels/test/a.txt": "0 .5 .5 .1 .1\n0 32 32 6 6"},
	} {
		folder := t.TempDir()
		for name, content := range files {
			path := filepath.Join(folder, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Score(t.Context(), detector, folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
