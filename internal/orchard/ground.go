package orchard

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/gonum/spatial/r2"
)

// ReachM is the distance within which a Ground finds rows.
const ReachM = 12.0

// cellM is the side of the index's squares. A row is filed at least once every cellM/4 of its length.
const cellM = ReachM * 8 / 7

// Ground is an orchard in metres, indexed by place and by name. It never changes, so goroutines may share it.
type Ground struct {
	*Orchard
	Plane
	// Rows are all the blocks' rows in order. A row's place here is its number.
	Rows []GroundRow
	// AreasHa has one entry for each block.
	AreasHa []float64

	cells  map[[2]int32][]piece
	blocks map[string]int
	rows   map[rowName]int
}

// GroundRow is a row in metres, and the place of its block in the orchard.
type GroundRow struct {
	Row
	Course
	Block int
}

// Standing is the share of a row's length that has trees. A row of gaps alone may still show a stray fruit.
func (r GroundRow) Standing() float64 { return max(1-r.Gaps, 0.01) }

type piece struct{ row, segment int32 }

type rowName struct {
	block int
	name  string
}

// NewGround measures an orchard.
func NewGround(o *Orchard) *Ground {
	g := &Ground{Orchard: o, Plane: o.plane(), cells: map[[2]int32][]piece{}, blocks: map[string]int{}, rows: map[rowName]int{}}
	for b, block := range o.Blocks {
		g.AreasHa = append(g.AreasHa, planar.Area(g.outline(block.Outline))/1e4)
		g.blocks[NameKey(block.Name)] = b
		for _, row := range block.Rows {
			g.rows[rowName{b, rowKey(row.Name)}] = len(g.Rows)
			g.Rows = append(g.Rows, GroundRow{row, g.Course(row.Line), b})
			g.file(len(g.Rows) - 1)
		}
	}
	return g
}

func (o *Orchard) plane() Plane {
	if len(o.Blocks) == 0 {
		return PlaneAt(orb.Point{})
	}
	bound := o.Blocks[0].Outline.Bound()
	for _, block := range o.Blocks {
		bound = bound.Union(block.Outline.Bound())
	}
	return PlaneAt(bound.Center())
}

func (g *Ground) file(row int) {
	line := g.Rows[row].Course
	for segment := range len(line.points) - 1 {
		p, lengthM := piece{int32(row), int32(segment)}, line.alongM[segment+1]-line.alongM[segment]
		for along := 0.0; along < lengthM+cellM/4; along += cellM / 4 {
			cell := cellOf(r2.Add(line.points[segment], r2.Scale(min(along, lengthM), line.direction(segment))))
			if filed := g.cells[cell]; len(filed) == 0 || filed[len(filed)-1] != p {
				g.cells[cell] = append(filed, p)
			}
		}
	}
}

func cellOf(v r2.Vec) [2]int32 {
	return [2]int32{int32(math.Floor(v.X / cellM)), int32(math.Floor(v.Y / cellM))}
}

// Near yields the rows within ReachM of a point, with their distances. It may yield a row more than once.
func (g *Ground) Near(point r2.Vec) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		centre := cellOf(point)
		for i := range int32(9) {
			for _, p := range g.cells[[2]int32{centre[0] + i%3 - 1, centre[1] + i/3 - 1}] {
				squared := g.Rows[p.row].squaredDistance(int(p.segment), point)
				if squared <= ReachM*ReachM && !yield(int(p.row), math.Sqrt(squared)) {
					return
				}
			}
		}
	}
}

// Nearest returns the row nearest to a point, or -1 if none is within ReachM.
func (g *Ground) Nearest(point r2.Vec) int {
	nearest, best := -1, math.Inf(1)
	for row, distanceM := range g.Near(point) {
		if distanceM < best {
			nearest, best = row, distanceM
		}
	}
	return nearest
}

// FindBlock returns the place of a block with a name or an ID. An orchard's only block need not be named.
func (g *Ground) FindBlock(name string) (int, error) {
	if b, ok := g.blocks[NameKey(name)]; ok {
		return b, nil
	}
	if b := slices.IndexFunc(g.Blocks, func(block Block) bool { return block.ID == name }); b >= 0 {
		return b, nil
	}
	if name == "" && len(g.Blocks) == 1 {
		return 0, nil
	}
	if strings.ContainsRune(name, utf8.RuneError) {
		return 0, fmt.Errorf("the block name %.40q is not in UTF-8; save the file as CSV UTF-8, or as XLSX", name)
	}
	var names []string
	for _, block := range g.Blocks[:min(len(g.Blocks), 10)] {
		names = append(names, block.Name)
	}
	return 0, fmt.Errorf("the orchard has no block %.40q; its blocks include %.40q", name, names)
}

// FindRow returns the number of a block's row.
func (g *Ground) FindRow(block, row string) (int, error) {
	b, err := g.FindBlock(block)
	if err != nil {
		return 0, err
	}
	number, ok := g.rows[rowName{b, rowKey(row)}]
	if rows := g.Blocks[b].Rows; len(rows) == 0 {
		return 0, fmt.Errorf("block %q has no rows yet: %s", g.Blocks[b].Name, HowToGetRows)
	} else if !ok {
		return 0, fmt.Errorf("block %q has no row %.40q; its rows run from %q to %q", g.Blocks[b].Name, row, rows[0].Name, rows[len(rows)-1].Name)
	}
	return number, nil
}

// NameKey is the same for every spelling of a name. It keeps punctuation, since blocks 1.1 and 11 are not the same.
func NameKey(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(name)), " "))
}

// rowKey makes one name of "Row 03", "3" and "3.0".
func rowKey(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(NameKey(withoutRow(name)), ".0"), ",0")
	return cmp.Or(strings.TrimLeft(name, "0"), name)
}

func withoutRow(name string) string {
	if len(name) > 3 && strings.EqualFold(name[:3], "row") {
		if rest := strings.TrimLeft(name[3:], " _-#"); rest != "" && '0' <= rest[0] && rest[0] <= '9' {
			return rest
		}
	}
	return name
}
