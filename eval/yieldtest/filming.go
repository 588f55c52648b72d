package yieldtest

import (
	"math"

	"bushel/eval/sim"
	"bushel/schemas"
)

// Filming is a way of filming other than side-on from a drone.
type Filming struct {
	Name string
	View schemas.View

	spec FlightSpec
	// line takes in the right side of row n, from one place to another.
	line func(s *Field, n int, fromM, toM float64) sim.Path
}

// Filmings lists the ways that placement is measured on.
func Filmings() []Filming {
	oblique := func(heightM, pitch float64) func(*Field, int, float64, float64) sim.Path {
		return func(s *Field, n int, fromM, toM float64) sim.Path {
			return s.Oblique(sim.RowSide{Row: n, Side: sim.Right}, fromM, toM, heightM, pitch)
		}
	}
	alley := func(heightM, pitch, yaw float64) func(*Field, int, float64, float64) sim.Path {
		return func(s *Field, n int, fromM, toM float64) sim.Path {
			path := s.Alley(n, fromM, toM, heightM, pitch)
			for i := range path {
				path[i].YawDegrees -= math.Copysign(yaw, toM-fromM)
			}
			return path
		}
	}
	sideways := func(s *Field, n int, fromM, toM float64) sim.Path {
		return s.Pass(sim.RowSide{Row: n, Side: sim.Right}, fromM, toM)
	}
	return []Filming{
		{"7 m, 45 degrees", schemas.ViewAbove, FlightSpec{WidthPx: 3840}, oblique(7, -45)},
		{"5 m, 30 degrees", schemas.ViewAbove, FlightSpec{WidthPx: 3840}, oblique(5, -30)},
		{"10 m, 60 degrees", schemas.ViewAbove, FlightSpec{WidthPx: 3840}, oblique(10, -60)},
		{"15 m, 45 degrees, 70 mm", schemas.ViewAbove, FlightSpec{WidthPx: 3840, FocalMM: 70}, oblique(15, -45)},
		{"15 m, 30 degrees, 70 mm", schemas.ViewAbove, FlightSpec{WidthPx: 3840, FocalMM: 70}, oblique(15, -30)},
		{"forwards from 6 m", schemas.ViewAbove, FlightSpec{WidthPx: 1920}, alley(6, -45, 0)},
		{"forwards from 15 m, 70 mm", schemas.ViewAbove, FlightSpec{WidthPx: 3840, FocalMM: 70}, alley(15, -45, 0)},
		{"forwards", schemas.ViewAlong, FlightSpec{WidthPx: 1920}, alley(1.7, 0, 0)},
		{"backwards", schemas.ViewAlong, FlightSpec{WidthPx: 1920}, alley(1.7, 0, 180)},
		{"slanting", schemas.ViewAlong, FlightSpec{WidthPx: 1920}, alley(1.7, 0, 45)},
		{"vehicle, forwards", schemas.ViewAlong, FlightSpec{WidthPx: 1920, FocalMM: 16, Vehicle: true}, alley(1.7, 0, 0)},
		{"vehicle, sideways", schemas.ViewSide, FlightSpec{WidthPx: 1920, FocalMM: 16, Vehicle: true}, sideways},
	}
}

// Fly films some rows in a serpentine.
func (f Filming) Fly(s *Field, seed uint64, gpsErrorM float64, rows ...int) Recorded {
	var lines []sim.Path
	for i, row := range rows {
		ends := [2]float64{-6, s.LengthM + 6}
		lines = append(lines, f.line(s, row, ends[i%2], ends[1-i%2]))
	}
	spec := f.spec
	spec.ID = f.Name
	spec.Path, spec.Seed, spec.GPSErrorM, spec.PictureHeight = Join(lines...), seed, gpsErrorM, 9.0/16
	spec.Forgetful, spec.Revisits = seed%2 == 0, seed%2 == 1
	return s.Fly(spec)
}
