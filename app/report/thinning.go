package report

import (
	"iter"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/orchard"
	"bushel/schemas"
)

const (
	// A zone has at least minZoneM and minZoneTrees, where the flown run has: about the least that a sprayer can follow.
	minZoneM, minZoneTrees = 8.0, 3
	// cutM is how finely a zone's ends are placed, which is about as well as a fruit is.
	cutM = 2.0
	// zoneCost is what a further zone must explain, in variances of one tree. Less follows noise, and more misses patches.
	zoneCost = 6.0
	// widestZoneM is above any row spacing, and bounds the zones of a row that stands alone.
	widestZoneM = 6.0
)

// thinning is a class of the share of the fruit to remove.
type thinning int

const (
	thinUnknown thinning = iota - 1
	thinNone
	thinLight
	thinModerate
	thinHeavy
)

// thinningBounds are the shares at which the classes from thinLight on begin.
func thinningBounds() []float64 { return []float64{0.1, 0.3, 0.5} }

func (t thinning) String() string {
	return []string{"not flown", "none", "light", "moderate", "heavy"}[t+1]
}

// zone is a run of a row's trees that are thinned alike.
type zone struct {
	row *schemas.RowYield
	// from and to index the row's trees; to is beyond the last.
	from, to int
	class    thinning
	// bearing is the trees that have fruit, since gaps need no thinning, and perTree their mean.
	bearing int
	perTree float64
	ring    []r2.Vec
}

func newZone(row *schemas.RowYield, from, to int, target float64) zone {
	z := zone{row: row, from: from, to: to, class: thinUnknown}
	if row.Trees[from] == schemas.NotFlown {
		return z
	}
	for _, fruit := range row.Trees[from:to] {
		if fruit > 0 {
			z.bearing, z.perTree = z.bearing+1, z.perTree+float64(fruit)
		}
	}
	z.perTree /= float64(max(z.bearing, 1))
	z.class = thinning(scale{thinningBounds()}.shade(1 - target/max(z.perTree, target)))
	return z
}

// remove is the fruit to take from each bearing tree.
func (z zone) remove(target float64) float64 {
	if z.class <= thinNone {
		return 0
	}
	return z.perTree - target
}

// metres gives the stretch of the row on which some of its trees stand.
func metres(row *schemas.RowYield, from, to int) (fromM, toM float64) {
	return min(float64(from)*row.TreeM, row.LengthM), min(float64(to)*row.TreeM, row.LengthM)
}

// zonesOf yields a block's thinning zones, drawn on a plane. Without a target, or trees, it has none.
func zonesOf(block schemas.BlockYield, plane orchard.Plane) iter.Seq[zone] {
	return func(yield func(zone) bool) {
		target := block.Harvest.TargetPerTree
		if target == 0 || block.NonBearing {
			return
		}
		cost := zoneCost * treeVariance(block.Rows)
		for r := range block.Rows {
			row := &block.Rows[r]
			course, widthM := courseOf(*row, plane), spacingM(block, r, plane)
			for _, z := range rowZones(row, target, cost) {
				fromM, toM := metres(row, z.from, z.to)
				if toM <= fromM {
					continue
				}
				if z.ring = strip(course, fromM, toM, widthM); !yield(z) {
					return
				}
			}
		}
	}
}

// rowZones cuts each flown run where its crop load changes, and joins neighbours of one class.
func rowZones(row *schemas.RowYield, target, cost float64) (zones []zone) {
	for from, to := 0, 0; from < len(row.Trees); from = to {
		unflown := row.Trees[from] == schemas.NotFlown
		for to < len(row.Trees) && (row.Trees[to] == schemas.NotFlown) == unflown {
			to++
		}
		ends := []int{to - from}
		if !unflown {
			ends = partition(row.Trees[from:to], max(int(math.Ceil(minZoneM/row.TreeM)), minZoneTrees), max(int(cutM/row.TreeM), 1), cost)
		}
		start := from
		for _, end := range ends {
			z := newZone(row, start, from+end, target)
			if last := len(zones) - 1; last >= 0 && zones[last].class == z.class {
				z, zones = newZone(row, zones[last].from, z.to, target), zones[:last]
			}
			zones, start = append(zones, z), from+end
		}
	}
	return zones
}

