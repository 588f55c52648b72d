package report

import (
	"iter"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// sideM is how far beside its row a side is drawn in GeoJSON.
const sideM = 0.5

// stretch is one stretch of a row side, drawn on a plane.
type stretch struct {
	row        string
	side       schemas.Side
	fromM, toM float64
	perMetre   float64
	points     []r2.Vec
}

func courseOf(row schemas.RowYield, plane orchard.Plane) orchard.Course {
	line := make(orb.LineString, len(row.Line))
	for i, point := range row.Line {
		line[i] = point
	}
	return plane.Course(line)
}

// stretchesOf yields a block's stretches, drawn so far beside their rows.
func stretchesOf(block schemas.BlockYield, plane orchard.Plane, besideM float64) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		for _, row := range block.Rows {
			course := courseOf(row, plane)
			for _, side := range []schemas.Side{schemas.SideLeft, schemas.SideRight} {
				values, rightM := row.Left.PerMetre, -besideM
				if side == schemas.SideRight {
					values, rightM = row.Right.PerMetre, besideM
				}
				for i, perMetre := range values {
					stepM := course.LengthM() / float64(len(values))
					s := stretch{row: row.Name, side: side, fromM: float64(i) * stepM, toM: float64(i+1) * stepM, perMetre: perMetre}
					if s.points = beside(course, s.fromM, s.toM, rightM); !yield(s) {
						return
					}
				}
			}
		}
	}
}

func beside(course orchard.Course, fromM, toM, rightM float64) (points []r2.Vec) {
	add := func(alongM float64) {
		point, direction := course.At(alongM)
		points = append(points, r2.Add(point, r2.Scale(rightM, orchard.RightOf(direction))))
	}
	add(fromM)
	for _, cornerM := range course.Corners() {
		if fromM < cornerM && cornerM < toM-0.01 {
			add(cornerM)
		}
	}
	add(toM)
	return points
}
