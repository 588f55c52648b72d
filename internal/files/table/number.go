package table

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	errNotNumber = errors.New("is not a number")
	errNotCount  = errors.New("is not a whole number of 0 or more")
	errAmbiguous = errors.New("could mark thousands or decimals; write it without a thousands separator")

	// oneMark matches 1,234 and 1.234, which are a thousand times apart from one country to the next.
	oneMark = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	// grouped matches a number with marked thousands, and captures its whole part, last mark and decimals.
	grouped = regexp.MustCompile(`^([-+]?[1-9]\d{0,2}(?:([.,'’ \x{a0}\x{202f}])\d{3})+)([.,]\d+)?$`)
)

// parseAmongCommas is parseNumber for a file that commas separate, where a lone comma may as well mark thousands.
func parseAmongCommas(cell string) (float64, error) {
	if strings.Contains(cell, ",") && oneMark.MatchString(plainMinus(cell)) {
		return 0, errAmbiguous
	}
	return parseNumber(cell)
}

func plainMinus(cell string) string { return strings.Replace(cell, "−", "-", 1) }

// parseNumber takes a lone point or comma as decimal.
func parseNumber(cell string) (float64, error) {
	if value, ok := parsePlain(cell); ok {
		return value, nil
	}
	cell = plainMinus(cell)
	if value, ok := parsePlain(strings.Replace(cell, ",", ".", 1)); ok && !strings.HasSuffix(cell, ",") {
		return value, nil
	}
	if parts := grouped.FindStringSubmatch(cell); parts != nil && !strings.HasPrefix(parts[3], parts[2]) {
		if value, ok := parsePlain(strings.ReplaceAll(parts[1], parts[2], "") + strings.Replace(parts[3], ",", ".", 1)); ok {
			return value, nil
		}
	}
	return 0, errNotNumber
}

// parsePlain is ParseFloat without Go's own spellings: 1_000, 0x1p3, NaN and Inf.
func parsePlain(cell string) (float64, bool) {
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil && math.Abs(value) <= math.MaxFloat64 && !strings.ContainsAny(cell, "_xX")
}

// parseCount knows that a count is whole, so 1.234 is in thousands; 1.000 stays ambiguous.
func parseCount(cell string) (int, error) {
	if oneMark.MatchString(cell) {
		if strings.HasSuffix(cell, "000") {
			return 0, errAmbiguous
		}
		cell = cell[:len(cell)-4] + cell[len(cell)-3:]
	}
	value, err := parseNumber(cell)
	if err != nil || value < 0 || value > math.MaxInt32 || value != math.Trunc(value) {
		return 0, errNotCount
	}
	return int(value), nil
}
