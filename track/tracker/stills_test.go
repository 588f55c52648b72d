package tracker

import (
	"testing"

	"bushel/eval/sim"
)

func TestASingleStillCountsItsFruit(t *testing.T) {
	wall{fruitPerWidth: 80}.film(3, -3).stills(1).expect(t, 0)
}

func TestUnrelatedStillsAddUp(t *testing.T) {
	var all scenario
	var want uint32
	for i, size := range []float32{1, 0.5, 1.6, 1, 0.45, 1, 1, 2} {
		at := 3 + 2*float64(i)
		still := wall{fruitPerWidth: 150}.film(at, -at).resized(func(uint32) float32 { return size }).stills(1)
		alone, _ := still.run(nil)
		still.frames[0].Number, still.frames[0].TimeMs = uint32(i), 200*int64(i)
		all.frames, want = append(all.frames, still.frames...), want+alone.Count
	}
	if got, _ := all.run(nil); got.Count != want || want < 1000 {
		t.Errorf("counted %d together, and %d one by one", got.Count, want)
	}
}

func TestOverlappingStillsCountEachFruitOnce(t *testing.T) {
	for _, every := range []int{2, 4} { // four fifths and three fifths of a picture are shared
		fly(t, sim.Layout{Seed: 5, Rows: 1, Trees: 8}, "sideways").stills(every).expect(t, 0.08) // each still has a few false fruit
	}
}
