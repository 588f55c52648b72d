package orchard

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/paulmach/orb"

	"bushel/internal/files/table"
	"bushel/internal/orchard/unit"
)

// drawing is a file's shapes, whatever its format.
type drawing struct {
	name     string
	features []feature
}

// feature is a block if it has areas, and otherwise a row if it has lines.
type feature struct {
	// properties are by table.HeadingKey(name).
	properties map[string]*property
	areas      orb.MultiPolygon
	lines      []orb.LineString
}

type property struct {
	name, value string
	used        bool
}

func (f *feature) set(name, value string) {
	if value = strings.TrimSpace(value); value != "" {
		if f.properties == nil {
			f.properties = map[string]*property{}
		}
		f.properties[table.HeadingKey(name)] = &property{name: strings.TrimSpace(name), value: value}
	}
}

// take gives the first of the named properties whose value is of the right sort, or nil. A nil sort takes any.
func (f feature) take(sort func(string) bool, names ...string) *property {
	for _, name := range names {
		if p := f.properties[table.Key(name)]; p != nil && (sort == nil || sort(p.value)) {
			p.used = true
			return p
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
	for _, stem := range stems {
		for _, word := range append(usual.Words(), "") {
			if f.properties[table.Key(stem)+word] == nil {
				continue
			}
			p := f.take(nil, stem+word)
			value, err := usual.Read(p.cell(""), 0, cmp.Or(unit.Named(word), usual))
			if err != nil || value < low || value > high {
				return 0, fmt.Errorf("%s is %.40q, but must be a number from %g to %g %v", p.name, p.value, low, high, usual)
			}
			return value, nil
		}
	}
	return math.NaN(), nil
}

// unused names the properties of blocks and rows that were passed over.
func (d drawing) unused() []string {
	names := map[string]bool{}
	for _, f := range d.features {
		for _, p := range f.properties {
			if !p.used && len(f.areas)+len(f.lines) > 0 {
				names[p.name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (f feature) points() (all orb.MultiPoint) {
	for _, polygon := range f.areas {
		for _, ring := range polygon {
			all = append(all, ring...)
		}
	}
	for _, line := range f.lines {
		all = append(all, line...)
	}
	return all
}

func orDefault(value, fallback float64) float64 {
	if math.IsNaN(value) {
		return fallback
	}
	return value
}
