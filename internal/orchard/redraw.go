package orchard

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/schemas"
)

const (
	// A row within unmovedM of an old one is that row, whatever their names. Farther off, the map may have been shifted, so
	// a row of the same name comes first, and then one within redrawnM.
	unmovedM, redrawnM = 0.5, 2
	// removedMark keeps what was said of a block or row that is gone from falling to another that took its name.
	removedMark = " (removed)"
)

// SetOrchard sets or replaces the blocks and rows. Records, namings and settings stay with their trees, however blocks are
// renamed and rows renumbered or reversed. The blocks' settings are entered where they differ from the file before.
func (p *Plan) SetOrchard(o *Orchard, now time.Time) error {
	for _, block := range o.Blocks {
		if err := block.Settings.check(); err != nil {
			return fmt.Errorf("block %.40q: %w", block.Name, err)
		}
	}
	before := make([]Settings, len(o.Blocks))
	if p.Orchard == nil {
		now = time.Time{} // there is no earlier forecast to keep
	} else {
		o = o.keepingRowsOf(p.Orchard)
		r := newRedrawing(NewGround(p.Orchard), NewGround(o))
		r.carryRecords(p)
		r.carryNamings(p)
		r.carryChanges(p)
		for b, was := range r.predecessors {
			if was >= 0 {
				before[b] = r.old.Blocks[was].Settings
			}
		}
	}
	for b, block := range o.Blocks {
		if c := (Change{block.Name, block.Settings.except(before[b]), before[b].except(block.Settings), now}); c.or(c.Withdrawn) != (Settings{}) {
			p.Changes = append(slices.Clip(p.Changes), c)
		}
	}
	p.Orchard = o
	return nil
}

// redrawing relates two maps of an orchard. For each old block it has the new one, and the reverse, or -1.
type redrawing struct {
	old, new                 *Ground
	successors, predecessors []int
	// shifted marks the old blocks whose rows were mostly moved. There, a row that lies where another did does so by chance.
	shifted []bool
}

func newRedrawing(old, new *Ground) redrawing {
	r := redrawing{old, new, counterparts(old, new), counterparts(new, old), make([]bool, len(old.Blocks))}
	unmoved, moved := make([]int, len(old.Blocks)), make([]int, len(old.Blocks))
	for _, row := range old.Rows {
		point, direction := row.At(row.LengthM() / 2)
		if _, distanceM := new.alongside(new.Metres(old.Degrees(point)), direction); distanceM <= unmovedM {
			unmoved[row.Block]++
		} else if distanceM <= redrawnM {
			moved[row.Block]++
		}
		r.shifted[row.Block] = 2*moved[row.Block] > unmoved[row.Block]
	}
	return r
}

// counterparts finds for each block of one map the block of another that holds most of its rows. Its namesake comes first if
// that holds a good part of them, or if no block lies where either does.
func counterparts(from, to *Ground) []int {
	const samples = 4 // along each row
	votes, bounds := make([]map[int]int, len(from.Blocks)), make([]orb.Bound, len(to.Blocks))
	for b := range votes {
		votes[b] = map[int]int{}
	}
	for b, block := range to.Blocks {
		bounds[b] = block.Outline.Bound()
	}
	for _, row := range from.Rows {
		for i := range samples {
			at, _ := row.At(row.LengthM() * (float64(i) + 0.5) / samples)
			point := from.Degrees(at)
			for b, bound := range bounds {
				if bound.Contains(point) && planar.MultiPolygonContains(to.Blocks[b].Outline, point) {
					votes[row.Block][b]++
				}
			}
		}
	}
	found := slices.Repeat([]int{-1}, len(from.Blocks))
	for b, block := range from.Blocks {
		all, most := samples*len(block.Rows), 0
		for _, other := range slices.Sorted(maps.Keys(votes[b])) {
			if n := votes[b][other]; 4*n >= all && NameKey(to.Blocks[other].Name) == NameKey(block.Name) {
				found[b] = other
				break
			} else if 4*n >= all && n > most {
				found[b], most = other, n
			}
		}
	}
	for b, block := range from.Blocks {
		if namesake, ok := to.blocks[NameKey(block.Name)]; ok && found[b] < 0 && !slices.Contains(found, namesake) {
			found[b] = namesake
		}
	}
	return found
}

// block gives the new name of a block.
func (r redrawing) block(name string) string {
	b, known := r.old.blocks[NameKey(name)]
	if known && r.successors[b] >= 0 {
		return r.new.Blocks[r.successors[b]].Name
	} else if _, taken := r.new.blocks[NameKey(name)]; known && taken {
		return name + removedMark
	}
	return name
}

// stretch is a part of a row, or with both ends at 0 all of it.
type stretch struct {
	block, row string
	fromM, toM float64
}

