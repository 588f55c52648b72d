package orchard

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/files/gis"
)

// HowToGetRows is the advice for a block that has none.
const HowToGetRows = "give it row_spacing_m and row_bearing, draw its rows, or film neighbouring rows across half of it"

// Source is what rows were inferred from.
type Source string

// The sources. Flights overrule the outline, once.
const (
	FromTrees   Source = "trees"
	FromOutline Source = "outline"
	FromFlights Source = "flights"
)

// Inference says how a block came by rows that its file does not give.
type Inference struct {
	// From is empty while it has none.
	From Source `json:"from,omitempty"`
	// Bearing is in degrees clockwise from north.
	Bearing  float64 `json:"bearing"`
	SpacingM float64 `json:"row_spacing_m,omitempty"`
	// Through is a point on a row, if flights gave the spacing.
	Through *orb.Point `json:"through,omitempty"`
	// Properties are the block's own, for the rows that flights will give it.
	Properties []gis.Property `json:"properties,omitempty"`
}

// AwaitsFlights reports whether flights may yet give the block its rows.
func (b Block) AwaitsFlights() bool {
	return b.Inferred != nil && (b.Inferred.From == "" || b.Inferred.From == FromOutline)
}

// AwaitsFlights reports whether any block does.
func (o *Orchard) AwaitsFlights() bool {
	return slices.ContainsFunc(o.Blocks, Block.AwaitsFlights)
}

// RowsNote says how the block came by its rows, or that it has none. It is empty if its file gives them.
func (b Block) RowsNote() string {
	i := b.Inferred
	if i == nil {
		return ""
	} else if i.From == "" {
		return fmt.Sprintf("The block %q has no rows, and is in no figure, until flights show their spacing beyond doubt: %s.", b.Name, HowToGetRows)
	}
	what, from := "bearing", map[Source]string{FromTrees: "its trees", FromOutline: "its long sides", FromFlights: "flights"}[i.From]
	if i.From == FromTrees || i.Through != nil {
		what = "rows"
	}
	text := fmt.Sprintf("The block %q has its %s inferred from %s: %d rows on a bearing of %.0f°", b.Name, what, from, len(b.Rows), math.Mod(math.Round(i.Bearing)+360, 360))
	if i.SpacingM > 0 {
		text += fmt.Sprintf(", %.2f m apart", i.SpacingM)
	}
	if i.From == FromTrees {
		return text + "."
	}
	return text + ", numbered from the left. Check that before you count by hand."
}

func (f feature) list() (properties []gis.Property) {
	for _, key := range slices.Sorted(maps.Keys(f.properties)) {
		properties = append(properties, gis.Property{Name: f.properties[key].name, Value: f.properties[key].value})
	}
	return properties
}

// withRows returns a block with the rows that flights show. What its file says of them holds.
func (b Block) withRows(found Inference) (Block, error) {
	f := featureOf(gis.Feature{Properties: b.Inferred.Properties, Areas: b.Outline})
	l, err := f.layout()
	if err != nil {
		return b, err
	}
	plane := PlaneAt(b.Outline.Bound().Center())
	outline := plane.outline(b.Outline)
	if l.bearing = orDefault(l.bearing, found.Bearing); !math.IsNaN(l.spacingM) {
		found.Through = nil
	} else if found.Through == nil {
		return b, fmt.Errorf("block %q has no spacing", b.Name)
	} else {
		right := RightOf(Bearing(l.bearing))
		_, leftmost, rightmost := edgesOf(outline, right, Bearing(l.bearing))
		l.spacingM, l.firstM = found.SpacingM, firstRowM(r2.Dot(plane.Metres(*found.Through), right)-leftmost, rightmost-leftmost, found.SpacingM)
	}
	found.From, found.Bearing, found.SpacingM, found.Properties = FromFlights, l.bearing, l.spacingM, b.Inferred.Properties
	b.Rows, b.Inferred = nil, &found
	one := builder{Orchard: Orchard{Blocks: []Block{b}}, plane: plane, outlines: []orb.MultiPolygon{outline}, features: []feature{f}, stands: []map[string]stand{{}}}
	if err := one.fill(0, l); err != nil {
		return b, err
	}
	return one.Blocks[0], one.finishRows(0)
}

