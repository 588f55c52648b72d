package orchard

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"github.com/paulmach/orb/simplify"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/stat"
)

const (
	// A tree joins a row within inLineM of it. Wider allows for worse GPS, and joins rows that stand close.
	inLineM = 1.2
	// Points are in rows if they scatter by at most scatterM about them, and inRowsShare of them are in one.
	scatterM, inRowsShare = 0.45, 0.8
	// Points nearer than sameTreeM are one tree, and no planting is wider than widestM.
	sameTreeM, widestM = 0.1, 10
	// A row is cut in parts where breakM, and breakTrees places, are empty.
	breakM, breakTrees = 15, 6
	// A row is drawn through the means of so many trees, and straight where it strays by less than straightM.
	smoothTrees, straightM = 10, 0.3
)

// treeRows is the rows that trees stand in, from the left.
type treeRows struct {
	rows              []treeRow
	bearing, spacingM float64
	strays            int
	regular           bool
	// points are all the trees, for an outline.
	points []r2.Vec
}

type treeRow struct {
	name  string
	parts []orb.LineString // in metres
	stand stand
}

// findRows joins trees into rows. The bearing and the trees' spacing are NaN unless they are known.
func findRows(trees []tree, bearing, spacingM float64) treeRows {
	seen := map[[2]int]bool{}
	trees = slices.DeleteFunc(slices.Clone(trees), func(t tree) bool {
		cell := [2]int{int(math.Round(t.at.X / sameTreeM)), int(math.Round(t.at.Y / sameTreeM))}
		twice := seen[cell]
		seen[cell] = true
		return twice
	})
	found := treeRows{bearing: bearing, strays: len(trees)}
	if math.IsNaN(bearing) {
		// Neighbours give the bearing roughly, and the rows that follow from that give it well.
		rough := neighboursBearing(trees)
		lines, _ := linesOf(trees, rough)
		var spans []r2.Vec
		for _, line := range lines {
			spans = append(spans, r2.Sub(line[len(line)-1].at, line[0].at))
		}
		found.bearing, _ = meanNear(spans, rough, 45)
	}
	lines, scatter := linesOf(trees, found.bearing)
	forward := Bearing(found.bearing)
	var stepsM, apartM []float64
	for i, line := range lines {
		stepsM, found.strays = append(stepsM, steps(line, forward)...), found.strays-len(line)
		for _, t := range line {
			found.points = append(found.points, t.at)
		}
		if i > 0 {
			apartM = append(apartM, acrossM(line, forward)-acrossM(lines[i-1], forward))
		}
	}
	if len(lines) == 0 {
		for _, t := range trees {
			found.points = append(found.points, t.at)
		}
		return found
	}
	usualM := orDefault(spacingM, usualStep(stepsM))
	for _, line := range lines {
		if row := rowThrough(line, forward, usualM); len(row.parts) > 0 {
			found.rows = append(found.rows, row)
		}
	}
	found.spacingM = usualStep(apartM)
	found.regular = len(found.rows) > 0 && scatter <= scatterM && float64(found.strays) <= (1-inRowsShare)*float64(len(trees)) &&
		max(usualM, found.spacingM) <= widestM && usualM >= minSpacingM
	return found
}

// neighboursBearing gives the direction in which trees stand nearest, which is along their rows.
func neighboursBearing(trees []tree) float64 {
	const samples, nearly = 200, 1.1
	var towards []r2.Vec
	for i := 0; i < len(trees); i += 1 + len(trees)/samples {
		var near []r2.Vec
		least := math.Inf(1)
		for j, other := range trees {
			if step := r2.Sub(other.at, trees[i].at); j != i && other.row == trees[i].row && r2.Norm2(step) < nearly*least {
				near, least = append(near, step), min(least, r2.Norm2(step))
			}
		}
		for _, step := range near {
			if r2.Norm2(step) < nearly*least {
				towards = append(towards, r2.Unit(step))
			}
		}
	}
	bearing, _ := commonest(towards, 30)
	return bearing
}

