package yield

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"bushel/aggregate/place"
	"bushel/aggregate/sampling"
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
		rows, first := l.rowsOf(i)
		for r, figures := range l.rowFigures(b, i) {
			drawn := drawRow(b.latest(), r, first+r, rows[r], f.StretchM)
			row := schemas.RowYield{Name: rows[r].Name, Yield: figures.yield(), Line: coordinates(rows[r].Line), Left: drawn.left, Right: drawn.right}
			if figures.trees > 0 {
				row.Trees, row.TreeM = drawn.onTrees(figures.fruit.Factor()*b.rowScale(r)), rows[r].TreeSpacingM
			}
			y.Rows = append(y.Rows, row)
		}
		y.Variation = sampling.VariationOf(y.Rows)
	}
	l.followDesign(o, &f)
	f.Next = sampling.Next(l.ground, &f)
	return &f
}

func coordinates[P ~[2]float64](points []P) (all [][2]float64) {
	for _, point := range points {
		all = append(all, point)
	}
	return all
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
