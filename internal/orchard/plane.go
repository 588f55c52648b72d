package orchard

import (
	"math"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"
)

// WGS 84's equatorial radius and squared eccentricity.
const earthRadiusM, eccentricity2 = 6378137.0, 0.00669437999014

// Plane is a flat map around an orchard, in metres east (X) and north (Y) of its centre.
type Plane struct {
	centre        orb.Point
	eastM, northM float64 // in a degree
}

// PlaneAt returns the plane that touches the Earth at a longitude and latitude.
func PlaneAt(centre orb.Point) Plane {
	sin, cos := math.Sincos(centre.Lat() * math.Pi / 180)
	w := 1 - eccentricity2*sin*sin
	perDegree := earthRadiusM / math.Sqrt(w) * math.Pi / 180
	return Plane{centre, perDegree * cos, perDegree * (1 - eccentricity2) / w}
}

// Metres places a longitude and latitude on the plane.
func (p Plane) Metres(point orb.Point) r2.Vec {
	return r2.Vec{X: (point.Lon() - p.centre.Lon()) * p.eastM, Y: (point.Lat() - p.centre.Lat()) * p.northM}
}

// Degrees is the inverse of Metres, rounded to about a millimetre.
func (p Plane) Degrees(v r2.Vec) orb.Point {
	return orb.Point{math.Round((p.centre.Lon()+v.X/p.eastM)*1e8) / 1e8, math.Round((p.centre.Lat()+v.Y/p.northM)*1e8) / 1e8}
}

// Bearing returns the unit vector that points so many degrees clockwise from north.
func Bearing(degrees float64) r2.Vec {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return r2.Vec{X: sin, Y: cos}
}

// RightOf turns a direction a quarter turn clockwise.
func RightOf(v r2.Vec) r2.Vec { return r2.Vec{X: v.Y, Y: -v.X} }

// outline gives a block's outline in metres, in orb's types for the sake of its planar functions.
func (p Plane) outline(degrees orb.MultiPolygon) orb.MultiPolygon {
	metres := degrees.Clone()
	for _, polygon := range metres {
		for _, ring := range polygon {
			for i, point := range ring {
				ring[i] = flat(p.Metres(point))
			}
		}
	}
	return metres
}

func flat(v r2.Vec) orb.Point { return orb.Point{v.X, v.Y} }

func (p Plane) degrees(metres orb.LineString) (degrees orb.LineString) {
	for _, point := range metres {
		degrees = append(degrees, p.Degrees(r2.Vec{X: point[0], Y: point[1]}))
	}
	return degrees
}
