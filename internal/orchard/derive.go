package orchard

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"bushel/internal/orchard/unit"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"
)

// feetFromM is a row spacing that no orchard has in metres, and every one in feet.
const feetFromM = 8

// layout is what a block says of rows that are not drawn. What it does not say is NaN.
type layout struct{ spacingM, bearing, firstM, headlandM float64 }

func (f feature) layout() (layout, error) {
	spacingM, err1 := f.measure(unit.Metre, 1, 30, "row_spacing", "spacing")
	direction := func(value string) bool { return !isYesOrNo(value) }
	bearing, err2 := f.take(direction, "bearing", "row_bearing", "bearing_deg", "row_bearing_deg", "bearing_degrees", "azimuth").number(-360, 360)
	firstM, err3 := f.measure(unit.Metre, 0, 100, "first_row")
	headlandM, err4 := f.measure(unit.Metre, 0, 100, "headland")
	if p := f.cutFrom("row_spacing_m"); p != nil && p.whole != "" && spacingM >= feetFromM && figure.MatchString(p.value) {
		err1 = fmt.Errorf("%s is %s, and a shapefile cut off its unit; rename it spacing_ft or spacing_m", p.name, p.value)
	}
	return layout{spacingM, bearing, firstM, headlandM}, errors.Join(err1, err2, err3, err4)
}

// deriveRows gives rows to a block that has none drawn, if its properties, its trees or its outline show them.
func (b *builder) deriveRows(block int) error {
	given, err := b.features[block].layout()
	if err != nil {
		return err
	} else if !math.IsNaN(given.spacingM + given.bearing) {
		return b.fill(block, given)
	}
	if found, err := b.rowsThroughTrees(block, given); found || err != nil {
		return err
	}
	inferred := &Inference{Properties: b.features[block].list()}
	b.Blocks[block].Inferred, b.Blocks[block].Rows = inferred, []Row{}
	if bearing, clear := longSides(b.outlines[block]); clear && !math.IsNaN(given.spacingM) {
		given.bearing, inferred.From, inferred.Bearing, inferred.SpacingM = bearing, FromOutline, bearing, given.spacingM
		return b.fill(block, given)
	}
	return nil
}

// fill fills a block with parallel rows. They start at the end that the bearing leads away from, and are numbered from the left.
func (b *builder) fill(block int, l layout) error {
	forward := Bearing(l.bearing)
	right := RightOf(forward)
	edges, leftmost, rightmost := edgesOf(b.outlines[block], right, forward)
	spacingM, firstM, headlandM := l.spacingM, orDefault(l.firstM, l.spacingM/2), orDefault(l.headlandM, 0)
	if err := b.spend(int((rightmost-leftmost)/spacingM), b.outlines[block]); err != nil {
		return err
	}
	// A row on the outline itself stays, where rounding would put it just outside.
	const insideM = 0.02
	for x, number := leftmost+firstM, 1; x <= rightmost+insideM; x += spacingM {
		var parts []orb.LineString
		at := func(y float64) orb.Point { return b.plane.Degrees(r2.Add(r2.Scale(x, right), r2.Scale(y, forward))) }
		for pair := range slices.Chunk(crossings(edges, min(max(x, leftmost+insideM), rightmost-insideM)), 2) {
			if from, to := pair[0]+headlandM, pair[1]-headlandM; to-from >= 2*minRowM {
				parts = append(parts, orb.LineString{at(from), at(to)})
			}
		}
		if err := b.addRow(block, strconv.Itoa(number), parts, stand{}); err != nil {
			return err
		}
		number += min(len(parts), 1)
	}
	if len(b.Blocks[block].Rows) == 0 {
		return fmt.Errorf("no row fits in it at a spacing of %g m", spacingM)
	}
	return nil
}

// edgesOf turns an outline so that X runs across the rows and Y along them.
func edgesOf(outline orb.MultiPolygon, right, forward r2.Vec) (edges [][2]r2.Vec, leftmost, rightmost float64) {
	turn := func(p orb.Point) r2.Vec {
		v := r2.Vec{X: p[0], Y: p[1]}
		return r2.Vec{X: r2.Dot(v, right), Y: r2.Dot(v, forward)}
	}
	leftmost, rightmost = math.Inf(1), math.Inf(-1)
	for _, ring := range slices.Concat(outline...) {
		for i := range len(ring) - 1 {
			edges = append(edges, [2]r2.Vec{turn(ring[i]), turn(ring[i+1])})
			leftmost, rightmost = min(leftmost, turn(ring[i]).X), max(rightmost, turn(ring[i]).X)
		}
	}
	return edges, leftmost, rightmost
}

// crossings returns where the line at x enters and leaves the outline, in order. Closed rings make their number even.
func crossings(edges [][2]r2.Vec, x float64) (ys []float64) {
	for _, e := range edges {
		if (e[0].X <= x) != (e[1].X <= x) {
			ys = append(ys, e[0].Y+(e[1].Y-e[0].Y)*(x-e[0].X)/(e[1].X-e[0].X))
		}
	}
	slices.Sort(ys)
	return ys
}
