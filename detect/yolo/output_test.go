package yolo

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bushel/detect/inference"
	"bushel/internal/testkit"
	"bushel/models"
)

func TestLayoutsAreToldApart(t *testing.T) {
	for name, c := range map[string]struct {
		side    int64
		out     []int64
		layout  layout
		classes int
	}{
		"scout":                 {256, []int64{1, 5, 1344}, planes, 1},
		"ours with anchors":     {256, []int64{1, 5, 4032}, planes, 1},
		"v8":                    {640, []int64{1, 84, 8400}, planes, 80},
		"v8 with two classes":   {640, []int64{1, 6, 8400}, planes, 2},
		"v8 with a fine level":  {640, []int64{1, 84, 34000}, planes, 80},
		"v8 transposed":         {640, []int64{1, 8400, 6}, rows, 2},
		"v5":                    {640, []int64{1, 25200, 85}, anchored, 80},
		"v5 with one class":     {640, []int64{1, 25200, 6}, anchored, 1},
		"v5 with a coarse one":  {1280, []int64{1, 102000, 85}, anchored, 80},
		"v10":                   {640, []int64{1, 300, 6}, ranked, 0},
		"v10 at 320":            {320, []int64{1, 300, 6}, ranked, 0},
		"v10 with 100 ranks":    {640, []int64{1, 100, 6}, ranked, 0},
		"v10 with 1200 ranks":   {640, []int64{1, 1200, 6}, ranked, 0},
		"v7 suppressing itself": {640, []int64{0, 7}, listed, 0},
	} {
		layout, classes, err := layoutOf([]int64{1, 3, c.side, c.side}, c.out)
		if err != nil || layout != c.layout || classes != c.classes {
			t.Errorf("%s: got layout %d of %d classes, %v", name, layout, classes, err)
		}
	}
	for _, out := range [][]int64{{1, 1000}, {1, 3, 80, 80, 85}, {1, 300, 84}, {1, 4, 8400}, {}} {
		if _, _, err := layoutOf([]int64{1, 3, 640, 640}, out); err == nil {
			t.Errorf("%v is no known layout", out)
		}
	}
}

func TestEveryLayoutGivesTheSameBox(t *testing.T) {
	nan := float32(math.NaN())
	// Each holds an apple, a better box of another class, and an apple that is not a number.
	for layout, out := range map[layout]inference.Tensor{
		planes:   {Shape: []int64{1, 6, 3}, Values: []float32{20, 90, nan, 40, 90, 9, 10, 9, 9, 20, 9, 9, 0, 0.9, 0, 0.5, 0, 0.9}},
		rows:     {Shape: []int64{1, 3, 6}, Values: []float32{20, 40, 10, 20, 0, 0.5, 90, 90, 9, 9, 0.9, 0, nan, 9, 9, 9, 0, 0.9}},
		anchored: {Shape: []int64{1, 3, 7}, Values: []float32{20, 40, 10, 20, 0.8, 0, 0.625, 90, 90, 9, 9, 1, 0.9, 0, nan, 9, 9, 9, 1, 0, 1}},
		ranked:   {Shape: []int64{1, 3, 6}, Values: []float32{80, 80, 90, 90, 0.9, 0, nan, 0, 9, 9, 0.8, 1, 15, 30, 25, 50, 0.5, 1}},
		listed:   {Shape: []int64{3, 7}, Values: []float32{0, 80, 80, 90, 90, 0, 0.9, 0, nan, 0, 9, 9, 1, 0.8, 0, 15, 30, 25, 50, 1, 0.5}},
	} {
		if got := layout.read(out, []int{1}, 0.1); !slices.Equal(got, []candidate{{15, 30, 25, 50, 0.5}}) {
			t.Errorf("layout %d: got %v", layout, got)
		}
	}
}

