package orchard

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/files/gis"
	"bushel/internal/files/table"
)

const (
	// Fewer points than minTrees are markers.
	minTrees = 5
	// A tree may stand treeOutsideM beyond its block's outline.
	treeOutsideM = 1.5
	// Trees without an outline are one block unless plantingsApartM of empty ground parts them.
	plantingsApartM = 10
	// loneRowM is the width of a block that has one row.
	loneRowM = 4
)

// tree is a point, with what its properties say.
type tree struct {
	place                         orb.Point
	at                            r2.Vec // in metres
	block, row, cultivar, planted string
	number                        float64 // 0 if not given
	missing, polliniser           bool
}

func treesOf(shape gis.Feature) (trees []tree) {
	f := featureOf(shape)
	t := tree{
		block: f.text("block", "block_name", "block_id"), row: withoutRow(f.text("row", "row_number", "row_no", "row_id")),
		cultivar: f.text("cultivar", "variety"), planted: f.text("planted", "year_planted", "planting_year"),
		missing:    slices.Contains([]string{"missing", "gap", "dead", "removed"}, table.Key(f.text("status"))),
		polliniser: f.take(func(value string) bool { return isYes(value) || value == "1" }, "polliniser", "pollinizer") != nil,
	}
	t.number, _ = strconv.ParseFloat(f.text("tree", "tree_number", "tree_no"), 64) // a label is no number
	for _, t.place = range shape.Points {
		trees = append(trees, t)
	}
	return trees
}

// shareOut gives each block the trees that name it or stand in it, if no row is drawn there.
func (b *builder) shareOut(trees []tree) error {
	b.trees = make([][]tree, len(b.Blocks))
	if !slices.ContainsFunc(b.Blocks, func(block Block) bool { return len(block.Rows) == 0 }) {
		return nil
	}
	var bounds []orb.Bound
	for _, outline := range b.outlines {
		bounds = append(bounds, outline.Bound().Pad(treeOutsideM))
	}
	outside := 0
	for _, t := range trees {
		t.at = b.plane.Metres(t.place)
		named, known := b.byName[NameKey(t.block)]
		block, nearestM := -1, treeOutsideM
		for i := 0; i < len(bounds) && nearestM > 0; i++ {
			if b.edgeTests++; known && i != named || !bounds[i].Contains(flat(t.at)) {
				continue
			} else if b.spend(2, b.outlines[i]) != nil {
				break
			}
			if planar.MultiPolygonContains(b.outlines[i], flat(t.at)) {
				block, nearestM = i, 0
			} else if distanceM := planar.DistanceFrom(b.outlines[i], flat(t.at)); distanceM < nearestM {
				block, nearestM = i, distanceM
			}
		}
		if err := b.spend(0, nil); err != nil {
			return err
		} else if block < 0 {
			outside++
		} else {
			b.trees[block] = append(b.trees[block], t)
		}
	}
	if outside >= minTrees {
		b.Notes = append(b.Notes, fmt.Sprintf("%d points lie outside their blocks, and are not used.", outside))
	}
	return nil
}

// blocksAround draws a block around the trees of each name, or around each planting of those without one.
func blocksAround(trees []tree) (blocks []feature) {
	named, order := map[string][]tree{}, []string{}
	for _, t := range trees {
		key := NameKey(t.block)
		if named[key] = append(named[key], t); len(named[key]) == 1 {
			order = append(order, key)
		}
	}
	for _, key := range order {
		plane := PlaneAt(named[key][0].place)
		var outline orb.MultiPolygon
		for _, planting := range plantings(named[key], plane) {
			rows := findRows(planting, math.NaN(), math.NaN())
			if outline = append(outline, rows.outline(plane)); key == "" {
				blocks, outline = append(blocks, blockOf(planting, outline)), nil
			}
		}
		if len(outline) > 0 {
			blocks = append(blocks, blockOf(named[key], outline))
		}
	}
	return blocks
}

// blockOf gives a block what most of its trees say.
func blockOf(trees []tree, outline orb.MultiPolygon) feature {
	shape := gis.Feature{Areas: outline}
	for name, of := range map[string]func(tree) string{
		"name": func(t tree) string { return t.block }, "cultivar": func(t tree) string { return t.cultivar }, "planted": func(t tree) string { return t.planted },
	} {
		votes := map[string]int{}
		for _, t := range trees {
			votes[of(t)]++
		}
		if value := slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b string) int { return cmp.Compare(votes[a], votes[b]) }); value != "" {
			shape.Properties = append(shape.Properties, gis.Property{Name: name, Value: value})
		}
	}
	return featureOf(shape)
}

// plantings groups trees that stand together, and leaves out strays.
func plantings(trees []tree, plane Plane) (groups [][]tree) {
	cells, order := map[[2]int][]tree{}, [][2]int{}
	for _, t := range trees {
		t.at = plane.Metres(t.place)
		cell := [2]int{int(math.Floor(t.at.X / plantingsApartM)), int(math.Floor(t.at.Y / plantingsApartM))}
		cells[cell], order = append(cells[cell], t), append(order, cell)
	}
	for _, first := range order {
		var group []tree
		for queue := [][2]int{first}; len(queue) > 0; queue = queue[1:] {
			if cell := queue[0]; len(cells[cell]) > 0 {
				group, cells[cell] = append(group, cells[cell]...), nil
				for i := range 9 {
					queue = append(queue, [2]int{cell[0] + i%3 - 1, cell[1] + i/3 - 1})
				}
			}
		}
		if len(group) >= minTrees {
			groups = append(groups, group)
		}
	}
	return groups
}

// rowsThroughTrees gives a block rows, if its points stand in rows that fill much of it. Those that mark sampled trees do not.
func (b *builder) rowsThroughTrees(block int, given layout) (found bool, err error) {
	const leastFilled = 0.3
	trees := b.trees[block]
	own, err := b.features[block].stand()
	if len(trees) < minTrees || err != nil {
		return false, err
	}
	rows := findRows(trees, given.bearing, cmp.Or(own.spacingM, math.NaN()))
	if !rows.regular || rows.lengthM()*cmp.Or(rows.spacingM, orDefault(given.spacingM, loneRowM)) < leastFilled*planar.Area(b.outlines[block]) {
		b.Notes = append(b.Notes, fmt.Sprintf("The %d points in the block %q do not fill it with rows, and are not used.", len(trees), b.Blocks[block].Name))
		return false, nil
	}
	for i, row := range rows.rows {
		var parts []orb.LineString
		for _, part := range row.parts {
			parts = append(parts, b.plane.degrees(part))
		}
		if err := b.addRow(block, cmp.Or(row.name, strconv.Itoa(i+1)), parts, row.stand); err != nil {
			return false, err
		}
	}
	if rows.strays >= minTrees {
		b.Notes = append(b.Notes, fmt.Sprintf("%d points in the block %q stand in no row, and are not used.", rows.strays, b.Blocks[block].Name))
	}
	b.Blocks[block].Inferred = &Inference{From: FromTrees, Bearing: rows.bearing, SpacingM: math.Round(1e3*rows.spacingM) / 1e3}
	return true, nil
}
