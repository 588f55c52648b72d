package assign

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func bruteForce(edges []Edge, rows, cols uint) float64 {
	best := 0.0
	for i, e := range edges {
		if rows&(1<<e.Row) == 0 && cols&(1<<e.Col) == 0 {
			best = min(best, e.Cost+bruteForce(edges[i+1:], rows|1<<e.Row, cols|1<<e.Col))
		}
	}
	return best
}

func TestSolveIsOptimalInAnyOrder(t *testing.T) {
	edge := rapid.Custom(func(t *rapid.T) Edge {
		cost := float64(rapid.IntRange(-40, 4).Draw(t, "cost")) / 7
		return Edge{rapid.IntRange(0, 6).Draw(t, "row"), rapid.IntRange(0, 6).Draw(t, "col"), cost}
	})
	rapid.Check(t, func(t *rapid.T) {
		edges := rapid.SliceOfN(edge, rapid.IntRange(0, 30).Draw(t, "least"), 30).Draw(t, "edges")
		matched := Solve(edges)
		var sum float64
		rows, cols := map[int]bool{}, map[int]bool{}
		for _, e := range matched {
			if rows[e.Row] || cols[e.Col] || !slices.Contains(edges, e) {
				t.Fatalf("%v is no matching", matched)
			}
			rows[e.Row], cols[e.Col] = true, true
			sum += e.Cost
		}
		if want := bruteForce(edges, 0, 0); math.Abs(sum-want) > 1e-9 {
			t.Fatalf("cost %v, want %v", sum, want)
		}
		if again := Solve(rapid.Permutation(edges).Draw(t, "shuffled")); !slices.Equal(again, matched) {
			t.Fatalf("%v after a shuffle, %v before", again, matched)
		}
	})
}

func TestSolveSkipsCostsThatAreNotFiniteAndNegative(t *testing.T) {
	got := Solve([]Edge{{0, 0, math.NaN()}, {1, 1, math.Inf(-1)}, {2, 2, 0}, {-5, 1 << 30, -1}})
	if want := []Edge{{-5, 1 << 30, -1}}; !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func BenchmarkSolveOneChain(b *testing.B) {
	for _, rows := range []int{1000, 100_000} {
		random := rand.New(rand.NewPCG(1, 2))
		var edges []Edge
		for i := range 5 * rows {
			edges = append(edges, Edge{i / 5, i/5 + random.IntN(9), -random.Float64()})
		}
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				Solve(edges)
			}
		})
	}
}

func TestACascadeServesEarlierLevelsFirst(t *testing.T) {
	got := Cascade([]Edge{{1, 1, -1}}, []Edge{{0, 1, -9}, {1, 0, -9}, {0, 0, -2}})
	if want := []Edge{{1, 1, -1}, {0, 0, -2}}; !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
