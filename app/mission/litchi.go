package mission

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// Litchi's codes.
const (
	noAction, stayFor, startRecording, stopRecording, tiltCamera = -1, 0, 2, 3, 5
	interpolateGimbal, litchiActions                             = 2, 15
)

// WriteLitchi writes the mission as the CSV that Litchi's Mission Hub imports.
func (m Mission) WriteLitchi(w io.Writer) error {
	header := "latitude,longitude,altitude(m),heading(deg),curvesize(m),rotationdir,gimbalmode,gimbalpitchangle,"
	for i := range litchiActions {
		header += fmt.Sprintf("actiontype%d,actionparam%[1]d,", i+1)
	}
	header += "altitudemode,speed(m/s),poi_latitude,poi_longitude,poi_altitude(m),poi_altitudemode,photo_timeinterval,photo_distinterval"
	lines := [][]string{strings.Split(header, ",")}
	for _, p := range m.Route {
		var actions []float64
		if p.Start {
			actions = []float64{tiltCamera, m.PitchDegrees, startRecording, 0, stayFor, 1000 * settleSeconds}
		} else if p.Stop {
			actions = []float64{stopRecording, 0}
		}
		for len(actions) < 2*litchiActions {
			actions = append(actions, noAction, 0)
		}
		values := append([]float64{p.Lat(), p.Lon(), p.HeightM, tenths(math.Mod(p.HeadingDegrees+360, 360)), 0, 0, interpolateGimbal, m.PitchDegrees}, actions...)
		var cells []string
		for _, value := range append(values, 0, p.SpeedMPS, 0, 0, 0, 0, -1, -1) {
			cells = append(cells, number(value))
		}
		lines = append(lines, cells)
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// number writes no exponent, and no sign on a zero.
func number(value float64) string { return strconv.FormatFloat(value+0, 'f', -1, 64) }
