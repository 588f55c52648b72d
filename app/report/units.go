package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"bushel/schemas"
)

// unit is a measure that people are shown.
type unit struct {
	// Title heads a column, and Symbol follows a number.
	Title, Symbol string
	// size is in the metric unit of the same kind.
	size float64
}

// Of writes a metric value in the unit, and With adds the symbol.
func (u unit) Of(metric float64) string { return figure(metric / u.size) }

func (u unit) With(metric float64) string { return u.Of(metric) + " " + u.Symbol }

// Exact is With for a setting or a bound, which has no use for trailing zeros.
func (u unit) Exact(metric float64) string { return u.bare(metric) + " " + u.Symbol }

func (u unit) bare(metric float64) string {
	text := u.Of(metric)
	if metric == 0 {
		return "0"
	} else if strings.Contains(text, ".") {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// Span writes a stretch in whole units.
func (u unit) Span(from, to float64) string {
	return fmt.Sprintf("%.0f–%.0f %s", from/u.size, to/u.size, u.Symbol)
}

// measures has a unit for each kind of figure. The metric ones are t, t/ha, ha, m, mm, g and kg.
type measures struct{ Crop, Density, Area, Length, Diameter, Mass, Load unit }

const bushelT = schemas.BushelKG / 1000

func measuresOf(units schemas.Units) measures {
	if units == schemas.US {
		return measures{
			unit{"Bushels", "bu", bushelT}, unit{"Bushels per acre", "bu/ac", bushelT / schemas.AcreHa}, unit{"Acres", "acres", schemas.AcreHa},
			unit{"foot", "ft", schemas.FootM}, unit{"Diameter", "in", schemas.InchMM}, unit{"Mass", "oz", schemas.OunceG}, unit{"Pounds", "lb", schemas.PoundKG},
		}
	}
	return measures{
		unit{"Tonnes", "t", 1}, unit{"Tonnes per hectare", "t/ha", 1}, unit{"Hectares", "ha", 1},
		unit{"metre", "m", 1}, unit{"Diameter", "mm", 1}, unit{"Mass", "g", 1}, unit{"Kilograms", "kg", 1},
	}
}

// ParseUnits reads a user's choice of units, which may be empty.
func ParseUnits(text string) (schemas.Units, error) {
	units := schemas.Units(strings.ToLower(text))
	if units != "" && units != schemas.Metric && units != schemas.US {
		return "", fmt.Errorf("the units are metric or us, not %.20q", text)
	}
	return units, nil
}

// In gives the report in some units, or for none in its own.
func (r *Report) In(units schemas.Units) *Report {
	if units == "" {
		return r
	}
	other, f := *r, *r.Forecast
	f.Units, f.Blocks, f.Cultivars = units, slices.Clone(f.Blocks), slices.Clone(f.Cultivars)
	other.Forecast, other.Surveys = &f, slices.Clone(r.Surveys)
	Restate(&f.Survey.Yield, units)
	for i := range f.Blocks {
		Restate(&f.Blocks[i].Yield, units)
	}
	for i := range f.Cultivars {
		Restate(&f.Cultivars[i].Yield, units)
	}
	for i := range other.Surveys {
		Restate(&other.Surveys[i].Yield, units)
	}
	return &other
}

// Restate gives a yield its US figures, or takes them away. Empty units leave it as it is.
func Restate(y *schemas.Yield, units schemas.Units) {
	switch units {
	case schemas.US:
		y.US = y.InUS()
	case schemas.Metric:
		y.US = nil
	}
}

// withUS follows a sheet's columns with a US one for each that is metric, which it knows by the unit in the name.
func withUS(s sheet) sheet {
	var sources []int
	var sizes []float64
	columns := slices.Clone(s.columns)
	for i, column := range s.columns {
		for _, u := range []struct {
			metric, us string
			size       float64
		}{
			{"_tonnes_per_ha_", "_bushels_per_acre_", bushelT / schemas.AcreHa}, {"_tonnes_", "_bushels_", bushelT}, {"_area_ha_", "_acres_", schemas.AcreHa},
			{"_ha_", "_acres_", schemas.AcreHa}, {"_per_m_", "_per_ft_", 1 / schemas.FootM}, {"_m_", "_ft_", schemas.FootM},
			{"_mm_", "_in_", schemas.InchMM}, {"_g_", "_oz_", schemas.OunceG}, {"_kg_", "_lb_", schemas.PoundKG},
		} {
			if name := "_" + column + "_"; strings.Contains(name, u.metric) {
				columns = append(columns, strings.Trim(strings.Replace(name, u.metric, u.us, 1), "_"))
				sources, sizes = append(sources, i), append(sizes, u.size)
				break
			}
		}
		if column == "tonnes" {
			columns, sources, sizes = append(columns, "pounds"), append(sources, i), append(sizes, schemas.PoundKG/1000)
		}
	}
	return sheet{columns, func(yield func(record) bool) {
		for r := range s.records {
			for i, source := range sources {
				var value any
				if metric, ok := r.values[source].(float64); ok {
					value = math.Round(1000*metric/sizes[i]) / 1000
				}
				r.values = append(r.values, value)
			}
			if !yield(r) {
				return
			}
		}
	}}
}
