package sampling

import (
	"math"

	"bushel/aggregate/estimate"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// frame is all that can be sampled.
type frame struct {
	*orchard.Ground
	strata []*stratum
	// earlier and extends are as in schemas.Design.
	earlier string
	extends bool
}

// span is a part of a row, which it knows by its number in the orchard.
type span struct {
	row        int
	fromM, toM float64
}

func (s span) overlapM(fromM, toM float64) float64 {
	return max(min(s.toM, toM)-max(s.fromM, fromM), 0)
}

// stratum is a bearing block.
type stratum struct {
	block int
	// free are the units that may be drawn, row by row. filmed and counted are what an extended survey has.
	free, filmed, counted []span
	// units and panels are the size of the sample, with what is filmed and counted. mostPanels is what the block holds.
	units, panels, mostPanels int
	// standingM is the length of its trees, and fruit the crop that is expected of it, on any scale.
	standingM, fruit float64
	// The variances are relative: of fruit, of one unit's crop and of one panel's factor.
	fruitVariance, unitVariance, panelVariance float64
}

func (s *stratum) allUnits() int { return len(s.free) + len(s.filmed) }

func unitsIn(lengthM float64) int { return max(int(math.Round(lengthM/unitM)), 1) }

func stratify(g *orchard.Ground, earlier *schemas.Forecast) *frame {
	f := &frame{Ground: g}
	for r, row := range g.Rows {
		if g.Blocks[row.Block].NonBearing {
			continue
		}
		if len(f.strata) == 0 || f.strata[len(f.strata)-1].block != row.Block {
			f.strata = append(f.strata, &stratum{block: row.Block})
		}
		s, n := f.strata[len(f.strata)-1], unitsIn(row.LengthM())
		for i := range n {
			s.free = append(s.free, span{r, row.LengthM() * (float64(i) / float64(n)), row.LengthM() * (float64(i+1) / float64(n))})
		}
		s.standingM += row.LengthM() * row.Standing()
		s.mostPanels += max(int(row.LengthM()/panelLength(row)), 1)
	}
	for _, s := range f.strata {
		s.fruit, s.fruitVariance = s.standingM, estimate.AssumedBlock
		s.unitVariance = estimate.AssumedStretch(s.standingM / float64(len(s.free)))
		s.panelVariance = estimate.AssumedPanel(panelM, shiftM)
	}
	if earlier != nil {
		f.weigh(earlier)
	}
	return f
}

// panelLength is that of a whole number of trees, where those are known.
func panelLength(row orchard.GroundRow) float64 {
	if row.TreeSpacingM == 0 {
		return panelM
	}
	return row.TreeSpacingM * max(math.Round(panelM/row.TreeSpacingM), 2)
}

// stretch names a span for people.
func (f *frame) stretch(s span) schemas.Stretch {
	row := f.Rows[s.row]
	point, _ := row.At(s.fromM)
	at := f.Degrees(point)
	named := schemas.Stretch{
		Block: f.Blocks[row.Block].Name, Row: row.Name, FromM: math.Round(100*s.fromM) / 100, ToM: math.Round(100*s.toM) / 100,
		Longitude: at.Lon(), Latitude: at.Lat(),
	}
	if row.TreeSpacingM > 0 {
		named.FromTree = int(math.Round(s.fromM/row.TreeSpacingM)) + 1
		named.ToTree = max(int(math.Round(s.toM/row.TreeSpacingM)), named.FromTree)
	}
	return named
}
