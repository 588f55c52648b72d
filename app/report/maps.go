package report

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// A map's size and margin, in its own units, which print at about 0.19 mm.
const mapWidth, mapHeight, mapMargin = 960.0, 560.0, 44.0

// classes is the number of shades. The page's style gives their colours.
const classes = 6

// scale sorts values into shades.
type scale struct {
	// Bounds lie between the shades.
	Bounds []float64
}

// newScale spreads the shades evenly, in round steps, over all but the outermost values.
func newScale(values []float64) scale {
	if len(values) == 0 {
		return scale{}
	}
	slices.Sort(values)
	low, high := values[len(values)/20], values[len(values)-1-len(values)/20]
	step := roundUp(max(high-low, high/5, 0.1) / classes)
	var s scale
	for i := range classes - 1 {
		s.Bounds = append(s.Bounds, math.Round(100*(math.Floor(low/step)+1+float64(i))*step)/100)
	}
	return s
}

func (s scale) shade(value float64) int {
	return sort.Search(len(s.Bounds), func(i int) bool { return s.Bounds[i] > value })
}

// roundUp returns the next of 1, 2, 3, 5, 10 and so on.
func roundUp(value float64) float64 {
	unit := math.Pow10(int(math.Floor(math.Log10(value))))
	for _, step := range []float64{1, 2, 3, 5} {
		if step*unit >= value {
			return step * unit
		}
	}
	return 10 * unit
}

// chart is a map, ready for the page.
type chart struct {
	Height float64
	// Areas are outlines, Lines the stretches of each shade, and Gaps those not flown. All hold SVG path data.
	Areas []area
	Lines [classes]string
	Gaps  string
	// Zones are the thinning zones of each class, from thinUnknown on.
	Zones     [thinHeavy + 2]string
	LineWidth float64
	Labels    []label
	// NorthDegrees turns the arrow clockwise. Bar is the scale bar's length, in words.
	NorthDegrees, BarWidth float64
	Bar                    string

	plane orchard.Plane
	// right is the direction on the plane that runs to the right on the page, and corner the page's origin in those axes.
	right, corner r2.Vec
	perM          float64
}

// area has a shade of -1 if it is not filled.
type area struct {
	Path  string
	Shade int
}

type label struct {
	X, Y float64
	Text string
}

// newChart fits some blocks on a map, turned so that a direction runs to the right.
func newChart(blocks []schemas.BlockYield, plane orchard.Plane, right r2.Vec, length unit) *chart {
	c := &chart{plane: plane, right: right, perM: 1, NorthDegrees: math.Round(math.Atan2(right.Y, right.X) * 180 / math.Pi)}
	low, high := c.bounds(blocks...)
	size := r2.Sub(high, low)
	c.perM = min((mapWidth-2*mapMargin)/size.X, (mapHeight-2*mapMargin)/size.Y)
	c.Height = math.Ceil(size.Y*c.perM + 1.3*mapMargin)
	c.corner = r2.Sub(low, r2.Vec{X: (mapWidth/c.perM - size.X) / 2, Y: 0.3 * mapMargin / c.perM})
	barM := length.size * roundUp(mapWidth/12/c.perM/length.size)
	c.Bar, c.BarWidth = length.Exact(barM), math.Round(barM*c.perM)
	return c
}

func (c *chart) page(v r2.Vec) r2.Vec {
	return r2.Scale(c.perM, r2.Sub(r2.Vec{X: r2.Dot(v, c.right), Y: r2.Dot(v, orchard.RightOf(c.right))}, c.corner))
}

func (c *chart) bounds(blocks ...schemas.BlockYield) (low, high r2.Vec) {
	low, high = r2.Vec{X: math.Inf(1), Y: math.Inf(1)}, r2.Vec{X: math.Inf(-1), Y: math.Inf(-1)}
	for _, block := range blocks {
		for _, point := range slices.Concat(slices.Concat(block.Outline...)...) {
			v := c.page(c.plane.Metres(point))
			low, high = r2.Vec{X: min(low.X, v.X), Y: min(low.Y, v.Y)}, r2.Vec{X: max(high.X, v.X), Y: max(high.Y, v.Y)}
		}
	}
	return low, high
}

func (c *chart) trace(path *strings.Builder, points []r2.Vec) {
	for i, point := range points {
		v := c.page(point)
		fmt.Fprintf(path, "%c%.1f %.1f", "ML"[min(i, 1)], v.X, v.Y)
	}
}

func (c *chart) addOutline(block schemas.BlockYield, shade int) {
	var path strings.Builder
	for _, ring := range slices.Concat(block.Outline...) {
		var points []r2.Vec
		for _, point := range ring {
			points = append(points, c.plane.Metres(point))
		}
		c.trace(&path, points)
	}
	c.Areas = append(c.Areas, area{path.String(), shade})
}

func (c *chart) addLabel(at r2.Vec, text string) {
	c.Labels = append(c.Labels, label{math.Round(at.X), math.Round(at.Y), text})
}

