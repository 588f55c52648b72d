package geometry

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"bushel/schemas"
)

func TestAGridFindsWhatAFullSearchFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		point := rapid.Custom(func(t *rapid.T) Point {
			return Point{float64(rapid.IntRange(-300, 300).Draw(t, "x")), float64(rapid.IntRange(-300, 300).Draw(t, "y"))}
		})
		points, at := rapid.SliceOf(point).Draw(t, "points"), point.Draw(t, "at")
		reach := float64(rapid.IntRange(0, 400).Draw(t, "reach"))
		grid := NewGrid(float64(rapid.IntRange(5, 100).Draw(t, "side")))
		var want []int
		for i, p := range points {
			grid.Add(p, i)
			if math.Abs(p.X-at.X) <= reach && math.Abs(p.Y-at.Y) <= reach {
				want = append(want, i)
			}
		}
		if got := slices.Sorted(grid.Near(at, reach)); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestIoU(t *testing.T) {
	square := &schemas.Box{Width: 2, Height: 2}
	for want, other := range map[float64]*schemas.Box{1: square, 1.0 / 3: {Left: 1, Width: 2, Height: 2}, 0: {Left: 3, Top: 3, Width: 2, Height: 2}} {
		if got := IoU(square, other); got != want {
			t.Errorf("with %v: got %v, want %v", other, got, want)
		}
	}
}