// linesOf sweeps along a bearing, and adds each tree to the row that it names, or else to the one that it continues. It returns
// the rows of three trees or more, and how far trees lie beside them.
func linesOf(trees []tree, bearing float64) (lines [][]tree, scatter float64) {
	const pull = 0.3 // towards each new tree, so that a row may bend
	type open struct {
		trees  []tree
		rightM float64
	}
	forward := Bearing(bearing)
	slices.SortStableFunc(trees, func(a, b tree) int { return cmp.Compare(r2.Dot(a.at, forward), r2.Dot(b.at, forward)) })
	numbered := 0
	for _, t := range trees {
		numbered += min(len(t.row), 1)
	}
	byName := float64(numbered) >= inRowsShare*float64(len(trees))
	var rows []*open
	named := map[string]*open{}
	for _, t := range trees {
		rightM := r2.Dot(t.at, RightOf(forward))
		if byName {
			if key := rowKey(t.row); named[key] != nil {
				named[key].trees = append(named[key].trees, t)
			} else if key != "" {
				named[key] = &open{trees: []tree{t}}
				rows = append(rows, named[key])
			}
			continue
		}
		t.row = ""
		next := sort.Search(len(rows), func(i int) bool { return rows[i].rightM >= rightM })
		i := next
		if i == len(rows) || i > 0 && rightM-rows[i-1].rightM < rows[i].rightM-rightM {
			i--
		}
		if i < 0 || math.Abs(rows[i].rightM-rightM) > inLineM {
			rows, i = slices.Insert(rows, next, &open{rightM: rightM}), next
		}
		offM := rightM - rows[i].rightM
		rows[i].trees, scatter = append(rows[i].trees, t), scatter+offM*offM
		rows[i].rightM += offM * max(pull, 1/float64(len(rows[i].trees)))
	}
	middles := map[*open]float64{}
	for _, row := range rows {
		middles[row] = acrossM(row.trees, forward)
	}
	slices.SortStableFunc(rows, func(a, b *open) int { return cmp.Compare(middles[a], middles[b]) })
	for _, row := range rows {
		if len(row.trees) >= 3 {
			lines = append(lines, row.trees)
		}
	}
	return lines, math.Sqrt(scatter / float64(max(len(trees)-len(rows), 1)))
}

func acrossM(line []tree, forward r2.Vec) (meanM float64) {
	for _, t := range line {
		meanM += r2.Dot(t.at, RightOf(forward)) / float64(len(line))
	}
	return meanM
}

func steps(line []tree, forward r2.Vec) (stepsM []float64) {
	for i, t := range line[1:] {
		stepsM = append(stepsM, r2.Dot(r2.Sub(t.at, line[i].at), forward))
	}
	return stepsM
}

// usualStep gives the mean of the steps that skip no place, or 0.
func usualStep(stepsM []float64) float64 {
	if len(stepsM) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(stepsM))
	return stat.Mean(sorted[:sort.SearchFloat64s(sorted, 1.6*sorted[(len(sorted)-1)/2]+1e-9)], nil)
}

// rowThrough draws a row from half a spacing before its first tree to as far beyond its last, so that each has its own stretch.
func rowThrough(line []tree, forward r2.Vec, usualM float64) treeRow {
	stepsM := steps(line, forward)
	if ownM := usualStep(stepsM); len(line) >= 2*smoothTrees && math.Abs(ownM/usualM-1) > 0.15 {
		usualM = ownM
	}
	row, first := treeRow{name: line[0].row}, 0
	var places, lengthM, pollinisers float64
	for i := range line {
		if i < len(stepsM) && stepsM[i] < max(breakM, breakTrees*usualM) {
			continue
		}
		part := line[first : i+1]
		spanM := r2.Dot(r2.Sub(line[i].at, line[first].at), forward)
		if first = i + 1; len(part) < 2 || spanM < minRowM || usualM < minSpacingM {
			continue
		}
		n := max(math.Round(spanM/usualM)+1, float64(len(part)))
		drawn := lineThrough(part, forward, spanM/(n-1)/2)
		row.parts, places, lengthM = append(row.parts, drawn), places+n, lengthM+planar.Length(drawn)
		for _, t := range part {
			if !t.missing {
				if row.stand.trees++; t.polliniser {
					pollinisers++
				}
			}
		}
	}
	row.stand.spacingM, row.stand.gaps = lengthM/places, portion{given: true, share: 1 - row.stand.trees/places}
	if pollinisers > 0 {
		row.stand.pollinisers = portion{given: true, share: pollinisers / row.stand.trees}
	}
	if last := line[len(line)-1].number; last > 0 && line[0].number > last {
		slices.Reverse(row.parts)
		for _, part := range row.parts {
			part.Reverse()
		}
	}
	return row
}

