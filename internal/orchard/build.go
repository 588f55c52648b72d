package orchard

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/maruel/natural"
	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/files/gis"
	"bushel/internal/files/table"
	"bushel/schemas"
)

const (
	minRowM = 1.0
	// outsideSteps are the parts in which a row is held against its block.
	outsideSteps = 10
	// Outlines are drawn by hand: a row may lie this far outside along its length, and reach this far out anywhere.
	besideM, overshootM = 0.5, 5.0
	// sameRowM is the distance within which two lines are one row drawn twice, which would double its estimate.
	sameRowM = 0.3
	// maxEdgeTests takes a few seconds.
	maxEdgeTests = 1_000_000_000
)

// builder turns a drawing into an orchard. Its slices have one entry for each block.
type builder struct {
	Orchard
	plane    Plane
	outlines []orb.MultiPolygon // in metres
	features []feature
	stands   []map[string]stand // by the row's name
	byName   map[string]int
	trees    [][]tree
	// edgeTests counts the work of holding rows and trees against outlines.
	edgeTests int
	rows      int
	rowsM     float64
}

func build(drawn *gis.Drawing) (*Orchard, error) {
	b := builder{Orchard: Orchard{Name: cmp.Or(drawn.Name, "Orchard"), Warnings: drawn.Warnings}, byName: map[string]int{}}
	var features []feature
	var trees []tree
	shapeless := 0
	for _, shape := range drawn.Features {
		if len(shape.Areas)+len(shape.Lines) > 0 {
			features = append(features, featureOf(shape))
		} else if trees = append(trees, treesOf(shape)...); len(shape.Points) == 0 {
			shapeless++
		}
	}
	if shapeless > 0 {
		b.Notes = append(b.Notes, fmt.Sprintf("Features without a shape, which are not used: %d.", shapeless))
	}
	if len(features) == 0 {
		features = blocksAround(trees)
	}
	if err := b.addBlocks(features); err != nil {
		return nil, err
	}
	for _, f := range features {
		if len(f.areas) == 0 {
			if err := b.addDrawnRow(f); err != nil {
				return nil, err
			}
		}
	}
	if err := b.shareOut(trees); err != nil {
		return nil, err
	}
	for i := range b.Blocks {
		if err := b.finishBlock(i); err != nil {
			return nil, fmt.Errorf("block %.40q: %w", b.Blocks[i].Name, err)
		}
	}
	if err := NewGround(&b.Orchard).checkRowsApart(); err != nil {
		return nil, err
	}
	passedOver, notes := unused(features)
	b.Unused, b.Notes = passedOver, append(b.Notes, notes...)
	return &b.Orchard, nil
}

func (b *builder) addBlocks(features []feature) error {
	ids := map[string]bool{}
	for _, f := range features {
		if len(f.areas) == 0 {
			continue
		}
		name := cmp.Or(f.text("block", "block_name", "name", "block_id", "id"), fmt.Sprint("Block ", len(b.Blocks)+1))
		if _, taken := b.byName[NameKey(name)]; taken {
			return fmt.Errorf("two blocks are named %.40q; give each its own name", name)
		}
		for _, polygon := range f.areas {
			if len(polygon) == 0 || slices.ContainsFunc(polygon, func(ring orb.Ring) bool { return len(ring) < 3 }) {
				return fmt.Errorf("block %.40q: an outline needs at least three points", name)
			}
			for i, ring := range polygon {
				if !ring.Closed() {
					polygon[i] = append(ring, ring[0])
				}
			}
		}
		stem := "block"
		if table.Key(name) != "" {
			stem = schemas.IDFrom(name)
		}
		id := stem
		for n := len(b.Blocks) + 1; ids[id]; n++ {
			id = fmt.Sprint(stem, "-", n)
		}
		ids[id], b.byName[NameKey(name)] = true, len(b.Blocks)
		b.Blocks = append(b.Blocks, Block{ID: id, Name: name, Cultivar: f.text("cultivar", "variety"), Outline: f.areas})
		b.features, b.stands = append(b.features, f), append(b.stands, map[string]stand{})
	}
	if len(b.Blocks) == 0 {
		return errors.New("no block was found: draw each block as a polygon, or each tree of its rows as a point")
	}
	b.plane = b.Orchard.plane()
	for _, block := range b.Blocks {
		outline := b.plane.outline(block.Outline)
		if bound := outline.Bound(); max(-bound.Min[0], -bound.Min[1], bound.Max[0], bound.Max[1]) > maxSpanM/2 {
			return fmt.Errorf("the blocks spread over more than the limit of %d km; if the coordinates are in metres, "+
				"they are projected: export them in WGS 84 (EPSG:4326)", maxSpanM/1000)
		}
		b.outlines = append(b.outlines, outline)
	}
	return nil
}

