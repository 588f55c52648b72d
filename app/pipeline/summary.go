package pipeline

import (
	"fmt"
	"strings"
	"time"

	"bushel/schemas"
)

// String gives the result as a summary for people.
func (r *Result) String() string {
	var notes []string
	frames := r.Frames()
	text := tabulate("FLIGHT\tAPPLES\tWINDFALLS\tVIDEO\tFRAMES", func(row func(string, ...any)) {
		for _, flight := range r.Flights {
			if flight.Error != "" && flight.Frames == 0 {
				row("%s\tfailed\t-\t-\t-", flight.ID)
				continue
			}
			row("%s\t%s\t%d\t%s\t%d", flight.ID, Apples(flight.Count, flight.Partial), flight.Windfalls, Clock(flight.Seconds), flight.Frames)
			notes = append(notes, Notes(flight.File, flight.Counted)...)
			notes = append(notes, Wrote(flight.Tracks, flight.Annotated)...)
		}
		if len(r.Flights) > 1 {
			row("total\t%s\t%d\t\t%d", Apples(r.Count, r.Partial), r.Windfalls, frames)
		}
	})
	if frames == 0 {
		return text
	}
	notes = append(notes, fmt.Sprintf("Counted in %.1f s, %.0f frames a second, on %s (%s)",
		r.elapsed.Seconds(), float64(frames)/r.elapsed.Seconds(), r.Device, r.DeviceReason))
	return text + "\n" + strings.Join(notes, "\n") + "\n"
}

// Wrote gives a line for each path that is not empty.
func Wrote(paths ...string) (lines []string) {
	for _, path := range paths {
		if path != "" {
			lines = append(lines, "Wrote "+path)
		}
	}
	return lines
}

// Apples writes a count, and marks one that lacks video.
func Apples(count uint32, partial bool) string {
	if partial {
		return fmt.Sprintf("%d (partial)", count)
	}
	return fmt.Sprint(count)
}

// Windfalls writes a number of fruit on the ground.
func Windfalls(count uint32) string {
	if count == 1 {
		return "1 windfall"
	}
	return fmt.Sprintf("%d windfalls", count)
}

// AndWindfalls continues a phrase about apples, if any lie on the ground.
func AndWindfalls(count uint32) string {
	if count == 0 {
		return ""
	}
	return " and " + Windfalls(count)
}

// Clock writes a time in a video, such as 1m23.4s.
func Clock(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(100 * time.Millisecond).String()
}

// Notes gives a line for each of a count's gaps and warnings.
func Notes(name string, counted schemas.Counted) (lines []string) {
	for _, gap := range counted.Gaps {
		lines = append(lines, fmt.Sprintf("%s: partial, from %s to %s: %s", name, Clock(gap.StartSeconds), Clock(gap.EndSeconds), gap.Cause))
	}
	for _, warning := range counted.Warnings {
		lines = append(lines, name+": "+warning)
	}
	return lines
}
