package yield

import (
	"iter"
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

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

// Totals returns a survey's forecast without rows or outlines. An empty name is the current survey's.
func (l *Ledger) Totals(survey string) (*schemas.Forecast, error) {
	s, a, err := l.find(survey)
	if err != nil {
		return nil, err
	}
	f := &schemas.Forecast{Name: l.ground.Name, Survey: a.total(s), Flights: a.flights, Panels: a.panels, Harvest: l.plan.HarvestOf("", 0, time.Time{}), Notes: l.notes(a)}
	for b, block := range l.ground.Blocks {
		f.Blocks = append(f.Blocks, schemas.BlockYield{ID: block.ID, Name: block.Name, Cultivar: block.Cultivar, Yield: a.blocks[b]})
	}
	return f, nil
}

// Forecast is Totals with the rows and the map.
func (l *Ledger) Forecast(survey string) (*schemas.Forecast, error) {
	f, err := l.Totals(survey)
	if err != nil {
		return nil, err
	}
	a := l.settled[f.Survey.Name]
	if a == nil {
		_, a, _ = l.find("") // there are no flights yet
	}
	f.StretchM = max(math.Ceil(2*a.orchard.LengthM/maxStretches), minStretchM)
	for b, block := range l.ground.Blocks {
		for _, polygon := range block.Outline {
			var rings [][][2]float64
			for _, ring := range polygon {
				rings = append(rings, coordinates(ring))
			}
			f.Blocks[b].Outline = append(f.Blocks[b].Outline, rings)
		}
	}
	for r, row := range l.ground.Rows {
		f.Blocks[row.Block].Rows = append(f.Blocks[row.Block].Rows, schemas.RowYield{
			Name: row.Name, Yield: a.rows[r], Line: coordinates(row.Line),
			Left: a.sides[r][0].yield(row.LengthM(), f.StretchM), Right: a.sides[r][1].yield(row.LengthM(), f.StretchM),
		})
	}
	return f, nil
}

// Forecasts returns every survey's forecast, oldest first. Before the first flight there is one, without a name.
func (l *Ledger) Forecasts() (forecasts []*schemas.Forecast, err error) {
	names := []string{""}
	for i, s := range l.settle() {
		names = append(names[:i], s.name)
	}
	for _, name := range names {
		f, err := l.Forecast(name)
		if err != nil {
			return nil, err
		}
		forecasts = append(forecasts, f)
	}
	return forecasts, nil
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

// Fruit yields a survey's visible fruit, row by row. The ledger must not change meanwhile.
func (l *Ledger) Fruit(survey string) (iter.Seq[schemas.PlacedFruit], error) {
	_, a, err := l.find(survey)
	if err != nil {
		return nil, err
	}
	return func(yield func(schemas.PlacedFruit) bool) {
		for r, row := range a.ground.Rows {
			for i, side := range a.sides[r] {
				for _, c := range side.claims {
					for one := range c.pass.Fruit(c.fromM, c.toM) {
						point, direction := row.At(one.AlongM)
						at := a.ground.Degrees(r2.Add(point, r2.Scale(besideM*float64(2*i-1), orchard.RightOf(direction))))
						if !yield(schemas.PlacedFruit{
							Block: a.ground.Blocks[row.Block].Name, Row: row.Name, Side: c.pass.Side, AlongM: round(one.AlongM, 2),
							Longitude: at.Lon(), Latitude: at.Lat(), Flight: a.flights[c.flight].ID, ID: one.ID, Seconds: float64(one.TimeMS) / 1000,
						}) {
							return
						}
					}
				}
			}
		}
	}, nil
}
