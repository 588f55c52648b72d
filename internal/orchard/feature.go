package orchard

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/paulmach/orb"

	"bushel/internal/files/gis"
	"bushel/internal/files/table"
	"bushel/internal/orchard/unit"
)

// cutLength is the most letters that a shapefile keeps of a property's name.
const cutLength = 10

// feature is a block if it has areas, and otherwise a row if it has lines, or else trees.
type feature struct {
	// properties are by table.HeadingKey(name).
	properties map[string]*property
	areas      orb.MultiPolygon
	lines      []orb.LineString
}

type property struct {
	name, value string
	used        bool
	// whole is the name that it was taken by, if its own is cut.
	whole string
}

func featureOf(shape gis.Feature) feature {
	f := feature{map[string]*property{}, shape.Areas, shape.Lines}
	for _, p := range shape.Properties {
		f.properties[table.HeadingKey(p.Name)] = &property{name: p.Name, value: p.Value}
	}
	return f
}

// take gives the first of the named properties whose value is of the right sort, or nil. A nil sort takes any.
// Whole names come before those that a shapefile cut.
func (f feature) take(sort func(string) bool, names ...string) *property {
	for _, name := range names {
		if p := f.properties[table.Key(name)]; p != nil && (sort == nil || sort(p.value)) {
			p.used = true
			return p
		}
	}
	for _, name := range names {
		if p := f.cutFrom(name); p != nil && (sort == nil || sort(p.value)) {
			p.used, p.whole = true, name
			return p
		}
	}
	return nil
}

// cutFrom finds what a shapefile leaves of a name, whether that was written row_spacing_m or RowSpacingM.
func (f feature) cutFrom(name string) *property {
	for _, spelling := range []string{name, strings.ReplaceAll(name, "_", "")} {
		// These could be the start of many names.
		if len(spelling) > cutLength && !strings.HasPrefix(spelling, "number_of_") && !strings.HasPrefix(spelling, "planting_d") {
			if p := f.properties[table.Key(spelling[:cutLength])]; p != nil && len(p.name) == cutLength {
				return p
			}
		}
	}
	return nil
}

func (f feature) text(names ...string) string {
	if p := f.take(nil, names...); p != nil {
		return p.value
	}
	return ""
}

func (p *property) cell(suffixes string) table.Row {
	return table.Row{Cells: []string{strings.TrimRight(p.value, suffixes)}}
}

// number reads a property that must lie from low to high. It is NaN for a nil one.
func (p *property) number(low, high float64) (float64, error) {
	if p == nil {
		return math.NaN(), nil
	}
	value, err := p.cell(" °").Number(0)
	if err != nil || value < low || value > high {
		return 0, fmt.Errorf("%s is %.40q, but must be a number from %g to %g", p.name, p.value, low, high)
	}
	return value, nil
}

// measure is number for a length or a mass, whose unit may follow its name or its value. It gives it in the usual unit.
func (f feature) measure(usual unit.Unit, low, high float64, stems ...string) (float64, error) {
	var names []string
	var units []unit.Unit
	for _, stem := range stems {
		// Where the unit was cut off, it is the usual one.
		for _, word := range slices.Concat([]string{usual.String()}, usual.Words(), []string{""}) {
			if word == "" || table.Key(word) != "" {
				names, units = append(names, stem+"_"+word), append(units, cmp.Or(unit.Named(word), usual))
			}
		}
	}
	p := f.take(nil, names...)
	if p == nil {
		return math.NaN(), nil
	}
	if cut := f.cutFrom(names[0]); cut == p && table.Key(p.name) != table.Key(names[0]) { // min_size_m is not in metres
		p.whole = names[0]
	}
	key := table.HeadingKey(cmp.Or(p.whole, p.name))
	value, err := usual.Read(p.cell(""), 0, units[slices.IndexFunc(names, func(name string) bool { return table.Key(name) == key })])
	if err != nil || value < low || value > high {
		return 0, fmt.Errorf("%s is %.40q, but must be a number from %g to %g %v", p.name, p.value, low, high, usual)
	}
	return value, nil
}

// unused names the properties of blocks and rows that were passed over, and says how cut names were read.
func unused(features []feature) (passedOver, notes []string) {
	names, cut := map[string]bool{}, map[string]bool{}
	for _, f := range features {
		for _, p := range f.properties {
			if !p.used {
				names[p.name] = true
			} else if p.whole != "" {
				cut[p.name+" as "+p.whole] = true
			}
		}
	}
	if len(cut) > 0 {
		notes = []string{"Names that a shapefile cut are read thus: " + strings.Join(slices.Sorted(maps.Keys(cut)), ", ") + "."}
	}
	return slices.Sorted(maps.Keys(names)), notes
}

func orDefault(value, fallback float64) float64 {
	if math.IsNaN(value) {
		return fallback
	}
	return value
}
