package telemetry

import (
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"bushel/internal/files/table"
	"bushel/schemas"
)

// wholeMS matches milliseconds with their thousands marked. Airdata writes no fractions of them.
var wholeMS = regexp.MustCompile(`^[1-9]\d{0,2}([.,]\d{3})+$`)

// airdataColumns are the places of the columns that matter, or -1.
type airdataColumns struct{ elapsed, clock, latitude, longitude, metres, feet, heading, pitch, video int }

func columnsOf(header table.Row) airdataColumns {
	return airdataColumns{
		elapsed:   header.Column("time(millisecond)"),
		clock:     header.Column("datetime(utc)", "datetime", "timestamp", "time"),
		latitude:  header.Column("latitude", "lat"),
		longitude: header.Column("longitude", "lon", "lng"),
		metres:    header.Column("height_above_takeoff(meters)", "ascent(meters)", "height_m"),
		feet:      header.Column("height_above_takeoff(feet)", "ascent(feet)"),
		heading:   header.Column("gimbal_heading(degrees)", "compass_heading(degrees)", "heading"),
		pitch:     header.Column("gimbal_pitch(degrees)"),
		video:     header.Column("isVideo"),
	}
}

// airdata builds a log from rows. Its times are elapsed ones until finish.
type airdata struct {
	airdataColumns
	log Log
	// startUnixMS is when the log began. Clock times are cut to the second, so the latest estimate is the best.
	startUnixMS int64
	recording   bool
}

func readAirdata(r io.Reader) (Log, error) {
	a := airdata{airdataColumns: airdataColumns{latitude: -1}, log: Log{Telemetry: &schemas.Telemetry{}}}
	for row, err := range table.Rows(r) {
		if err != nil {
			return Log{}, err
		}
		if a.latitude < 0 || a.longitude < 0 || row.Column("latitude") == a.latitude {
			a.airdataColumns = columnsOf(row)
		} else if err := a.add(row); err != nil {
			return Log{}, err
		}
	}
	if a.latitude < 0 || a.longitude < 0 {
		return Log{}, errors.New("not telemetry: expected DJI subtitles, GPX, or a table with latitude and longitude columns")
	}
	return a.finish(), nil
}

func (a *airdata) add(row table.Row) error {
	if row.Text(a.latitude)+row.Text(a.longitude) == "" || !strings.ContainsAny(strings.Join(row.Cells, ""), "0123456789") {
		return nil // no fix, or a line of units
	}
	if wholeMS.MatchString(row.Text(a.elapsed)) {
		row.Cells[a.elapsed] = strings.NewReplacer(".", "", ",", "").Replace(row.Cells[a.elapsed])
	}
	var failed error
	number := func(column int, scale float64) *float64 {
		if row.Text(column) == "" && column != a.latitude && column != a.longitude {
			return nil
		}
		value, err := row.Number(column)
		if failed == nil {
			failed = err
		}
		return new(value * scale)
	}
	fix := &schemas.Fix{
		Latitude: *number(a.latitude, 1), Longitude: *number(a.longitude, 1), HeightM: narrow(number(a.metres, 1)),
		HeadingDegrees: narrow(number(a.heading, 1)), PitchDegrees: narrow(number(a.pitch, 1)),
	}
	if fix.HeightM == nil {
		fix.HeightM = narrow(number(a.feet, metresPerFoot))
	}
	elapsed := number(a.elapsed, 1)
	if failed != nil {
		return failed
	}
	if math.Abs(fix.Latitude) > 90 || math.Abs(fix.Longitude) > 180 {
		return row.Errorf("%.20s, %.20s is not a latitude and longitude in degrees", row.Text(a.latitude), row.Text(a.longitude))
	}
	if elapsed != nil {
		fix.UnixMs = int64(*elapsed)
	}
	if clock := row.Text(a.clock); clock != "" {
		when, err := parseClock(clock)
		if err != nil {
			return row.Errorf("%.40q %w", clock, err)
		}
		if a.elapsed < 0 {
			fix.UnixMs = when.UnixMilli()
		} else if elapsed != nil {
			a.startUnixMS = max(a.startUnixMS, when.UnixMilli()-fix.UnixMs)
		}
	}
	a.noteRecording(slices.Contains([]string{"1", "true", "yes"}, strings.ToLower(row.Text(a.video))), fix.UnixMs)
	add(a.log.Telemetry, fix, row.Text(a.latitude))
	return nil
}

func (a *airdata) noteRecording(recording bool, timeMS int64) {
	if recording && !a.recording {
		a.log.Recordings = append(a.log.Recordings, Span{StartUnixMS: timeMS})
	}
	if a.recording = recording; recording {
		a.log.Recordings[len(a.log.Recordings)-1].EndUnixMS = timeMS
	}
}

func (a *airdata) finish() Log {
	for _, fix := range a.log.Fixes {
		fix.UnixMs += a.startUnixMS
	}
	for i := range a.log.Recordings {
		a.log.Recordings[i].StartUnixMS += a.startUnixMS
		a.log.Recordings[i].EndUnixMS += a.startUnixMS
	}
	return a.log
}

func narrow(value *float64) *float32 {
	if value == nil || math.Abs(*value) > math.MaxFloat32 {
		return nil
	}
	return new(float32(*value))
}
