package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"bushel/internal/files/table"
	"bushel/internal/orchard/unit"
)

// heading is the ways to write a column's heading, the best first. Each is matched against table.HeadingKey, and its group
// named unit catches the unit's word.
type heading []*regexp.Regexp

// headed takes patterns in which LENGTH and MASS stand for a unit.
func headed(patterns ...string) (h heading) {
	units := func(like unit.Unit) string { return `(?:(?:in)?(?P<unit>` + strings.Join(like.Words(), "|") + `))` }
	for _, pattern := range patterns {
		h = append(h, regexp.MustCompile(`^(?:`+strings.NewReplacer("LENGTH", units(unit.Metre), "MASS", units(unit.Kilogram)).Replace(pattern)+`)$`))
	}
	return h
}

// column is a place in a header, or -1, and the unit that its heading names.
type column struct {
	at   int
	unit unit.Unit
}

func (c *column) found() bool { return c.at >= 0 }

// header is a row that may be one, and the columns that have been found in it.
type header struct {
	table.Row
	keys    []string
	columns []*column
}

func newHeader(row table.Row) *header {
	h := &header{Row: row}
	for _, cell := range row.Cells {
		h.keys = append(h.keys, table.HeadingKey(cell))
	}
	return h
}

func (h *header) uses(at int) bool {
	return slices.ContainsFunc(h.columns, func(c *column) bool { return c.at == at })
}

func (h *header) unused() (headings []string) {
	for at, cell := range h.Cells {
		if !h.uses(at) {
			headings = append(headings, cell)
		}
	}
	return headings
}

// find takes the first free column with a heading.
func (h *header) find(wanted heading) *column {
	for _, pattern := range wanted {
		for at, key := range h.keys {
			parts := pattern.FindStringSubmatch(key)
			if parts == nil || key == "" || h.uses(at) {
				continue
			}
			c := &column{at: at}
			for i, name := range pattern.SubexpNames() {
				if name == "unit" {
					c.unit = cmp.Or(c.unit, unit.Named(parts[i]))
				}
			}
			h.columns = append(h.columns, c)
			return c
		}
	}
	return &column{at: -1}
}

// takeUnits reads a line of units under the header.
func (h *header) takeUnits(row table.Row) {
	for _, c := range h.columns {
		c.unit = cmp.Or(c.unit, unit.Named(table.Key(row.Text(c.at))))
	}
}

// read gives a cell in a unit. Assumed is the unit where neither the heading nor the cell has one.
func (c *column) read(row table.Row, wanted, assumed unit.Unit) (float64, error) {
	if wanted.Like(c.unit) {
		assumed = c.unit
	}
	return wanted.Read(row, c.at, assumed)
}
