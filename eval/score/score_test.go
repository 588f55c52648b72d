package score

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bushel/internal/files/mot"
	"bushel/internal/geometry"
	"bushel/internal/testkit"
	"bushel/schemas"
)

func square(left float32) *schemas.Box { return &schemas.Box{Left: left, Width: 10, Height: 10} }

// still is a fruit that stays in one place over some frames.
func still(fruit uint32, left float32, from, to uint32) (track []*schemas.Observation) {
	for frame := from; frame < to; frame++ {
		track = append(track, &schemas.Observation{Frame: frame, Fruit: fruit, Box: square(left), Score: 1})
	}
	return track
}

func near(got, want float64) bool { return math.Abs(got-want) < 1e-6 }

func TestPublishedScores(t *testing.T) {
	folder := testkit.Shared(t, "data/tracks")
	text, err := os.ReadFile(filepath.Join(folder, "expected.json"))
	var expected map[string]Tracking
	if err != nil || json.Unmarshal(text, &expected) != nil || len(expected) == 0 {
		t.Fatal("no published scores", err)
	}
	for name, want := range expected {
		truth, _ := mot.Read(filepath.Join(folder, name, "gt.txt"))
		result, _ := mot.Read(filepath.Join(folder, name, "result.txt"))
		got, err := Tracks(truth, result)
		if err != nil || max(math.Abs(got.MOTA-want.MOTA), math.Abs(got.IDF1-want.IDF1), math.Abs(got.HOTA-want.HOTA)) > 0.0002 {
			t.Errorf("%s: got %+v, %v, want %+v", name, got, err, want)
		}
	}
}

func TestErrorsThatCancelInTheCount(t *testing.T) {
	truth := slices.Concat(still(1, 0, 0, 10), still(2, 100, 0, 10), still(3, 200, 0, 10))
	// The first fruit is counted twice, the second is missed with the third, and a leaf is counted.
	result := slices.Concat(still(7, 0, 0, 6), still(8, 0, 6, 10), still(9, 500, 0, 2))
	got, err := Tracks(truth, result)
	if err != nil || got.CountError != 0 || got.IDSwitches != 1 || got.Fruit != (Fruit{1.0 / 3, 1.0 / 3, 1.0 / 3, 1.0 / 3}) ||
		!near(got.MOTA, (10-2-1)/30.0) || !near(got.IDF1, 2*6/42.0) || !near(got.HOTA, math.Sqrt((6*0.6+4*0.4)/32)) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if got, err := Tracks(truth, nil); err != nil || got != (Tracking{TrueCount: 3, CountError: -1}) {
		t.Fatalf("an empty result got %+v, %v", got, err)
	}
}

func TestTracksThatCannotBeScored(t *testing.T) {
	one := still(1, 0, 0, 1)
	var heap []*schemas.Observation
	for fruit := range uint32(3 * maxOverlapsPerBox) {
		heap = append(heap, still(fruit, 0, 0, 1)...)
	}
	for want, files := range map[string][2][]*schemas.Observation{
		"the truth holds no boxes":         {{{Box: square(0), Score: 0}}, one},
		"result has identity 1 twice":      {one, slices.Concat(one, one)},
		"result has a box without an iden": {one, still(mot.NoIdentity, 0, 0, 1)},
		"frame 1: boxes lie on top":        {heap, heap},
	} {
		if _, err := Tracks(files[0], files[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOverlapsFindsEveryPairOnce(t *testing.T) {
	boxes := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *schemas.Box {
		px := func() float32 { return float32(rapid.IntRange(0, 300).Draw(t, "px")) }
		return &schemas.Box{Left: px() - 50, Top: px() - 50, Width: px(), Height: px()}
	}), 0, 20)
	rapid.Check(t, func(t *rapid.T) {
		truth, found := boxes.Draw(t, "truth"), boxes.Draw(t, "found")
		var want []overlap
		for i, a := range truth {
			for j, b := range found {
				if iou := geometry.IoU(a, b); iou > 0 {
					want = append(want, overlap{i, j, iou})
				}
			}
		}
		got, err := overlaps(truth, found)
		slices.SortFunc(got, func(a, b overlap) int { return 100*(a.truth-b.truth) + a.found - b.found })
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v, want %v", got, err, want)
		}
	})
}

func TestAveragePrecision(t *testing.T) {
	// In order of score: a hit, the same fruit again, and a hit at IoU 2/3.
	found := []*schemas.Detection{{Box: square(102), Score: 0.7}, {Box: square(1), Score: 0.8}, {Box: square(0), Score: 0.9}}
	photo, err := Judge([]*schemas.Box{square(0), square(100)}, found)
	if err != nil {
		t.Fatal(err)
	}
	got, err := Detector([]Photo{photo})
	loose, tight := (51+50*2.0/3)/101, 51.0/101
	if err != nil || !near(got.AP50, loose) || !near(got.AP, 0.4*loose+0.6*tight) ||
		!near(got.F1, 0.8) || !near(got.Precision, 2.0/3) || got.Recall != 1 || got.Threshold != 0.7 {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestLabelsBecomePixels(t *testing.T) {
	got, err := ReadLabels(strings.NewReader("3 0,5 0,25 0,1 0,5\r\n"), 200, 100)
	if err != nil || len(got) != 1 || geometry.IoU(got[0], &schemas.Box{Left: 90, Width: 20, Height: 50}) != 1 {
		t.Fatal(got, err)
	}
}

func FuzzLabelsCanBeJudged(f *testing.F) {
	f.Add("0 0.5 0.5 0.1 0.1\n0 1 1 0 1e-40")
	f.Fuzz(func(t *testing.T, text string) {
		truth, err := ReadLabels(strings.NewReader(text), 20, 20)
		if err != nil || len(truth) == 0 {
			return
		}
		photo, _ := Judge(truth, []*schemas.Detection{{Box: square(5), Score: 1}})
		if got, err := Detector([]Photo{photo}); err != nil || !(got.AP >= 0 && got.AP50 <= 1) {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}

func BenchmarkTracks(b *testing.B) {
	for _, identities := range []uint32{10_000, 100_000} {
		var truth, result []*schemas.Observation
		for id := range identities {
			left := float32(id % 200 * 8)
			truth = append(truth, still(id, left, id/10, id/10+10)...)
			result = append(result, still(id, left+1, id/10+1, id/10+11)...)
		}
		b.Run(fmt.Sprint(identities), func(b *testing.B) {
			for b.Loop() {
				if _, err := Tracks(truth, result); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