// carry finds a stretch on the new map, and says whether its row now runs the other way.
func (r redrawing) carry(s stretch) (_ stretch, reversed bool) {
	number, err := r.old.FindRow(s.block, s.row)
	if s.block = r.block(s.block); err != nil {
		return s, false
	}
	was := r.old.Rows[number]
	at := func(alongM float64) r2.Vec {
		point, _ := was.At(alongM)
		return r.new.Metres(r.old.Degrees(point))
	}
	middleM := (s.fromM + s.toM) / 2
	if s.toM == 0 {
		middleM = was.LengthM() / 2
	}
	_, direction := was.At(middleM)
	number, distanceM := r.new.alongside(at(middleM), direction)
	if namesake, err := r.new.FindRow(s.block, s.row); err == nil && (distanceM > unmovedM || r.shifted[was.Block]) {
		if !r.shifted[was.Block] && r.isOlder(namesake) {
			s.row += removedMark
			return s, false
		}
		number = namesake
	} else if distanceM > redrawnM {
		return s, false
	}
	row := r.new.Rows[number]
	_, _, theirs := row.Locate(at(middleM))
	s.block, s.row, reversed = r.new.Blocks[row.Block].Name, row.Name, r2.Dot(direction, theirs) < 0
	if s.toM == 0 {
		return s, reversed
	}
	fromM, _, _ := row.Locate(at(s.fromM))
	toM, _, _ := row.Locate(at(s.toM))
	// A row of the same length was moved with its trees. Otherwise its ends were moved along them.
	if math.Abs(row.LengthM()-was.LengthM()) > unmovedM && row.holds(min(fromM, toM), max(fromM, toM)) {
		s.fromM, s.toM = min(fromM, toM), max(fromM, toM)
	} else if reversed {
		s.fromM, s.toM = row.LengthM()-s.toM, row.LengthM()-s.fromM
	} else {
		return s, false
	}
	s.fromM, s.toM = math.Round(100*max(s.fromM, 0))/100, math.Round(100*s.toM)/100
	return s, reversed
}

// isOlder reports whether a new row is an old one that has not moved, under another name.
func (r redrawing) isOlder(number int) bool {
	point, direction := r.new.Rows[number].At(r.new.Rows[number].LengthM() / 2)
	old, distanceM := r.old.alongside(r.old.Metres(r.new.Degrees(point)), direction)
	return distanceM <= unmovedM && rowKey(r.old.Rows[old].Name) != rowKey(r.new.Rows[number].Name)
}

// alongside gives the nearest row that runs with or against a direction. Without one, the distance is infinite.
func (g *Ground) alongside(point, direction r2.Vec) (nearest int, nearestM float64) {
	nearestM = math.Inf(1)
	for row, distanceM := range g.Near(point) {
		if _, _, theirs := g.Rows[row].Locate(point); distanceM < nearestM && math.Abs(r2.Dot(direction, theirs)) > 0.9 {
			nearest, nearestM = row, distanceM
		}
	}
	return nearest, nearestM
}

func (r redrawing) carryRecords(p *Plan) {
	for _, kind := range Kinds() {
		p.replace(kind, p.Measurements(kind))
		for _, m := range p.Measurements(kind) {
			if panel, ok := m.(*Panel); ok {
				r.carryPanel(panel)
			} else if head := m.Head(); head.Block != "" {
				head.Block = r.block(head.Block)
			}
		}
	}
}

func (r redrawing) carryPanel(p *Panel) {
	s, reversed := r.carry(stretch{p.Block, p.Row, p.FromM, p.ToM})
	moved := reversed || s.row != p.Row && s.fromM != p.FromM
	p.Block, p.Row, p.FromM, p.ToM = s.block, s.row, s.fromM, s.toM
	// Tree numbers hold while they count from the same end, and follow a corrected spacing.
	if row, err := r.new.FindRow(p.Block, p.Row); err == nil && p.FromTree > 0 && (moved || p.measureTrees(r.new.Rows[row]) != nil) {
		p.FromTree, p.ToTree = 0, 0
	}
}

func (r redrawing) carryNamings(p *Plan) {
	p.Flights = maps.Clone(p.Flights)
	for id, flight := range p.Flights {
		flight.Rows = slices.Clone(flight.Rows)
		for i := range flight.Rows {
			n := &flight.Rows[i]
			s, reversed := r.carry(stretch{n.Block, n.Row, n.FromM, n.ToM})
			if n.Block, n.Row, n.FromM, n.ToM = s.block, s.row, s.fromM, s.toM; reversed {
				n.Side = map[schemas.Side]schemas.Side{schemas.SideLeft: schemas.SideRight, schemas.SideRight: schemas.SideLeft}[n.Side]
			}
		}
		p.Flights[id] = flight
	}
}

// carryChanges gives each part of a block that was split the block's settings. Those of a block that is gone wait for it.
func (r redrawing) carryChanges(p *Plan) {
	var carried []Change
	for _, c := range p.Changes {
		was, known := r.old.blocks[NameKey(c.Block)]
		if _, taken := r.new.blocks[NameKey(c.Block)]; !known || !taken && !slices.Contains(r.predecessors, was) {
			carried = append(carried, c)
			continue
		}
		for b, predecessor := range r.predecessors {
			if predecessor == was {
				c.Block = r.new.Blocks[b].Name
				carried = append(carried, c)
			}
		}
	}
	p.Changes = carried
}
