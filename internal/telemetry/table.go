package telemetry

import (
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"bushel/internal/files/table"
	"bushel/schemas"
)

// grouped matches a whole number with its thousands marked.
var grouped = regexp.MustCompile(`^-?[1-9]\d{0,2}([.,]\d{3})+$`)

// columns are the places of the columns that matter, or -1.
type columns struct {
	elapsed, clock, latitude, longitude, metres, feet, compass, heading, pitch, video int
	gimbalDegrees                                                                     float64 // in one unit of heading and pitch
}

func columnsOf(header table.Row) columns {
	c := columns{
		elapsed:   header.Column("time(millisecond)"),
		clock:     header.Column("datetime(utc)", "datetime", "timestamp", "time"),
		latitude:  header.Column("latitude", "lat"),
		longitude: header.Column("longitude", "lon", "lng"),
		metres:    header.Column("height_above_takeoff(meters)", "ascent(meters)", "height_m"),
		feet:      header.Column("height_above_takeoff(feet)", "ascent(feet)"),
		compass:   header.Column("compass_heading(degrees)", "yaw(deg)", "heading"),
		heading:   header.Column("gimbal_heading(degrees)"),
		pitch:     header.Column("gimbal_pitch(degrees)"),
		video:     header.Column("isVideo", "isTakingVideo"),

		gimbalDegrees: 1,
	}
	if isLitchi := header.Column("isTakingVideo", "gimbalPitchRaw") >= 0; isLitchi { // elsewhere, altitude is above the sea
		c.metres, c.feet = header.Column("altitude(m)", "altitude(meters)"), header.Column("altitude(feet)")
		c.heading, c.pitch, c.gimbalDegrees = header.Column("gimbalYawRaw"), header.Column("gimbalPitchRaw"), 0.1
	}
	return c
}

func (c columns) arePlaces() bool { return c.latitude >= 0 && c.longitude >= 0 }

// tableLog builds a log from the rows of Airdata, Litchi or any table of places.
type tableLog struct {
	columns
	telemetry schemas.Telemetry
	compasses []*float32 // for each fix
	filming   map[*schemas.Fix]bool
	// The fixes from untimed on have elapsed times still, and start collects what their clocks say of time zero.
	untimed int
	start   origin
}

func readTable(r io.Reader) (Log, error) {
	a := tableLog{columns: columns{latitude: -1}, filming: map[*schemas.Fix]bool{}}
	for row, err := range table.Rows(r) {
		if err != nil {
			return Log{}, err
		}
		if !a.arePlaces() || row.Column("latitude") == a.latitude {
			a.columns = columnsOf(row)
		} else if err := a.add(row); err != nil {
			return Log{}, err
		}
	}
	if !a.arePlaces() {
		return Log{}, ErrNotTelemetry
	}
	return a.finish(), nil
}

func (a *tableLog) add(row table.Row) error {
	if row.Text(a.latitude)+row.Text(a.longitude) == "" || !strings.ContainsAny(strings.Join(row.Cells, ""), "0123456789") {
		return nil // no fix, or a line of units
	}
	whole := []int{a.elapsed} // the columns that have no fractions
	if a.gimbalDegrees < 1 {
		whole = append(whole, a.heading, a.pitch)
	}
	for _, column := range whole {
		if grouped.MatchString(row.Text(column)) {
			row.Cells[column] = strings.NewReplacer(".", "", ",", "").Replace(row.Cells[column])
		}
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
		HeadingDegrees: narrow(number(a.heading, a.gimbalDegrees)), PitchDegrees: narrow(number(a.pitch, a.gimbalDegrees)),
	}
	if fix.HeightM == nil {
		fix.HeightM = narrow(number(a.feet, metresPerFoot))
	}
	elapsed, compass := number(a.elapsed, 1), narrow(number(a.compass, 1))
	if failed != nil {
		return failed
	}
	if math.Abs(fix.Latitude) > 90 || math.Abs(fix.Longitude) > 180 {
		return row.Errorf("%.20s, %.20s is not a latitude and longitude in degrees", row.Text(a.latitude), row.Text(a.longitude))
	}
	if elapsed != nil {
		fix.UnixMs = int64(*elapsed)
		if fixes := a.telemetry.Fixes; len(a.start.readings) > 0 && len(fixes) > a.untimed && fix.UnixMs < fixes[len(fixes)-1].UnixMs {
			a.setClock() // another flight's log follows
		}
	}
	if clock := row.Text(a.clock); clock != "" {
		when, err := parseClock(clock)
		if err != nil {
			return row.Errorf("%.40q %w", clock, err)
		}
		if a.elapsed < 0 {
			fix.UnixMs = when.UnixMilli()
		} else if elapsed != nil {
			a.start.note(when.UnixMilli(), fix.UnixMs)
		}
	}
	if Valid(fix) {
		a.compasses = append(a.compasses, compass)
		a.filming[fix] = slices.Contains([]string{"1", "true", "yes"}, strings.ToLower(row.Text(a.video)))
	}
	add(&a.telemetry, fix, row.Text(a.latitude))
	return nil
}

func (a *tableLog) setClock() {
	startUnixMS := a.start.unixMS()
	for _, fix := range a.telemetry.Fixes[a.untimed:] {
		fix.UnixMs += startUnixMS
	}
	a.untimed, a.start = len(a.telemetry.Fixes), origin{}
}

func (a *tableLog) finish() Log {
	a.setClock()
	settleHeadings(a.telemetry.Fixes, a.compasses)
	log := Log{Telemetry: &a.telemetry}
	log.Fixes = inClockOrder(log.Fixes)
	for i, fix := range log.Fixes {
		if !a.filming[fix] {
			continue
		}
		if i == 0 || !a.filming[log.Fixes[i-1]] {
			log.Recordings = append(log.Recordings, Span{StartUnixMS: fix.UnixMs})
		}
		log.Recordings[len(log.Recordings)-1].EndUnixMS = fix.UnixMs
	}
	return log
}

func narrow(value *float64) *float32 {
	if value == nil || !(math.Abs(*value) <= math.MaxFloat32) { // NaN too
		return nil
	}
	return new(float32(*value))
}
