package report

import (
	"archive/zip"
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jonas-p/go-shp"
	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"gonum.org/v1/gonum/spatial/r2"
	"pgregory.net/rapid"

	"bushel/internal/orchard"
	"bushel/internal/testkit"
	"bushel/schemas"
)

func testPlane() orchard.Plane { return orchard.PlaneAt(orb.Point{11, 46}) }

// planted is a block of straight rows, 4 m apart.
func planted(treeM, target float64, rows ...[]int32) schemas.BlockYield {
	block := schemas.BlockYield{Name: "North", Harvest: schemas.Harvest{TargetPerTree: target}}
	for r, trees := range rows {
		lengthM, y := treeM*float64(len(trees)), 4*float64(r)
		block.Rows = append(block.Rows, schemas.RowYield{
			Name: strconv.Itoa(r + 1), Yield: schemas.Yield{LengthM: lengthM}, Trees: trees, TreeM: treeM,
			Line: [][2]float64{testPlane().Degrees(r2.Vec{Y: y}), testPlane().Degrees(r2.Vec{X: lengthM, Y: y})},
		})
		block.LengthM, block.AreaHa = block.LengthM+lengthM, block.AreaHa+4*lengthM/1e4
	}
	return block
}

func TestZonesTakeEachTreeOnceAndAreLongEnoughToSpray(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var trees []int32
		for range rapid.IntRange(1, 5).Draw(t, "runs") {
			fruit := rapid.SampledFrom([]*rapid.Generator[int32]{rapid.Just[int32](schemas.NotFlown), rapid.Int32Range(0, 60), rapid.Int32Range(150, 300)}).Draw(t, "kind")
			trees = append(trees, rapid.SliceOfN(fruit, 1, 40).Draw(t, "trees")...)
		}
		treeM, next := rapid.Float64Range(0.5, 6).Draw(t, "spacing"), 0
		unflown := func(i int) bool { return i < 0 || i >= len(trees) || trees[i] == schemas.NotFlown }
		for z := range zonesOf(planted(treeM, 80, trees), testPlane()) {
			for i := z.from; i < z.to; i++ {
				if unflown(i) != (z.class == thinUnknown) {
					t.Fatalf("tree %d is in a zone of class %s", i, z.class)
				}
			}
			lengthM, wholeRun := treeM*float64(z.to-z.from), unflown(z.from-1) && unflown(z.to)
			if z.from != next || z.class != thinUnknown && !wholeRun && lengthM < minZoneM-1e-6 {
				t.Fatalf("after tree %d comes %+v", next, z)
			}
			var ring orb.Ring
			for _, point := range z.ring {
				ring = append(ring, orb.Point{point.X, point.Y})
			}
			if next = z.to; ring.Orientation() != orb.CCW || math.Abs(planar.Area(ring)/(4*lengthM)-1) > 0.01 {
				t.Fatalf("%g m of row have the outline %v", lengthM, ring)
			}
		}
		if next != len(trees) {
			t.Fatalf("the zones end at tree %d of %d", next, len(trees))
		}
	})
}

// zoning gives the mean length of a block's zones, and the share of its trees that are in the class that they should be.
func zoning(block schemas.BlockYield, should func(tree int) thinning) (meanTrees, right float64) {
	var zones, trees float64
	for z := range zonesOf(block, testPlane()) {
		zones, trees = zones+1, trees+float64(z.to-z.from)
		for i := z.from; i < z.to; i++ {
			if z.class == should(i) {
				right++
			}
		}
	}
	return trees / zones, right / trees
}

// The trees of two real orchards are dealt into rows at random, so that only the patch that is put there is one.
func TestZonesFindAPatchAmongRealTreesAndFollowNoNoise(t *testing.T) {
	for _, name := range []string{"batchelor", "strickland"} {
		file, err := os.Open(testkit.Shared(t, "data/sizes/"+name+"-tree-yields.tsv"))
		must(t, err)
		defer file.Close()
		reader := csv.NewReader(file)
		reader.Comma = '\t'
		lines, err := reader.ReadAll()
		must(t, err)
		var yields []float64
		mean := 0.0
		for _, line := range lines {
			if y, err := strconv.ParseFloat(line[2], 64); err == nil {
				yields, mean = append(yields, y), mean+y
			}
		}
		mean /= float64(len(yields))
		inPatch := func(tree int) bool { return tree >= 60 && tree < 90 }
		random, rows := rand.New(rand.NewPCG(1, 2)), make([][]int32, 100)
		for r := range rows {
			for tree := range 200 {
				load := 85.0
				if inPatch(tree) {
					load = 250
				}
				rows[r] = append(rows[r], int32(load*yields[random.IntN(len(yields))]/mean))
			}
		}
		meanTrees, right := zoning(planted(1, 100, rows...), func(tree int) thinning {
			if inPatch(tree) {
				return thinHeavy
			}
			return thinNone
		})
		if t.Logf("%s: zones of %.0f trees, where 67 is right; %.1f %% of trees in their class", name, meanTrees, 100*right); meanTrees < 60 || right < 0.985 {
			t.Fail()
		}
	}
}

func TestGapsDoNotHideAHeavyCrop(t *testing.T) {
	zones := slices.Collect(zonesOf(planted(1, 100, slices.Repeat([]int32{160, 0}, 20)), testPlane()))
	if len(zones) != 1 || zones[0].class != thinModerate || zones[0].remove(100) != 60 {
		t.Errorf("got %+v", zones)
	}
}

func TestTheShapefileHoldsTheZonesOfTheGeoJSON(t *testing.T) {
	block := planted(1, 100, slices.Concat(slices.Repeat([]int32{schemas.NotFlown}, 10), slices.Repeat([]int32{250}, 20)), slices.Repeat([]int32{90}, 30))
	block.Name = "=" + strings.Repeat("ü", 200)
	r := &Report{Forecast: &schemas.Forecast{Blocks: []schemas.BlockYield{block}}}
	packed, folder := written(t, r, "thinning.shp.zip"), t.TempDir()
	archive, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	must(t, err)
	must(t, os.CopyFS(folder, archive))
	if projection, _ := os.ReadFile(filepath.Join(folder, "thinning.prj")); !strings.Contains(string(projection), "WGS_1984") {
		t.Errorf("the projection is %q", projection)
	}
	shapes, err := shp.Open(filepath.Join(folder, "thinning.shp"))
	must(t, err)
	defer shapes.Close()
	for i, f := range features[orb.Polygon](t, written(t, r, "thinning.geojson")) {
		if !shapes.Next() {
			t.Fatalf("shape %d: %v", i, shapes.Err())
		}
		_, shape := shapes.Shape()
		var ring orb.Ring
		for _, point := range shape.(*shp.Polygon).Points {
			ring = append(ring, orb.Point{point.X, point.Y})
		}
		got := []string{shapes.Attribute(0), shapes.Attribute(6), shapes.Attribute(7), shapes.Attribute(10)}
		want := append([]string{"'=" + strings.Repeat("ü", 126)}, [][]string{{"not flown", "-1", ""}, {"heavy", "3", "150.0"}, {"none", "0", "0.0"}}[i]...)
		if ring.Orientation() != orb.CW || ring.Bound() != f.Geometry.Coordinates.Bound() || !slices.Equal(got, want) || f.Properties["class"] != want[1] {
			t.Errorf("shape %d is %v with %q, and the feature %v", i, ring, got, f)
		}
	}
	if shapes.AttributeCount() != 3 {
		t.Errorf("%d zones", shapes.AttributeCount())
	}
}
