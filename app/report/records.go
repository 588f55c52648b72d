package report

import (
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"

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

// sheet is records of one kind. Programs may read its columns by place, so new ones go last.
type sheet struct {
	columns []string
	records iter.Seq[record]
}

// known leaves a cell empty for a figure that is 0 where there is none.
func known(value float64) any {
	if value == 0 {
		return nil
	}
	return value
}

func tenths(value float64) float64 { return math.Round(10*value) / 10 }

func degrees(plane orchard.Plane, points []r2.Vec) (line []orb.Point) {
	for _, point := range points {
		line = append(line, plane.Degrees(point))
	}
	return line
}

func yieldColumns(first ...string) []string {
	return append(first, "survey", "visible", "coverage", "calibrated", "factor", "fruit", "fruit_low", "fruit_high", "fruit_per_tree",
		"tonnes", "tonnes_low", "tonnes_high", "tonnes_per_ha", "bins", "mass_g", "area_ha", "length_m", "windfalls",
		"date", "borrowed", "missing_ha", "mass_from", "diameter_mm", "picking_date", "target_per_tree")
}

func yieldValues(y schemas.Yield, survey string, date schemas.Day, first ...any) []any {
	return append(first, survey, y.Visible, y.Coverage, y.Calibrated, y.Factor, y.Fruit, y.FruitLow, y.FruitHigh, y.FruitPerTree,
		y.Tonnes, y.TonnesLow, y.TonnesHigh, y.TonnesPerHa, y.Bins, y.MassG, y.AreaHa, y.LengthM, y.Windfalls,
		string(date), y.Borrowed, y.MissingHa, string(y.MassFrom), known(y.DiameterMM), string(y.PickingDate), known(y.TargetPerTree))
}

// cropColumns and cropValues add what rows lack.
func cropColumns(first ...string) []string {
	return append(yieldColumns(first...), "picking_diameter_mm", "undersize_share", "undersize_tonnes", "picked_bins", "picked_tonnes")
}

func cropValues(y schemas.Yield, survey string, first ...any) []any {
	packout := make([]any, 3)
	if p := y.Packout; p != nil {
		packout = []any{p.DiameterMM, p.Undersize.Share, p.Undersize.Tonnes}
	}
	return append(append(yieldValues(y, survey, y.Date, first...), packout...), known(y.PickedBins), known(y.PickedTonnes))
}

func (r *Report) blocks() sheet {
	var records []record
	for _, b := range r.Blocks {
		values := append(cropValues(b.Yield, b.Survey, b.Name, b.Cultivar), b.Harvest.MinSizeMM, b.Harvest.BinKG, b.Harvest.Drop, b.NonBearing, strings.Join(b.BorrowedFrom, ", "))
		records = append(records, record{values, "MultiPolygon", wound(b.Outline)})
	}
	return sheet{append(cropColumns("block", "cultivar"), "min_size_mm", "bin_kg", "drop", "non_bearing", "borrowed_from"), slices.Values(records)}
}

func (r *Report) cultivars() sheet {
	var records []record
	for _, c := range r.Cultivars {
		records = append(records, record{values: cropValues(c.Yield, r.Survey.Name, c.Cultivar, strings.Join(c.Blocks, ", "))})
	}
	return sheet{cropColumns("cultivar", "blocks"), slices.Values(records)}
}

func (r *Report) rows() sheet {
	var records []record
	for _, block := range r.Blocks {
		for _, row := range block.Rows {
			values := yieldValues(row.Yield, block.Survey, block.Date, block.Name, row.Name, row.Left.Visible, row.Right.Visible)
			records = append(records, record{values, "LineString", row.Line})
		}
	}
	return sheet{yieldColumns("block", "row", "visible_left", "visible_right"), slices.Values(records)}
}

func (r *Report) stretches() sheet {
	columns := []string{"block", "row", "side", "from_m", "to_m", "flown", "visible_per_m", "survey", "date"}
	return sheet{columns, func(yield func(record) bool) {
		for _, block := range r.Blocks {
			plane := planeOf(block)
			for s := range stretchesOf(block, plane, sideM) {
				var perMetre any
				if s.perMetre != schemas.NotFlown {
					perMetre = s.perMetre
				}
				values := []any{block.Name, s.row, string(s.side), tenths(s.fromM), tenths(s.toM), perMetre != nil, perMetre, block.Survey, string(block.Date)}
				if !yield(record{values, "LineString", degrees(plane, s.points)}) {
					return
				}
			}
		}
	}}
}

func (r *Report) trees() sheet {
	columns := []string{"block", "row", "tree", "along_m", "longitude", "latitude", "flown", "fruit", "target", "excess", "survey", "date"}
	return sheet{columns, func(yield func(record) bool) {
		for _, block := range r.Blocks {
			plane, target := planeOf(block), block.Harvest.TargetPerTree
			for _, row := range block.Rows {
				course := courseOf(row, plane)
				for i, count := range row.Trees {
					var fruit, excess any
					if count != schemas.NotFlown {
						if fruit = int(count); target > 0 {
							excess = tenths(float64(count) - target)
						}
					}
					fromM, toM := metres(&row, i, i+1)
					point, _ := course.At((fromM + toM) / 2)
					at := plane.Degrees(point)
					if !yield(record{values: []any{
						block.Name, row.Name, i + 1, tenths((fromM + toM) / 2), at.Lon(), at.Lat(), fruit != nil, fruit, known(target), excess, block.Survey, string(block.Date),
					}}) {
						return
					}
				}
			}
		}
	}}
}

func (r *Report) sizes() sheet {
	var records []record
	for _, b := range r.Blocks {
		for _, class := range b.Sizes {
			records = append(records, record{values: []any{b.Name, b.Cultivar, class.FromMM, known(class.ToMM), class.Share, b.Survey, string(b.Date)}})
		}
	}
	return sheet{[]string{"block", "cultivar", "from_mm", "to_mm", "share", "survey", "date"}, slices.Values(records)}
}

func (r *Report) packout() sheet {
	var records []record
	for _, b := range r.Blocks {
		if b.Packout == nil {
			continue
		}
		add := func(grading string, grades ...schemas.Grade) {
			for _, g := range grades {
				records = append(records, record{values: []any{
					b.Name, b.Cultivar, grading, g.Name, g.FromMM, known(g.ToMM), g.Share, g.Tonnes, string(b.PickingDate), b.Survey, string(b.Date),
				}})
			}
		}
		add("metric", b.Packout.Grades...)
		add("count", b.Packout.Counts...)
	}
	return sheet{[]string{"block", "cultivar", "grading", "grade", "from_mm", "to_mm", "share", "tonnes", "picking_date", "survey", "date"}, slices.Values(records)}
}

func (r *Report) weeks() sheet {
	var records []record
	for _, w := range r.Weeks {
		records = append(records, record{values: []any{string(w.From), strings.Join(w.Blocks, ", "), w.Bins, w.Tonnes, r.Survey.Name, string(r.Survey.Date)}})
	}
	return sheet{[]string{"week", "blocks", "bins", "tonnes", "survey", "date"}, slices.Values(records)}
}

func (r *Report) handCounts() sheet {
	var records []record
	for _, p := range r.Panels {
		records = append(records, record{values: []any{p.ID, p.Block, p.Row, p.FromM, p.ToM, p.Fruit, p.Visible, p.Unused, p.Survey, string(p.Date)}})
	}
	return sheet{[]string{"id", "block", "row", "from_m", "to_m", "fruit", "visible", "unused", "survey", "date"}, slices.Values(records)}
}

func (r *Report) samples() sheet {
	var records []record
	for _, s := range r.Samples {
		records = append(records, record{values: []any{s.ID, s.Block, s.Fruit, known(s.MassG), known(s.DiameterMM), s.Unused, s.Survey, string(s.Date)}})
	}
	return sheet{[]string{"id", "block", "fruit", "mass_g", "diameter_mm", "unused", "survey", "date"}, slices.Values(records)}
}

func (r *Report) flights() sheet {
	var records []record
	for _, f := range r.Flights {
		records = append(records, record{values: []any{
			f.ID, f.Name, f.Began.Format(time.DateTime), f.Live, f.Withdrawn, f.Count, f.Used, f.Repeated, f.Transit, f.Unplaced, shows(f), f.Why,
			f.UsedAgain, r.Survey.Name, string(schemas.DayOf(f.Began)),
		}})
	}
	return sheet{[]string{
		"flight", "name", "began", "live", "withdrawn", "count", "used", "repeated", "transit", "unplaced", "shows", "why_unplaced", "used_again", "survey", "date",
	}, slices.Values(records)}
}

func (r *Report) fruit() sheet {
	columns := []string{"block", "row", "side", "along_m", "longitude", "latitude", "flight", "fruit", "seconds", "diameter_mm", "survey", "date"}
	return sheet{columns, func(yield func(record) bool) {
		dated := map[string][2]any{}
		for _, block := range r.Blocks {
			dated[block.Name] = [2]any{block.Survey, string(block.Date)}
		}
		for f := range r.Fruit {
			of := dated[f.Block]
			values := []any{f.Block, f.Row, string(f.Side), f.AlongM, f.Longitude, f.Latitude, f.Flight, int(f.ID), f.Seconds, known(f.DiameterMM), of[0], of[1]}
			if !yield(record{values, "Point", [2]float64{f.Longitude, f.Latitude}}) {
				return
			}
		}
	}}
}