// firstRowM gives the distance from a block's left edge to its first row, from that to any row. GPS may put a row on the very
// edge, where none stands, and so gain one. The rows are then moved by the least that leaves them as many as the width holds.
func firstRowM(anyRowM, widthM, spacingM float64) float64 {
	spareM := widthM - (max(math.Round(widthM/spacingM), 1)-1)*spacingM
	firstM := spareM/2 + math.Remainder(anyRowM-spareM/2, spacingM)
	const clearM = 0.1
	return min(max(firstM, spareM-spacingM+clearM, clearM), spareM-clearM)
}

// keepingRowsOf gives the blocks that await flights the rows that flights gave them before, so that none moves.
func (o *Orchard) keepingRowsOf(old *Orchard) *Orchard {
	kept := *o
	kept.Blocks = slices.Clone(o.Blocks)
	for _, was := range old.Blocks {
		if was.Inferred == nil || was.Inferred.From != FromFlights {
			continue
		}
		for i, block := range kept.Blocks {
			if !block.AwaitsFlights() {
				continue
			}
			if centre, _ := planar.CentroidArea(block.Outline); orb.Equal(was.Outline, block.Outline) || planar.MultiPolygonContains(was.Outline, centre) {
				if with, err := block.withRows(*was.Inferred); err == nil {
					kept.Blocks[i] = with
				}
			}
		}
	}
	return &kept
}

// longSides gives the bearing along which most of an outline runs, and whether that is clearly more than runs across it.
func longSides(outline orb.MultiPolygon) (bearing float64, clear bool) {
	const clearly = 1.15
	sides := sidesOf(outline)
	bearing, alongM := commonest(sides, 10)
	_, acrossM := meanNear(sides, bearing+90, 30)
	return bearing, alongM > clearly*acrossM
}

func sidesOf(outline orb.MultiPolygon) (sides []r2.Vec) {
	for _, polygon := range outline {
		for i, p := range polygon[0][1:] {
			sides = append(sides, r2.Vec{X: p[0] - polygon[0][i][0], Y: p[1] - polygon[0][i][1]})
		}
	}
	return sides
}

// commonest gives the bearing near which the greatest length of steps runs either way, and that length.
func commonest(steps []r2.Vec, withinDegrees float64) (bearing, lengthM float64) {
	for trial := 0.0; trial < 180; trial += withinDegrees / 2 {
		if mean, nearM := meanNear(steps, trial, withinDegrees); nearM > lengthM {
			bearing, lengthM = mean, nearM
		}
	}
	return meanNear(steps, bearing, withinDegrees)
}

// meanNear gives the mean bearing and the length of the steps that run near a bearing, either way.
func meanNear(steps []r2.Vec, bearing, withinDegrees float64) (mean, lengthM float64) {
	var sum r2.Vec
	forward, least := Bearing(bearing), math.Cos(withinDegrees*math.Pi/180)
	for _, step := range steps {
		if along := r2.Dot(step, forward); along*along > least*least*r2.Norm2(step) {
			sum = r2.Add(sum, r2.Scale(math.Copysign(1, along), step))
		}
	}
	return bearingOf(sum), r2.Norm(sum)
}

// bearingOf gives a line's bearing, below 180. One that is all but north stays so, for rows to be numbered from the west.
func bearingOf(v r2.Vec) float64 {
	const northDegrees = 5
	return math.Round(1e3*(math.Mod(math.Atan2(v.X, v.Y)*180/math.Pi+360+northDegrees, 180)-northDegrees)) / 1e3
}