func (b *builder) addDrawnRow(f feature) error {
	name := withoutRow(f.text("row", "row_number", "row_no", "row_id", "name"))
	var courses []Course
	for _, line := range f.lines {
		if courses = append(courses, b.plane.Course(line)); courses[len(courses)-1].LengthM() < minRowM {
			return fmt.Errorf("row %.40q is shorter than %g m", name, minRowM)
		}
	}
	named := f.text("block", "block_name", "block_id")
	block, known := b.byName[NameKey(named)]
	if named == "" {
		var err error
		block = slices.IndexFunc(b.outlines, func(outline orb.MultiPolygon) bool {
			err = b.spend(2, outline)
			return err != nil || outsideM(outline, courses[0]) == 0
		})
		if err != nil {
			return err
		} else if block < 0 {
			return fmt.Errorf("row %.40q lies outside every block; redraw it, or widen its block", name)
		}
	} else if !known {
		return fmt.Errorf("row %.40q belongs to block %.40q, but no polygon has that name", name, named)
	}
	name = cmp.Or(name, strconv.Itoa(len(b.Blocks[block].Rows)+1))
	for _, course := range courses {
		if err := b.spend(outsideSteps, b.outlines[block]); err != nil {
			return err
		} else if distanceM := outsideM(b.outlines[block], course); distanceM > 0 {
			return fmt.Errorf("row %.40q lies up to %.1f m outside its block %.40q; redraw it, or widen the block", name, distanceM, b.Blocks[block].Name)
		}
	}
	own, err := f.stand()
	if err != nil {
		return fmt.Errorf("row %.40q: %w", name, err)
	}
	return b.addRow(block, name, f.lines, own)
}

// addRow adds a row's parts. Where a track or a pond cuts row 7, they are 7a and 7b.
func (b *builder) addRow(block int, name string, parts []orb.LineString, own stand) error {
	var wholeM float64
	for _, line := range parts {
		wholeM += b.plane.Course(line).LengthM()
	}
	for i, line := range parts {
		row, lengthM := Row{Name: name, Line: line}, b.plane.Course(line).LengthM()
		if len(parts) > 1 {
			row.Name += strings.Repeat("z", min(i/26, 9)) + string(rune('a'+i%26))
		}
		b.Blocks[block].Rows = append(b.Blocks[block].Rows, row)
		b.stands[block][row.Name] = own.part(lengthM / wholeM)
		if b.rows, b.rowsM = b.rows+1, b.rowsM+lengthM; b.rows > MaxRows || b.rowsM > maxRowsM {
			return fmt.Errorf("more than the limit of %d rows, or of %d km of row", MaxRows, maxRowsM/1000)
		}
	}
	return nil
}

func (b *builder) finishBlock(block int) error {
	if planar.Area(b.outlines[block]) < 1 {
		return errors.New("its outline encloses no area")
	}
	if len(b.Blocks[block].Rows) == 0 {
		if err := b.deriveRows(block); err != nil {
			return err
		}
	}
	return cmp.Or(b.finishRows(block), b.features[block].describe(&b.Blocks[block]))
}

func (b *builder) finishRows(block int) error {
	rows, names := b.Blocks[block].Rows, map[string]bool{}
	for _, row := range rows {
		if names[rowKey(row.Name)] {
			return fmt.Errorf("two rows are named %.40q; give each its own name or number", row.Name)
		}
		names[rowKey(row.Name)] = true
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return natural.Compare(a.Name, b.Name) })
	return b.plant(block)
}

// spend counts tests against each edge of an outline, so that no file can take minutes.
func (b *builder) spend(tests int, outline orb.MultiPolygon) error {
	for _, polygon := range outline {
		for _, ring := range polygon {
			b.edgeTests += tests * len(ring)
		}
	}
	if b.edgeTests > maxEdgeTests {
		return errors.New("the outlines have too many points for so many rows or trees; simplify them")
	}
	return nil
}

// outsideM returns how far a row strays from an outline, or 0 if it is as good as inside.
func outsideM(outline orb.MultiPolygon, row Course) float64 {
	worstM, outside, bound := 0.0, 0, outline.Bound().Pad(overshootM)
	for i := range outsideSteps + 1 {
		point, _ := row.At(row.LengthM() * float64(i) / outsideSteps)
		if planar.MultiPolygonContains(outline, flat(point)) {
			continue
		}
		distanceM := planar.DistanceFrom(outline, flat(point))
		if worstM = max(worstM, distanceM); distanceM > besideM {
			outside++
		}
		if i == 0 && !bound.Contains(flat(point)) {
			break
		}
	}
	if worstM <= overshootM && outside <= outsideSteps/2 {
		return 0
	}
	return worstM
}

func (g *Ground) checkRowsApart() error {
	for number, row := range g.Rows {
		middle, direction := row.At(row.LengthM() / 2)
		for other, distanceM := range g.Near(middle) {
			if other == number || distanceM > sameRowM {
				continue
			}
			if _, _, theirs := g.Rows[other].Locate(middle); r2.Dot(direction, theirs)*r2.Dot(direction, theirs) > 0.9 {
				return fmt.Errorf("row %.40q of block %.40q lies on row %.40q of block %.40q; remove one of them",
					row.Name, g.Blocks[row.Block].Name, g.Rows[other].Name, g.Blocks[g.Rows[other].Block].Name)
			}
		}
	}
	return nil
}
