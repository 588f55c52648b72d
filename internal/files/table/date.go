package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const dateFix = "write it as 2026-09-10 or 10 Sep 2026"

var (
	errNotDate = errors.New("is not a date from 2000 to 2099, with its year; " + dateFix)

	timeOfDay = regexp.MustCompile(`(?i)(?:[\s,]+(?:at )?|T)\d{1,2}:\d\d.*$`)
	serial    = regexp.MustCompile(`^(\d{5})(?:[.,]\d+)?$`)
	compact   = regexp.MustCompile(`^(20\d\d)(\d\d)(\d\d)$`)
	datePart  = regexp.MustCompile(`\d+|\p{Latin}+`)
)

// Dates reads a column of dates. Whether the day or the month comes first is decided by the whole column, so Note
// must see every cell before Read is given any.
type Dates struct {
	// From1904 is for the workbooks whose serial numbers count from that year.
	From1904             bool
	dayFirst, monthFirst bool
}

// Note learns from a cell that can be read only one way.
func (d *Dates) Note(cell string) {
	if dayFirst, monthFirst := d.readings(cell); dayFirst.IsZero() != monthFirst.IsZero() {
		d.dayFirst, d.monthFirst = d.dayFirst || monthFirst.IsZero(), d.monthFirst || dayFirst.IsZero()
	}
}

// Read gives a cell's day, at its start in UTC.
func (d *Dates) Read(cell string) (time.Time, error) {
	dayFirst, monthFirst := d.readings(cell)
	switch {
	case dayFirst.IsZero() && monthFirst.IsZero():
		return dayFirst, fmt.Errorf("%.40q %w", cell, errNotDate)
	case dayFirst.Equal(monthFirst), monthFirst.IsZero():
		return dayFirst, nil
	case dayFirst.IsZero(), d.monthFirst && !d.dayFirst:
		return monthFirst, nil
	case d.dayFirst && !d.monthFirst, !d.monthFirst && strings.Count(timeOfDay.ReplaceAllString(cell, ""), ".") >= 2: // dots go with the day first
		return dayFirst, nil
	}
	return time.Time{}, fmt.Errorf("%.40q could be %s or %s; write it as %s or %s", cell,
		dayFirst.Format("2 January"), monthFirst.Format("2 January"), dayFirst.Format(time.DateOnly), monthFirst.Format(time.DateOnly))
}

// ReadDate reads a date that stands alone.
func ReadDate(text string) (time.Time, error) { return new(Dates).Read(text) }

// readings gives a cell's date with the day first and with the month first. They are the same where its form leaves no
// choice, and zero where there is no such date.
func (d *Dates) readings(cell string) (dayFirst, monthFirst time.Time) {
	both := func(t time.Time) (time.Time, time.Time) { return t, t }
	cell = compact.ReplaceAllString(timeOfDay.ReplaceAllString(strings.TrimSpace(cell), ""), "$1-$2-$3")
	if parts := serial.FindStringSubmatch(cell); parts != nil {
		days, _ := strconv.Atoi(parts[1]) // five digits
		if d.From1904 {
			days += 1462
		}
		t := time.Date(1899, 12, 30+days, 0, 0, 0, 0, time.UTC)
		return both(date(t.Year(), int(t.Month()), t.Day()))
	}
	var numbers []int
	month := 0
	for _, part := range datePart.FindAllString(strings.ToLower(cell), -1) {
		if number, err := strconv.Atoi(part); err == nil {
			numbers = append(numbers, number)
		} else if named := monthNamed(part); named > 0 && month == 0 {
			month = named
		} else if !isFiller(part) {
			return both(time.Time{})
		}
	}
	switch n := numbers; {
	case month > 0 && len(n) == 2 && n[0] > 31:
		return both(date(n[0], month, n[1]))
	case month > 0 && len(n) == 2:
		return both(date(n[1], month, n[0]))
	case month > 0 || len(n) != 3:
		return both(time.Time{})
	case n[0] > 31:
		return both(date(n[0], n[1], n[2]))
	}
	return date(numbers[2], numbers[1], numbers[0]), date(numbers[2], numbers[0], numbers[1])
}

func date(year, month, day int) time.Time {
	if year < 100 {
		year += 2000
	}
	if t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC); year/100 == 20 && int(t.Month()) == month && t.Day() == day && t.Year() == year {
		return t
	}
	return time.Time{}
}

func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month) {
			return int(month)
		}
	}
	return 0
}

func isFiller(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day) {
			return true
		}
	}
	return slices.Contains([]string{"st", "nd", "rd", "th", "of"}, word)
}

func abbreviates(word string, name fmt.Stringer) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name.String()), word)
}
