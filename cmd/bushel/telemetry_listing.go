package main

import (
	"fmt"
	"time"

	"bushel/internal/files/table"
	"bushel/schemas"
)

// telemetryListing is telemetry as `bushel telemetry` shows it.
type telemetryListing struct {
	Fixes        []listedFix `json:"fixes"`
	OrderAssumed bool        `json:"order_assumed"`
}

// listedFix is a fix, without what is unknown of it.
type listedFix struct {
	Seconds *float64 `json:"seconds,omitempty"`
	// Clock is in UTC for logs, and in the camera's own zone otherwise.
	Clock          string   `json:"clock,omitempty"`
	Latitude       float64  `json:"latitude"`
	Longitude      float64  `json:"longitude"`
	HeightM        *float32 `json:"height_m,omitempty"`
	HeadingDegrees *float32 `json:"heading_degrees,omitempty"`
	PitchDegrees   *float32 `json:"pitch_degrees,omitempty"`
	FocalMM        float32  `json:"focal_mm,omitempty"`
}

func listTelemetry(t *schemas.Telemetry) telemetryListing {
	listing := telemetryListing{Fixes: make([]listedFix, len(t.Fixes)), OrderAssumed: t.OrderAssumed}
	for i, fix := range t.Fixes {
		listed := listedFix{nil, "", fix.Latitude, fix.Longitude, fix.HeightM, fix.HeadingDegrees, fix.PitchDegrees, fix.FocalMm}
		if fix.TimeMs != nil {
			listed.Seconds = new(float64(*fix.TimeMs) / 1000)
		}
		if fix.UnixMs != 0 {
			listed.Clock = time.UnixMilli(fix.UnixMs).UTC().Format(time.DateTime + ".000")
		}
		listing.Fixes[i] = listed
	}
	return listing
}

// String gives a screenful of fixes, evenly spaced.
func (l telemetryListing) String() string {
	const shown = 20
	if len(l.Fixes) == 0 {
		return "There are no fixes.\n"
	}
	rows := []string{"SECONDS\tCLOCK\tLATITUDE\tLONGITUDE\tHEIGHT\tHEADING\tPITCH"}
	n := min(len(l.Fixes), shown)
	for i := range n {
		f := l.Fixes[i*(len(l.Fixes)-1)/max(n-1, 1)]
		rows = append(rows, fmt.Sprintf("%s\t%s\t%.6f\t%.6f\t%s\t%s\t%s",
			optionalCell(f.Seconds), f.Clock, f.Latitude, f.Longitude, optionalCell(f.HeightM), optionalCell(f.HeadingDegrees), optionalCell(f.PitchDegrees)))
	}
	text := table.Align(rows)
	if n < len(l.Fixes) {
		text += fmt.Sprintf("These are %d of %d fixes; --json gives all.\n", n, len(l.Fixes))
	}
	if l.OrderAssumed {
		text += "The file does not say which is latitude; this is its dialect's usual order.\n"
	}
	return text
}

func optionalCell[T float32 | float64](value *T) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprintf("%.1f", *value)
}
