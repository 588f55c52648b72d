package report

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/paulmach/orb"

	"bushel/eval/yieldtest"
)

func TestOutlinesWindAsRFC7946AsksAndNeedNoRows(t *testing.T) {
	r := reportOf(t, yieldtest.Field{Name: "North", Rows: 2, LengthM: 10, SpacingM: 4, FruitPerM: 5}.Plant())
	bare := r.Blocks[0]
	clockwise := slices.Clone(bare.Outline[0][0])
	if (orb.Ring{clockwise[0], clockwise[1], clockwise[2], clockwise[0]}).Orientation() == orb.CCW {
		slices.Reverse(clockwise)
	}
	anticlockwise := slices.Clone(clockwise)
	slices.Reverse(anticlockwise)
	bare.Name, bare.Rows, bare.Outline = "Bare", nil, [][][][2]float64{{clockwise, anticlockwise}, {anticlockwise, clockwise}}
	r.Blocks = slices.Insert(r.Blocks, 0, bare)
	folder := t.TempDir()
	_, err := r.Save(folder)
	must(t, err)
	text, err := os.ReadFile(filepath.Join(folder, "yield.geojson"))
	must(t, err)
	for _, polygon := range features[orb.MultiPolygon](t, string(text))[0].Geometry.Coordinates {
		if polygon[0].Orientation() != orb.CCW || polygon[1].Orientation() != orb.CW {
			t.Errorf("%v winds the wrong way", polygon)
		}
	}
}
