package yield

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"bushel/aggregate/place"
	"bushel/internal/orchard"
	"bushel/schemas"
)

const (
	// maxStretches bounds the map, which a tablet must draw. minStretchM is about the least that placement resolves.
	maxStretches, minStretchM = 60_000, 2.0
	// minGapM is the shortest gap worth flying.
	minGapM = 1.0
	// besideM is how far from its row's line a fruit is drawn, so that the two sides can be told apart.
	besideM = 0.3
)

// Totals returns a survey's forecast without rows or outlines, which the caller must not change. An empty name is the
// current survey's.
func (l *Ledger) Totals(survey string) (*schemas.Forecast, error) {
	o, err := l.find(survey)
	if err != nil {
		return nil, err
	}
	return o.totals, nil
}

// Forecast is Totals with the rows and the map.
func (l *Ledger) Forecast(survey string) (*schemas.Forecast, error) {
	o, err := l.find(survey)
	if err != nil {
		return nil, err
	}
	return l.forecast(o), nil
}

// Forecasts returns every survey's forecast, oldest first. Before the first flight there is one, without a name.
func (l *Ledger) Forecasts() (forecasts []*schemas.Forecast) {
	for _, o := range l.settle() {
		forecasts = append(forecasts, l.forecast(o))
	}
	return forecasts
}

func (l *Ledger) forecast(o *outlook) *schemas.Forecast {
	f, lengthM := *o.totals, 0.0
	for _, block := range f.Blocks {
		lengthM += block.LengthM
	}
	f.Blocks, f.StretchM = slices.Clone(f.Blocks), max(math.Ceil(2*lengthM/maxStretches), minStretchM)
	for i, block := range l.ground.Blocks {
		b, y := &o.blocks[i], &f.Blocks[i]
		for _, polygon := range block.Outline {
			var rings [][][2]float64
			for _, ring := range polygon {
				rings = append(rings, coordinates(ring))
			}
			y.Outline = append(y.Outline, rings)
		}
		rows, _ := l.rowsOf(i)
		for r, figures := range l.rowFigures(b, i) {
			var sides [2]side
			if m := b.latest(); m != nil {
				sides = m.rows[r]
			}
			row := schemas.RowYield{
				Name: rows[r].Name, Yield: figures.yield(), Line: coordinates(rows[r].Line), TreeM: rows[r].TreeSpacingM,
				Left: sides[0].yield(rows[r].LengthM(), f.StretchM), Right: sides[1].yield(rows[r].LengthM(), f.StretchM),
			}
			if figures.trees > 0 {
				row.Trees = onTrees(sides, rows[r], figures.fruit.Factor())
			}
			y.Rows = append(y.Rows, row)
		}
	}
	return &f
}

// onTrees gives the fruit on each of a row's trees. If only one side of a tree was flown, the other is taken to be like it.
func onTrees(sides [2]side, row orchard.GroundRow, factor float64) []int32 {
	trees := make([]int32, max(int(math.Round(row.LengthM()/row.TreeSpacingM)), 1))
	for i := range trees {
		fromM, toM := float64(i)*row.TreeSpacingM, float64(i+1)*row.TreeSpacingM
		if i == len(trees)-1 {
			toM = row.LengthM()
		}
		left, leftM := sides[0].between(fromM, toM)
		right, rightM := sides[1].between(fromM, toM)
		if trees[i] = schemas.NotFlown; 2*max(leftM, rightM) >= toM-fromM {
			trees[i] = int32(math.Round(factor * float64(left+right) * 2 * (toM - fromM) / (leftM + rightM)))
		}
	}
	return trees
}

func coordinates[P ~[2]float64](points []P) (all [][2]float64) {
	for _, point := range points {
		all = append(all, point)
	}
	return all
}

func (s side) yield(lengthM, stretchM float64) schemas.SideYield {
	n := int(math.Ceil(round(lengthM/stretchM, 2)))
	y := schemas.SideYield{PerMetre: make([]float64, max(n, 1)), Gaps: s.flown.gaps(lengthM, minGapM)}
	for i := range y.PerMetre {
		fromM, toM := stretch(i, len(y.PerMetre), lengthM)
		visible, flownM := s.between(fromM, toM)
		if y.Visible, y.PerMetre[i] = y.Visible+visible, schemas.NotFlown; 2*flownM >= toM-fromM {
			y.PerMetre[i] = round(float64(visible)/flownM, 1)
		}
	}
	return y
}

// Fruit yields the visible fruit behind a survey's forecast, row by row. The ledger must not change meanwhile.
func (l *Ledger) Fruit(survey string) (iter.Seq[schemas.PlacedFruit], error) {
	o, err := l.find(survey)
	if err != nil {
		return nil, err
	}
	return func(yield func(schemas.PlacedFruit) bool) {
		for _, b := range o.blocks {
			m := b.latest()
			for r := 0; m != nil && r < len(m.rows); r++ {
				for _, c := range slices.Concat(m.rows[r][0].claims, m.rows[r][1].claims) {
					for one := range c.pass.Fruit(c.fromM, c.toM) {
						if !yield(l.placedFruit(one, c.pass, m.survey.flights[c.flight])) {
							return
						}
					}
				}
			}
		}
	}, nil
}

func (l *Ledger) placedFruit(one place.Fruit, pass *place.PlacedPass, flight *entry) schemas.PlacedFruit {
	row := &l.ground.Rows[pass.Row]
	point, direction := row.At(one.AlongM)
	at := l.ground.Degrees(r2.Add(point, r2.Scale(besideM*float64(2*sideIndex(pass.Side)-1), orchard.RightOf(direction))))
	return schemas.PlacedFruit{
		Block: l.ground.Blocks[row.Block].Name, Row: row.Name, Side: pass.Side, AlongM: round(one.AlongM, 2), DiameterMM: round(one.DiameterMM, 1),
		Longitude: at.Lon(), Latitude: at.Lat(), Flight: flight.record.ID, ID: one.ID, Seconds: float64(one.TimeMS) / 1000,
	}
}
