// Package unit reads lengths and masses in metric and US units, wherever people write the unit.
package unit

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"bushel/internal/files/table"
	"bushel/schemas"
)

// Unit is a unit of length or of mass. The zero one is none.
type Unit int

// The units.
const (
	Metre Unit = iota + 1
	Centimetre
	Millimetre
	Foot
	Inch
	Kilogram
	Gram
	Tonne
	Pound
	Ounce
	Bushel
)

// definitions give each unit's size in metres or kilograms, and its words. "Ton" is left out, as it has three sizes.
var definitions = [...]struct {
	size  float64
	words []string
}{
	Metre:      {1, []string{"m", "metres", "meters", "metre", "meter"}},
	Centimetre: {0.01, []string{"cm", "centimetres", "centimeters"}},
	Millimetre: {0.001, []string{"mm", "millimetres", "millimeters"}},
	Foot:       {schemas.FootM, []string{"ft", "feet", "foot", "'", "′", "’"}},
	Inch:       {schemas.InchMM / 1000, []string{"in", "inches", "inch", `"`, "″", "”"}},
	Kilogram:   {1, []string{"kg", "kgs", "kilograms", "kilogram", "kilos"}},
	Gram:       {0.001, []string{"g", "gr", "grams", "gram", "grammes"}},
	Tonne:      {1000, []string{"t", "tonnes", "tonne"}},
	Pound:      {schemas.PoundKG, []string{"lb", "lbs", "pounds", "pound"}},
	Ounce:      {schemas.OunceG / 1000, []string{"oz", "ounces", "ounce"}},
	Bushel:     {schemas.BushelKG, []string{"bu", "bushels", "bushel"}},
}

var (
	// term is a number and its unit. A cell may hold several, as in 12 ft 6 in.
	term     = regexp.MustCompile(`^(.*?\d)[\s\x{a0}]*([a-zA-Z]{2,}|[mMgGtT'′’"″”])\.?(?:[\s\x{a0}]+|$)`)
	fraction = regexp.MustCompile(`^(?:(\d+)[ -])?(\d+)/(2|4|8|16|32)$`)
)

// Named gives the unit that a word stands for, or none.
func Named(word string) Unit {
	for u, definition := range definitions {
		if slices.Contains(definition.words, strings.ToLower(word)) {
			return Unit(u)
		}
	}
	return 0
}

func (u Unit) String() string { return append(slices.Clip(definitions[u].words), "")[0] }

// Like reports whether two units measure the same thing.
func (u Unit) Like(other Unit) bool {
	return u != 0 && other != 0 && (u < Kilogram) == (other < Kilogram)
}

// Words lists the words of every unit like this one.
func (u Unit) Words() (words []string) {
	for other, definition := range definitions {
		if u.Like(Unit(other)) {
			words = append(words, definition.words...)
		}
	}
	return words
}

// From restates a value of another unit in this one, to six decimals.
func (u Unit) From(other Unit, value float64) float64 {
	if u == other {
		return value
	}
	return math.Round(1e6*value*definitions[other].size/definitions[u].size) / 1e6
}

// Read gives a cell in this unit. A bare number is in the assumed one, and an error if that is none.
func (u Unit) Read(row table.Row, column int, assumed Unit) (total float64, err error) {
	rest := row.Text(column)
	if !term.MatchString(rest) {
		value, err := number(row, column, assumed)
		if err == nil && assumed == 0 {
			err = row.Errorf("column %d: %.40q has no unit; add it to the heading, as in (%v)", column+1, rest, u)
		}
		return u.From(assumed, value), err
	}
	for rest != "" {
		parts := term.FindStringSubmatch(rest)
		if parts == nil || !u.Like(Named(parts[2])) {
			return 0, row.Errorf("column %d: %.40q is not a number with a unit such as %v", column+1, row.Text(column), u)
		}
		value, err := number(row.With(column, parts[1]), column, Named(parts[2]))
		if err != nil {
			return 0, err
		}
		total, rest = total+u.From(Named(parts[2]), value), rest[len(parts[0]):]
	}
	return total, nil
}

// number also reads the fractions that inches are written in.
func number(row table.Row, column int, u Unit) (float64, error) {
	parts := fraction.FindStringSubmatch(row.Text(column))
	if parts == nil || u != Inch {
		return row.Number(column)
	}
	var values [3]float64
	err := table.Row{Line: row.Line, Cells: []string{"0" + parts[1], parts[2], parts[3]}}.Numbers(values[:])
	return values[0] + values[1]/values[2], err
}
