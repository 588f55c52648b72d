package report

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/paulmach/orb"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// record is a line of a CSV file and a GeoJSON feature. Its values are strings, ints, floats, bools or nil.
type record struct {
	values []any
	// shape is a GeoJSON geometry's type, and coordinates its own.
	shape       string
	coordinates any
}

// sheet is records of one kind.
type sheet struct {
	columns []string
	records iter.Seq[record]
}

func yieldColumns(first ...string) []string {
	return append(first, "survey", "visible", "coverage", "calibrated", "factor", "fruit", "fruit_low", "fruit_high", "fruit_per_tree",
		"tonnes", "tonnes_low", "tonnes_high", "tonnes_per_ha", "bins", "mass_g", "area_ha", "length_m", "windfalls")
}

func (r *Report) yieldValues(y schemas.Yield, first ...any) []any {
	return append(first, r.Survey.Name, y.Visible, y.Coverage, y.Calibrated, y.Factor, y.Fruit, y.FruitLow, y.FruitHigh, y.FruitPerTree,
		y.Tonnes, y.TonnesLow, y.TonnesHigh, y.TonnesPerHa, y.Bins, y.MassG, y.AreaHa, y.LengthM, y.Windfalls)
}

func (r *Report) blocks() sheet {
	var records []record
	for _, block := range r.Blocks {
		records = append(records, record{r.yieldValues(block.Yield, block.Name, block.Cultivar), "MultiPolygon", block.Outline})
	}
	return sheet{yieldColumns("block", "cultivar"), slices.Values(records)}
}

func (r *Report) rows() sheet {
	var records []record
	for _, block := range r.Blocks {
		for _, row := range block.Rows {
			records = append(records, record{r.yieldValues(row.Yield, block.Name, row.Name, row.Left.Visible, row.Right.Visible), "LineString", row.Line})
		}
	}
	return sheet{yieldColumns("block", "row", "visible_left", "visible_right"), slices.Values(records)}
}

func (r *Report) stretches() sheet {
	columns := []string{"block", "row", "side", "from_m", "to_m", "flown", "visible_per_m"}
	return sheet{columns, func(yield func(record) bool) {
		for _, block := range r.Blocks {
			plane := orchard.PlaneAt(block.Rows[0].Line[0])
			for s := range stretchesOf(block, plane, sideM) {
				var line []orb.Point
				for _, point := range s.points {
					line = append(line, plane.Degrees(point))
				}
				var perMetre any
				if s.perMetre != schemas.NotFlown {
					perMetre = s.perMetre
				}
				values := []any{block.Name, s.row, string(s.side), math.Round(10*s.fromM) / 10, math.Round(10*s.toM) / 10, perMetre != nil, perMetre}
				if !yield(record{values, "LineString", line}) {
					return
				}
			}
		}
	}}
}

func (r *Report) flights() sheet {
	var records []record
	for _, f := range r.Flights {
		records = append(records, record{values: []any{
			f.ID, f.Name, f.Began.Format(time.DateTime), f.Live, f.Withdrawn, f.Count, f.Used, f.Repeated, f.Transit, f.Unplaced, shows(f), f.Why,
		}})
	}
	return sheet{[]string{"flight", "name", "began", "live", "withdrawn", "count", "used", "repeated", "transit", "unplaced", "shows", "why_unplaced"}, slices.Values(records)}
}

func (r *Report) fruit() sheet {
	columns := []string{"block", "row", "side", "along_m", "longitude", "latitude", "flight", "fruit", "seconds"}
	return sheet{columns, func(yield func(record) bool) {
		for f := range r.Fruit {
			values := []any{f.Block, f.Row, string(f.Side), f.AlongM, f.Longitude, f.Latitude, f.Flight, int(f.ID), f.Seconds}
			if !yield(record{values, "Point", [2]float64{f.Longitude, f.Latitude}}) {
				return
			}
		}
	}}
}
