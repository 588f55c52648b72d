package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Row is one row of a table. A spreadsheet's reader can make its own, to share the methods.
type Row struct {
	// Line counts from 1.
	Line int
	// Cells have no space around them.
	Cells []string

	commaSeparated bool
}

// Errorf returns an error that names the row's line.
func (r Row) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", r.Line, fmt.Errorf(format, args...))
}

// Column takes the row as a header and returns the place of the first of the names that it has, or -1.
// Letter case, spaces and punctuation are ignored.
func (r Row) Column(names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(r.Cells, func(cell string) bool { return Key(cell) == Key(name) }); i >= 0 {
			return i
		}
	}
	return -1
}

// Text returns a cell, or "" where the row has no such column.
func (r Row) Text(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Number reads a cell as a finite number, with a decimal point or comma.
func (r Row) Number(column int) (float64, error) {
	parse := parseNumber
	if r.commaSeparated {
		parse = parseAmongCommas
	}
	value, err := parse(r.Text(column))
	return value, r.cellError(column, err)
}

// Count reads a cell as a number of things: whole, not negative, and perhaps with its thousands marked.
func (r Row) Count(column int) (int, error) {
	value, err := parseCount(r.Text(column))
	return value, r.cellError(column, err)
}

// AsThousands reports whether a cell is written as 1,234 or 1.234, and gives a row in which it is 1234.
func (r Row) AsThousands(column int) (Row, bool) {
	cell := r.Text(column)
	if !oneMark.MatchString(cell) {
		return r, false
	}
	return r.With(column, cell[:len(cell)-4]+cell[len(cell)-3:]), true
}

// Numbers reads the row's first cells into values.
func (r Row) Numbers(values []float64) (err error) {
	for i := range values {
		if values[i], err = r.Number(i); err != nil {
			return err
		}
	}
	return nil
}

// Width is the number of columns up to the last that is filled.
func (r Row) Width() int {
	width := len(r.Cells)
	for width > 0 && r.Cells[width-1] == "" {
		width--
	}
	return width
}

func (r Row) cellError(column int, err error) error {
	switch {
	case err == nil:
		return nil
	case r.Text(column) == "":
		return r.Errorf("column %d is empty, but needs a number", column+1)
	}
	return r.Errorf("column %d: %.40q %w", column+1, r.Text(column), err)
}

func (r Row) numbers() (numbers, filled int) {
	for _, cell := range r.Cells {
		if cell != "" {
			filled++
		}
		if _, err := parseNumber(cell); !errors.Is(err, errNotNumber) {
			numbers++
		}
	}
	return numbers, filled
}

// mostlyNumbers holds for a row of data with a slip in it, which must be reported and not skipped as a title.
func (r Row) mostlyNumbers() bool {
	numbers, filled := r.numbers()
	return 2*numbers > filled
}

// Key lets names match whatever their letter case, spaces and punctuation.
func Key(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name)
}

// HeadingKey is Key with the signs that change what a heading means spelt out.
func HeadingKey(name string) string {
	for _, sign := range [][2]string{{"%", "percent"}, {"#", "no"}, {"/", "per"}, {"Ø", "diameter"}} {
		name = strings.ReplaceAll(name, sign[0], sign[1])
	}
	return Key(name)
}

// With gives a row of the same line and file whose only filled cell is another text, for reading a part of a cell.
func (r Row) With(column int, text string) Row {
	r.Cells = append(make([]string, column), text)
	return r
}
