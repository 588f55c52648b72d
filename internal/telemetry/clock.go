package telemetry

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	clockPattern = regexp.MustCompile(`^(\d{1,4})([-./:])(\d{1,2})[-./:](\d{1,4}),?[ tT]+(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([aApP][mM])?`)

	errNoClock   = errors.New("is not a date and time; write it as 2026-09-10 14:30:05")
	errDateOrder = errors.New("could start with the day or the month; write it as 2026-09-10 14:30:05")
)

func leadingClock(text string) (time.Time, bool) {
	when, err := parseClock(text[:min(len(text), 40)])
	return when, err == nil
}

// parseClock reads the date and time that text starts with, as UTC unless it is RFC 3339 with a zone.
func parseClock(text string) (time.Time, error) {
	if when, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return when, nil
	}
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, errNoClock
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // a part that is absent is 0
		return n
	}
	year, month, day, hour := number(parts[1]), number(parts[3]), number(parts[4]), number(parts[5])
	if len(parts[1]) < 4 {
		year, day = day, year
		switch {
		case len(parts[4]) < 4:
			return time.Time{}, errDateOrder
		case month > 12:
			month, day = day, month
		case day <= 12 && day != month && parts[2] != ".":
			return time.Time{}, errDateOrder
		}
	}
	if parts[9] != "" {
		if hour %= 12; strings.EqualFold(parts[9], "pm") {
			hour += 12
		}
	}
	nanoseconds := number((parts[8] + "000000000")[:9])
	when := time.Date(year, time.Month(month), day, hour, number(parts[6]), number(parts[7]), nanoseconds, time.UTC)
	if when.Day() != day || int(when.Month()) != month {
		return time.Time{}, errNoClock
	}
	return when, nil
}