func TestClassesAreChosen(t *testing.T) {
	for _, c := range []struct {
		choice, names string
		count         int
		want          []int
		fault         string
	}{
		{"", "", 1, []int{0}, ""},
		{"", "", 80, []int{47}, ""},
		{"", `{0: 'pear', 1: 'Apple', 2: 'pineapple'}`, 3, []int{1}, ""},
		{"", `{"0": "red_apple", "1": "green apples"}`, 0, []int{0, 1}, ""},
		{"", `['apple']`, 33, []int{0}, ""},
		{"", `['apple', 'rotten apple', 'leaf']`, 3, nil, "apple, rotten apple, leaf"},
		{"", `['ripe', "farmer's"]`, 2, nil, "ripe, farmer's"},
		{"", "", 0, nil, "not clear"},
		{"LEAF, 0,leaf", `['a', 'b', 'leaf']`, 3, []int{0, 2}, ""},
		{"all", "", 2, []int{0, 1}, ""},
		{"all", "", 0, nil, ""},
		{"7", "", 0, []int{7}, ""},
		{"2", "", 2, nil, "classes 0 to 1"},
		{"-1", "", 2, nil, `no class "-1"`},
	} {
		got, err := chooseClasses(c.choice, classNames(c.names), c.count)
		if !slices.Equal(got, c.want) || (err != nil) != (c.fault != "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}

func FuzzChosenClassesExist(f *testing.F) {
	f.Add("apple,1", `{0: 'apple', 1: "pear", 2: 'fig'}`, uint8(2))
	f.Fuzz(func(t *testing.T, choice, names string, count uint8) {
		classes, _ := chooseClasses(choice, classNames(names), int(count))
		for _, class := range classes {
			if class < 0 || count > 0 && class >= int(count) {
				t.Errorf("chose class %d of %d", class, count)
			}
		}
	})
}

func TestTilesFitTheInputAndLeaveNoGap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side, limit := rapid.IntRange(1, 9000).Draw(t, "side"), rapid.IntRange(smallestTile, maxTile).Draw(t, "limit")
		fixed := rapid.SampledFrom([]int{-1, 64, 640, 1920}).Draw(t, "fixed")
		owned := 0
		for _, s := range (&Detector{step: stride}).cut(side, limit, fixed) {
			if s.ownFrom > owned || s.to-s.from > min(s.input, limit) || fixed > 0 && s.input != fixed {
				t.Fatalf("after %d comes %+v", owned, s)
			}
			owned = s.ownTo
		}
		if owned != side {
			t.Fatalf("tiles end at %d", owned)
		}
	})
}

func openCPU(t *testing.T) *inference.Runtime {
	t.Helper()
	runtime, err := inference.Open(inference.CPU)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(runtime.Close)
	return runtime
}

func TestUnusableModelsAreExplained(t *testing.T) {
	scout := slices.Clip(models.ScoutInt8)
	for want, onnx := range map[string][]byte{
		"not an ONNX model":           []byte("PK, a checkpoint"),
		"maps [1 3 32 32] to [1 128]": models.Embedder,
		`threshold "25"`:              withMetadata(scout, "threshold", "25"),
		`must be finite`:              withMetadata(scout, calibrationKey, `{"score": "NaN"}`),
		`"colour"`:                    withMetadata(scout, calibrationKey, `{"colour": 1}`),
		`format "2"`:                  withMetadata(scout, "bushel_format", "2"),
		`no class "pear"`:             withMetadata(scout, classKey, "pear"),
	} {
		if _, err := Load(openCPU(t), onnx); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheThresholdAndTheCalibrationComeFromTheFile(t *testing.T) {
	onnx := withMetadata(withMetadata(slices.Clip(models.ScoutInt8), "threshold", "0.4"), calibrationKey, `{"score": 2, "still": 0.25}`)
	detector, err := Load(openCPU(t), onnx)
	if err != nil {
		t.Fatal(err)
	}
	if c := detector.Calibration; detector.Threshold != 0.4 || c.Score != 2 || c.Still != 0.25 || c.Bias != 0 {
		t.Errorf("got %v and %v", detector.Threshold, c)
	}
}

func TestUltralyticsExportsFindApplesAndNoCars(t *testing.T) {
	runtime := openCPU(t)
	photo := readRGB(t, testkit.Shared(t, "data/photos/fuji-sfm/test/images/_MG_8971_22_jpg.jpg"))
	for _, name := range []string{"yolov8n_int8.onnx", "yolo26n_int8.onnx"} {
		for classes, some := range map[string]bool{"": true, "car": false} {
			onnx, err := ModelFile{testkit.Shared(t, "data/foreign-onnx/"+name), classes}.Read(runtime)
			if err != nil {
				t.Fatal(err)
			}
			detector, err := Load(runtime, onnx)
			if err != nil {
				t.Fatal(err)
			}
			if found, err := detector.Find(photo, 0.2); err != nil || (len(found) > 0) != some {
				t.Errorf("%s, class %q: got %v, %v", name, classes, found, err)
			}
		}
	}
}
