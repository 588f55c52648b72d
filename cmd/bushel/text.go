package main

import (
	"fmt"
	"time"

	"bushel/internal/files/table"
	"bushel/schemas"
)

// wroteLines gives a line for each path that is not empty.
func wroteLines(paths ...string) (lines []string) {
	for _, path := range paths {
		if path != "" {
			lines = append(lines, "Wrote "+path)
		}
	}
	return lines
}

// applesText writes a count, and marks one that lacks video.
func applesText(count uint32, partial bool) string {
	if partial {
		return fmt.Sprintf("%d (partial)", count)
	}
	return fmt.Sprint(count)
}

// windfallsText writes a number of fruit on the ground.
func windfallsText(count uint32) string {
	if count == 1 {
		return "1 windfall"
	}
	return fmt.Sprintf("%d windfalls", count)
}

// andWindfalls continues a phrase about apples, if any lie on the ground.
func andWindfalls(count uint32) string {
	if count == 0 {
		return ""
	}
	return " and " + windfallsText(count)
}

// clockText writes a time in a video, such as 1m23.4s.
func clockText(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(100 * time.Millisecond).String()
}

// noteLines gives a line for each of a count's gaps and warnings.
func noteLines(name string, counted schemas.Counted) (lines []string) {
	for _, gap := range counted.Gaps {
		lines = append(lines, fmt.Sprintf("%s: partial, from %s to %s: %s", name, clockText(gap.StartSeconds), clockText(gap.EndSeconds), gap.Cause))
	}
	for _, warning := range counted.Warnings {
		lines = append(lines, name+": "+warning)
	}
	return lines
}

// tabulate lines up the tab-separated columns of a heading and the rows that fill writes.
func tabulate(heading string, fill func(row func(format string, values ...any))) string {
	rows := []string{heading}
	fill(func(format string, values ...any) { rows = append(rows, fmt.Sprintf(format, values...)) })
	return table.Align(rows)
}