// overview shades the blocks by their crop per area, with north up.
func overview(blocks []schemas.BlockYield, m measures) (*chart, scale) {
	var values []float64
	for _, block := range blocks {
		if block.Coverage > 0 {
			values = append(values, block.TonnesPerHa/m.Density.size)
		}
	}
	c, shades := newChart(blocks, planeOf(blocks[0]), r2.Vec{X: 1}, m.Length), newScale(values)
	for _, block := range blocks {
		shade := -1
		if block.Coverage > 0 {
			shade = shades.shade(block.TonnesPerHa / m.Density.size)
		}
		c.addOutline(block, shade)
		low, high := c.bounds(block)
		c.addLabel(r2.Scale(0.5, r2.Add(low, high)), block.Name)
	}
	return c, shades
}

// StretchBounds gives the fruit per metre at which a map of some blocks changes shade.
func StretchBounds(blocks []schemas.BlockYield) []float64 { return stretchScale(blocks, 1).Bounds }

// stretchScale is one scale for all the blocks, so that their maps compare. It is of the fruit in so many metres.
func stretchScale(blocks []schemas.BlockYield, lengthM float64) scale {
	var values []float64
	for _, block := range blocks {
		for _, row := range block.Rows {
			values = append(append(values, row.Left.PerMetre...), row.Right.PerMetre...)
		}
	}
	values = slices.DeleteFunc(values, func(value float64) bool { return value == schemas.NotFlown })
	floats.Scale(lengthM, values)
	return newScale(values)
}

// planeOf returns a flat map around a block, which may have no rows.
func planeOf(block schemas.BlockYield) orchard.Plane {
	if len(block.Rows) == 0 {
		return orchard.PlaneAt(block.Outline[0][0][0])
	}
	return orchard.PlaneAt(block.Rows[0].Line[0])
}

// rowsMap outlines a block and names its rows. The first runs from left to right.
func rowsMap(block schemas.BlockYield, length unit) *chart {
	const labelHeight = 13.0
	plane := planeOf(block)
	forward := r2.Vec{X: 1}
	if len(block.Rows) > 0 {
		first := courseOf(block.Rows[0], plane)
		_, forward = first.At(first.LengthM() / 2)
	}
	c := newChart([]schemas.BlockYield{block}, plane, forward, length)
	c.addOutline(block, -1)
	for _, row := range block.Rows {
		start := c.page(plane.Metres(row.Line[0]))
		at := r2.Vec{X: min(start.X, c.page(plane.Metres(row.Line[len(row.Line)-1])).X) - labelHeight, Y: start.Y}
		if !slices.ContainsFunc(c.Labels, func(l label) bool { return math.Abs(l.Y-at.Y) < labelHeight && math.Abs(l.X-at.X) < 3*labelHeight }) {
			c.addLabel(at, row.Name)
		}
	}
	return c
}

// blockMap shades each stretch by its visible fruit per unit of length.
func blockMap(block schemas.BlockYield, shades scale, length unit) *chart {
	const widestM = 1.4
	c := rowsMap(block, length)
	widthM := min(0.38*block.AreaHa*1e4/max(block.LengthM, 1), widestM) // of the row spacing
	c.LineWidth = math.Round(100*widthM*c.perM) / 100
	var lines [classes]strings.Builder
	var gaps strings.Builder
	for s := range stretchesOf(block, c.plane, widthM/2) {
		if s.perMetre == schemas.NotFlown {
			c.trace(&gaps, s.points)
		} else {
			c.trace(&lines[shades.shade(s.perMetre*length.size)], s.points)
		}
	}
	for i := range lines {
		c.Lines[i] = lines[i].String()
	}
	c.Gaps = gaps.String()
	return c
}

// thinningMap is a block's zones, and the sums of each class, from thinUnknown on.
type thinningMap struct {
	Map     *chart
	Classes [thinHeavy + 2]struct {
		Name, Share string
		Trees       int
		// Remove is from each tree that bears.
		Remove  float64
		bearing int
	}
}

// newThinningMap gives nil for a block of which no zone was flown.
func newThinningMap(block schemas.BlockYield, length unit) *thinningMap {
	t, bounds := &thinningMap{Map: rowsMap(block, length)}, thinningBounds()
	var paths [len(t.Classes)]strings.Builder
	flown := false
	for z := range zonesOf(block, t.Map.plane) {
		t.Map.trace(&paths[z.class+1], z.ring)
		sum := &t.Classes[z.class+1]
		sum.Trees, sum.bearing, flown = sum.Trees+z.to-z.from, sum.bearing+z.bearing, flown || z.class != thinUnknown
		sum.Remove += z.remove(block.Harvest.TargetPerTree) * float64(z.bearing)
	}
	if !flown {
		return nil
	}
	shares := []string{"", "under " + percent(bounds[0]), percent(bounds[0]) + " to " + percent(bounds[1]), percent(bounds[1]) + " to " + percent(bounds[2]), "over " + percent(bounds[2])}
	for i := range t.Classes {
		sum := &t.Classes[i]
		t.Map.Zones[i], sum.Name, sum.Share, sum.Remove = paths[i].String(), thinning(i-1).String(), shares[i], sum.Remove/float64(max(sum.bearing, 1))
	}
	return t
}
