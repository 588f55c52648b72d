package place

import (
	"iter"
	"math"
	"slices"
	"sort"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// NoRow is the row of a placed pass that shows none on the map.
const NoRow = -1

// PlacedPass is a pass laid on its row. Its places are metres along that row.
type PlacedPass struct {
	*Pass
	Row  int
	Side schemas.Side
	// FromM and ToM are the stretch that the picture's centre crossed. The view reached FringeM further each way.
	FromM, ToM, FringeM float64
	// Spans are the parts of that stretch that it shows: all of it, unless stills leave gaps.
	Spans [][2]float64
	// Doubtful says that the pass lies nearly halfway between two rows.
	Doubtful bool

	option  option
	lengthM float64
	// positions are the fruit that it counts, but for those among them that are ceded to a pass above or below.
	positions, ceded []position
}

func newPlacedPass(p *Pass, o *option, g *orchard.Ground) PlacedPass {
	if o == nil {
		return PlacedPass{Pass: p, Row: NoRow}
	}
	s := PlacedPass{Pass: p, Row: o.row, Side: schemas.SideRight, option: *o, lengthM: g.Rows[o.row].LengthM(), positions: p.hanging}
	if o.sign < 0 {
		s.Side = schemas.SideLeft
	}
	s.Doubtful = math.Abs(o.residualM) > doubtfulShare*o.spacingM && !p.Named
	s.anchor()
	s.FromM, s.ToM = s.option.span(p)
	s.FringeM = p.fringeM * math.Abs(s.option.scale)
	for _, span := range p.shown {
		fromM, toM := s.option.along(span[0]), s.option.along(span[1])
		s.Spans = append(s.Spans, [2]float64{min(fromM, toM), max(fromM, toM)})
	}
	if p.shown == nil {
		s.Spans = [][2]float64{{s.FromM, s.ToM}}
	}
	return s
}

// Windfalls returns a placed pass that counts the pass's fruit on the ground.
func (s *PlacedPass) Windfalls() *PlacedPass {
	ground := *s
	ground.positions, ground.ceded = s.fallen, nil
	return &ground
}

func (s *PlacedPass) without(ceded []position) *PlacedPass {
	rest := *s
	if rest.ceded = ceded; len(s.ceded) > 0 {
		rest.ceded = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(s.ceded, ceded)), position.compare))
	}
	return &rest
}

// anchor moves the pass along its row, so that where its trees stop is where the row ends.
func (s *PlacedPass) anchor() {
	var placesM, shiftsM []float64
	for end, e := range s.ends {
		rowEndM := 0.0
		if (end == 1) == (s.option.scale > 0) {
			rowEndM = s.lengthM
		}
		if shiftM := rowEndM - s.option.along(e.alongM); e.sigmaM > 0 && math.Abs(shiftM) <= endSlackM {
			weight := gpsSigmaM * gpsSigmaM / (gpsSigmaM*gpsSigmaM + e.sigmaM*e.sigmaM)
			placesM, shiftsM = append(placesM, e.alongM), append(shiftsM, weight*shiftM)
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

// among returns those of some positions from one place up to another. A row's ends take in the fruit just beyond them.
func (s *PlacedPass) among(positions []position, fromM, toM float64) []position {
	if fromM <= 0 {
		fromM = -endSlackM
	}
	if toM >= s.lengthM {
		toM = s.lengthM + endSlackM
	}
	index := func(alongM float64) int {
		placeM := float32((alongM - s.option.offsetM) / s.option.scale)
		return sort.Search(len(positions), func(i int) bool { return positions[i].alongM >= placeM })
	}
	from, to := index(fromM), index(toM)
	return positions[min(from, to):max(from, to)]
}

// Count is the fruit from one place up to another.
func (s *PlacedPass) Count(fromM, toM float64) int {
	return len(s.among(s.positions, fromM, toM)) - len(s.among(s.ceded, fromM, toM))
}

// Astray is the fruit that the pass saw where the map has no row.
func (s *PlacedPass) Astray() int {
	if s.Row == NoRow {
		return s.Seen
	}
	return len(s.positions) - s.Count(0, s.lengthM) - len(s.behind) + len(s.among(s.behind, 0, s.lengthM))
}

// Fruit is one fruit on a placed pass.
type Fruit struct {
	ID     uint32
	TimeMS int32
	AlongM float64
	// DiameterMM is 0 unless the fruit was well seen, at a known scale.
	DiameterMM float64
}

// Fruit yields the fruit that Count counts.
func (s *PlacedPass) Fruit(fromM, toM float64) iter.Seq[Fruit] {
	return func(yield func(Fruit) bool) {
		ceded := s.among(s.ceded, fromM, toM)
		for _, at := range s.among(s.positions, fromM, toM) {
			if len(ceded) > 0 && ceded[0].index == at.index {
				ceded = ceded[1:]
				continue
			}
			one := s.run.hanging.visit(at.index)
			if !yield(Fruit{one.id, one.timeMS, min(max(s.option.along(float64(at.alongM)), 0), s.lengthM), s.diameterMM(one)}) {
				return
			}
		}
	}
}