// partition gives the ends of the runs that fit some trees best, by optimal partitioning: the least sum of squares within
// runs, plus a cost for each. It works on square roots, since heavier trees vary more, and leaves out bare trees.
func partition(trees []int32, least, step int, cost float64) (ends []int) {
	n := len(trees)
	sums, bearing := make([]float64, n+1), make([]float64, n+1)
	for i, fruit := range trees {
		sums[i+1], bearing[i+1] = sums[i]+math.Sqrt(float64(fruit)), bearing[i]+float64(min(fruit, 1))
	}
	best, starts := slices.Repeat([]float64{math.Inf(1)}, n+1), make([]int, n+1)
	best[0] = 0
	for to := 1; to <= n; to++ {
		for from := 0; from+least <= to && (to%step == 0 || to == n); from += step {
			sum := sums[to] - sums[from]
			if total := best[from] + cost - sum*sum/max(bearing[to]-bearing[from], 1); total < best[to] {
				best[to], starts[to] = total, from
			}
		}
	}
	for to := n; to > 0; to = starts[to] {
		ends = append(ends, to)
	}
	slices.Reverse(ends)
	return ends
}

// treeVariance is that of the square root of a tree's fruit about its neighbours'. It is at least that of a Poisson count.
func treeVariance(rows []schemas.RowYield) float64 {
	var squares, pairs float64
	for _, row := range rows {
		for i := 1; i < len(row.Trees); i++ {
			if a, b := float64(row.Trees[i-1]), float64(row.Trees[i]); a > 0 && b > 0 {
				squares, pairs = squares+a+b-2*math.Sqrt(a*b), pairs+1
			}
		}
	}
	return max(squares/max(2*pairs, 1), 0.25)
}

// spacingM is the width that a row has to itself, so that neighbouring rows' zones meet in the alley.
func spacingM(block schemas.BlockYield, r int, plane orchard.Plane) float64 {
	const inLineM = 1 // a row this near goes on from the other's end
	course, widthM := courseOf(block.Rows[r], plane), math.Inf(1)
	middle, _ := course.At(course.LengthM() / 2)
	for _, other := range block.Rows[max(r-1, 0):min(r+2, len(block.Rows))] {
		if _, rightM, _ := courseOf(other, plane).Locate(middle); math.Abs(rightM) > inLineM {
			widthM = min(widthM, math.Abs(rightM))
		}
	}
	if widthM > widestZoneM {
		return min(1e4*block.AreaHa/block.LengthM, widestZoneM)
	}
	return widthM
}

// strip outlines a stretch of a row, anticlockwise. It cuts across corners that are too near together to draw at its width.
func strip(course orchard.Course, fromM, toM, widthM float64) []r2.Vec {
	places := []float64{fromM}
	for _, cornerM := range course.Corners() {
		if cornerM > places[len(places)-1]+widthM && cornerM < toM-widthM {
			places = append(places, cornerM)
		}
	}
	places = append(places, toM)
	ring := make([]r2.Vec, 2*len(places))
	for i, alongM := range places {
		point, _ := course.At(alongM)
		before, _ := course.At(places[max(i-1, 0)])
		after, _ := course.At(places[min(i+1, len(places)-1)])
		half := r2.Scale(widthM/2, orchard.RightOf(r2.Unit(r2.Sub(after, before))))
		ring[i], ring[len(ring)-1-i] = r2.Add(point, half), r2.Sub(point, half)
	}
	return append(ring, ring[0])
}

func (r *Report) thinning() sheet {
	columns := []string{"block", "row", "from_tree", "to_tree", "from_m", "to_m", "class", "level", "per_tree", "target", "remove", "survey", "date"}
	return sheet{columns, func(yield func(record) bool) {
		for _, block := range r.Blocks {
			plane, target := planeOf(block), block.Harvest.TargetPerTree
			for z := range zonesOf(block, plane) {
				var perTree, remove any
				if z.class != thinUnknown {
					perTree, remove = tenths(z.perTree), tenths(z.remove(target))
				}
				fromM, toM := metres(z.row, z.from, z.to)
				values := []any{
					block.Name, z.row.Name, z.from + 1, z.to, tenths(fromM), tenths(toM), z.class.String(), int(z.class), perTree, target, remove,
					block.Survey, string(block.Date),
				}
				if !yield(record{values, "Polygon", orb.Polygon{degrees(plane, z.ring)}}) {
					return
				}
			}
		}
	}}
}
