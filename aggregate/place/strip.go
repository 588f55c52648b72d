package place

import (
	"iter"
	"math"
	"sort"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// NoRow is the row of a strip that shows none on the map.
const NoRow = -1

// Strip is a pass laid on its row. Its places are metres along that row.
type Strip struct {
	*Pass
	Row  int
	Side schemas.Side
	// FromM and ToM are the stretch that the picture's centre crossed. The view reached FringeM further each way.
	FromM, ToM, FringeM float64
	// Doubtful says that the pass lies nearly halfway between two rows.
	Doubtful bool

	option  option
	lengthM float64
}

func newStrip(p *Pass, o *option, g *orchard.Ground) Strip {
	if o == nil {
		return Strip{Pass: p, Row: NoRow}
	}
	s := Strip{Pass: p, Row: o.row, Side: schemas.SideRight, option: *o, lengthM: g.Rows[o.row].LengthM()}
	if o.sign < 0 {
		s.Side = schemas.SideLeft
	}
	s.Doubtful = math.Abs(o.residualM) > doubtfulShare*o.spacingM && !p.Named
	s.anchor()
	s.FromM, s.ToM = s.option.span(p)
	s.FringeM = fringeWidths * p.widthM * math.Abs(s.option.scale)
	return s
}

// anchor moves the pass along its row, so that where its trees stop is where the row ends.
func (s *Strip) anchor() {
	var placesM, shiftsM []float64
	for end, e := range s.edges {
		rowEndM := 0.0
		if (end == 1) == (s.option.scale > 0) {
			rowEndM = s.lengthM
		}
		if shiftM := rowEndM - s.option.along(e.alongM); e.spreadM > 0 && math.Abs(shiftM) <= endSlackM {
			trust := gpsSpreadM * gpsSpreadM / (gpsSpreadM*gpsSpreadM + e.spreadM*e.spreadM)
			placesM, shiftsM = append(placesM, e.alongM), append(shiftsM, trust*shiftM)
		}
	}
	switch {
	case len(shiftsM) == 2 && math.Abs(shiftsM[1]-shiftsM[0]) < (placesM[1]-placesM[0])/3:
		stretch := (shiftsM[1] - shiftsM[0]) / (placesM[1] - placesM[0])
		s.option.scale, s.option.offsetM = s.option.scale+stretch, s.option.offsetM+shiftsM[0]-stretch*placesM[0]
	case len(shiftsM) == 1:
		s.option.offsetM += shiftsM[0]
	}
}

// between returns the spots from one place up to another. A row's ends take in the fruit just beyond them.
func (s *Strip) between(fromM, toM float64) []spot {
	if fromM <= 0 {
		fromM = -endSlackM
	}
	if toM >= s.lengthM {
		toM = s.lengthM + endSlackM
	}
	index := func(alongM float64) int {
		placeM := float32((alongM - s.option.offsetM) / s.option.scale)
		return sort.Search(len(s.spots), func(i int) bool { return s.spots[i].alongM >= placeM })
	}
	from, to := index(fromM), index(toM)
	return s.spots[min(from, to):max(from, to)]
}

// Count is the fruit from one place up to another.
func (s *Strip) Count(fromM, toM float64) int { return len(s.between(fromM, toM)) }

// Astray is the fruit that the pass saw where the map has no row.
func (s *Strip) Astray() int {
	if s.Row == NoRow {
		return s.Seen
	}
	return len(s.spots) - s.Count(0, s.lengthM)
}

// Fruit is one fruit on a strip.
type Fruit struct {
	ID     uint32
	TimeMS int32
	AlongM float64
}

// Fruit yields the fruit that Count counts.
func (s *Strip) Fruit(fromM, toM float64) iter.Seq[Fruit] {
	return func(yield func(Fruit) bool) {
		for _, at := range s.between(fromM, toM) {
			one := s.flight.visit(at.index)
			if !yield(Fruit{one.id, one.timeMS, min(max(s.option.along(float64(at.alongM)), 0), s.lengthM)}) {
				return
			}
		}
	}
}
