package orchard

import (
	"fmt"
	"math"
	"strings"

	"github.com/paulmach/orb"

	"bushel/internal/files/table"
)

// drawing is a file's shapes, whatever its format.
type drawing struct {
	name     string
	features []feature
}

// feature is a block if it has areas, and otherwise a row if it has lines.
type feature struct {
	// properties are by table.Key(name).
	properties map[string]string
	areas      orb.MultiPolygon
	lines      []orb.LineString
}

func (f *feature) set(name, value string) {
	if value = strings.TrimSpace(value); value != "" {
		if f.properties == nil {
			f.properties = map[string]string{}
		}
		f.properties[table.Key(name)] = value
	}
}

func (f feature) text(names ...string) string {
	for _, name := range names {
		if value := f.properties[table.Key(name)]; value != "" {
			return value
		}
	}
	return ""
}

// number reads the first of the named properties, which must lie from low to high. It is NaN if there is none.
func (f feature) number(low, high float64, names ...string) (float64, error) {
	text := f.text(names...)
	if text == "" {
		return math.NaN(), nil
	}
	value, err := table.Row{Cells: []string{strings.TrimRight(text, " m°")}}.Number(0)
	if err != nil || value < low || value > high {
		return 0, fmt.Errorf("%s is %.40q, but must be a number from %g to %g", names[0], text, low, high)
	}
	return value, nil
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