func lineThrough(trees []tree, forward r2.Vec, beyondM float64) (line orb.LineString) {
	add := func(alongM, rightM float64) {
		line = append(line, flat(r2.Add(r2.Scale(alongM, forward), r2.Scale(rightM, RightOf(forward)))))
	}
	pieces := max(len(trees)/smoothTrees, 1)
	for piece := range pieces {
		var alongM, rightM []float64
		for _, t := range trees[piece*len(trees)/pieces : (piece+1)*len(trees)/pieces] {
			alongM, rightM = append(alongM, r2.Dot(t.at, forward)), append(rightM, r2.Dot(t.at, RightOf(forward)))
		}
		offsetM, slope := stat.LinearRegression(alongM, rightM, nil, false)
		if !(math.Abs(slope) < 1) {
			offsetM, slope = stat.Mean(rightM, nil), 0
		}
		if startM := alongM[0] - beyondM; piece == 0 {
			add(startM, offsetM+slope*startM)
		}
		add(stat.Mean(alongM, nil), stat.Mean(rightM, nil))
		if endM := alongM[len(alongM)-1] + beyondM; piece == pieces-1 {
			add(endM, offsetM+slope*endM)
		}
	}
	return simplify.DouglasPeucker(straightM).LineString(line)
}

func (r treeRows) lengthM() (sumM float64) {
	for _, row := range r.rows {
		for _, part := range row.parts {
			sumM += planar.Length(part)
		}
	}
	return sumM
}

// outline runs around the rows' ends, and half a spacing beyond the outer rows.
func (r treeRows) outline(plane Plane) orb.Polygon {
	half := r2.Scale(cmp.Or(r.spacingM, loneRowM)/2, RightOf(Bearing(r.bearing)))
	beside := func(p orb.Point, side float64) orb.Point { return orb.Point{p[0] + side*half.X, p[1] + side*half.Y} }
	if !r.regular {
		var all orb.MultiPoint
		for _, p := range r.points {
			all = append(all, flat(p))
		}
		return orb.Polygon{orb.Ring(plane.degrees(orb.LineString(all.Bound().Pad(loneRowM / 2).ToRing())))}
	}
	var starts, ends, left, right orb.LineString
	for i, row := range r.rows {
		line := slices.Concat(row.parts...)
		if forward := Bearing(r.bearing); (line[len(line)-1][0]-line[0][0])*forward.X+(line[len(line)-1][1]-line[0][1])*forward.Y < 0 {
			line.Reverse()
		}
		starts, ends = append(starts, beside(line[0], -0.9), beside(line[0], 0.9)), append(ends, beside(line[len(line)-1], -0.9), beside(line[len(line)-1], 0.9))
		for _, p := range line {
			if i == 0 {
				left = append(left, beside(p, -1))
			}
			if i == len(r.rows)-1 {
				right = append(right, beside(p, 1))
			}
		}
	}
	ends.Reverse()
	left.Reverse()
	ring := simplify.DouglasPeucker(sameTreeM).LineString(slices.Concat(left[len(left)-1:], starts, right, ends, left))
	return orb.Polygon{orb.Ring(plane.degrees(ring))}
}
