package telemetry

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"bushel/internal/files/document"
	"bushel/schemas"
)

// gpxPoint leaves out GPX's course, which is where the drone went and not where its camera looked.
type gpxPoint struct {
	Latitude  string `xml:"lat,attr"`
	Longitude string `xml:"lon,attr"`
	Elevation string `xml:"ele"`
	Time      string `xml:"time"`
}

func readGPX(r io.Reader) (Log, error) {
	log, decoder, isGPX := Log{Telemetry: &schemas.Telemetry{}}, document.XML(r), false
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && isGPX {
			log.Fixes = inClockOrder(log.Fixes)
			aboveStart(log.Fixes)
			return log, nil
		} else if errors.Is(err, io.EOF) {
			return Log{}, errors.New("XML, but not a GPX track")
		} else if err != nil {
			return Log{}, err
		}
		element, _ := token.(xml.StartElement)
		isGPX = isGPX || strings.EqualFold(element.Name.Local, "gpx")
		if !strings.EqualFold(element.Name.Local, "trkpt") {
			continue
		}
		var point gpxPoint
		if err := decoder.DecodeElement(&point, &element); err != nil {
			return Log{}, err
		}
		fix, err := point.fix()
		if err != nil {
			line, _ := decoder.InputPos()
			return Log{}, fmt.Errorf("line %d: %w", line, err)
		}
		if elevation, ok := onlyNumber(point.Elevation); ok {
			fix.HeightM = new(float32(elevation))
		}
		add(log.Telemetry, fix, strings.TrimSpace(point.Latitude))
	}
}

func (p gpxPoint) fix() (*schemas.Fix, error) {
	latitude, north := onlyNumber(p.Latitude)
	longitude, east := onlyNumber(p.Longitude)
	if !north || !east {
		return nil, fmt.Errorf("a track point needs lat and lon in degrees, not %.20q and %.20q", p.Latitude, p.Longitude)
	}
	fix := &schemas.Fix{Latitude: latitude, Longitude: longitude}
	if clock := strings.TrimSpace(p.Time); clock != "" {
		when, err := parseClock(clock)
		if err != nil {
			return nil, fmt.Errorf("%.40q %w", clock, err)
		}
		fix.UnixMs = when.UnixMilli()
	}
	return fix, nil
}
