package orchard

import (
	"math"
	"sort"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"
)

// minSegmentM drops the point that a double click leaves, whose direction means nothing.
const minSegmentM = 0.2

// Course is a row on the plane. It continues straight beyond its ends.
type Course struct {
	points []r2.Vec
	alongM []float64
}

// Course places a line on the plane.
func (p Plane) Course(degrees orb.LineString) Course {
	var l Course
	for i, point := range degrees {
		v := p.Metres(point)
		if i == 0 {
			l.points, l.alongM = []r2.Vec{v}, []float64{0}
		} else if step := r2.Norm(r2.Sub(v, l.points[len(l.points)-1])); step >= minSegmentM {
			l.points, l.alongM = append(l.points, v), append(l.alongM, l.LengthM()+step)
		}
	}
	return l
}

// LengthM is the row's length.
func (l Course) LengthM() float64 {
	if len(l.alongM) == 0 {
		return 0
	}
	return l.alongM[len(l.alongM)-1]
}

// Corners returns how far along the row each of its points is, from 0 to its length.
func (l Course) Corners() []float64 { return l.alongM }

// At returns the point so far along the row, and the row's direction there.
func (l Course) At(alongM float64) (point, direction r2.Vec) {
	i := min(max(sort.SearchFloat64s(l.alongM, alongM)-1, 0), len(l.points)-2)
	direction = l.direction(i)
	return r2.Add(l.points[i], r2.Scale(alongM-l.alongM[i], direction)), direction
}

// Locate returns how far along the row a point is, how far to its right, and the row's direction there.
func (l Course) Locate(point r2.Vec) (alongM, rightM float64, direction r2.Vec) {
	nearest, best := 0, math.Inf(1)
	for i := range len(l.points) - 1 {
		if squared := l.squaredDistance(i, point); squared < best {
			nearest, best = i, squared
		}
	}
	direction, offset := l.direction(nearest), r2.Sub(point, l.points[nearest])
	return l.alongM[nearest] + r2.Dot(offset, direction), r2.Dot(offset, RightOf(direction)), direction
}

func (l Course) direction(segment int) r2.Vec {
	return r2.Scale(1/(l.alongM[segment+1]-l.alongM[segment]), r2.Sub(l.points[segment+1], l.points[segment]))
}

func (l Course) squaredDistance(segment int, point r2.Vec) float64 {
	direction, offset := l.direction(segment), r2.Sub(point, l.points[segment])
	along := min(max(r2.Dot(offset, direction), 0), l.alongM[segment+1]-l.alongM[segment])
	return r2.Norm2(r2.Sub(offset, r2.Scale(along, direction)))
}
