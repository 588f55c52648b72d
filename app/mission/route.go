package mission

import (
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"github.com/paulmach/orb/simplify"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/orchard"
	"bushel/schemas"
)

const (
	// overrunM takes a pass beyond its row's end, so that the video shows where the trees stop.
	overrunM = 2.0
	// strayM is how far a pass may cut the corners of a curved row.
	strayM = 0.15
	// probeM is the step in which a way is searched for other rows, or for the block's edge.
	probeM = 3.0
)

// visit is a stretch, and the number of its row.
type visit struct {
	schemas.Stretch
	row int
}

// pilot finds the way over one block.
type pilot struct {
	*orchard.Ground
	schemas.Vantage
	rig   schemas.Rig
	block int
}

// home is where the pilot is taken to stand: at the start of the block's middle row.
func (p pilot) home() r2.Vec {
	rows := p.Blocks[p.block].Rows
	return p.Metres(rows[len(rows)/2].Line[0])
}

func (p pilot) middle(v visit) r2.Vec {
	point, _ := p.Rows[v.row].At((v.FromM + v.ToM) / 2)
	return point
}

// spacingM is the least distance from some stretches to a row beside them.
func (p pilot) spacingM(visits []visit) float64 {
	least := orchard.ReachM
	for _, v := range visits {
		for alongM := v.FromM; alongM < v.ToM+probeM; alongM += probeM {
			point, _ := p.Rows[v.row].At(min(alongM, v.ToM))
			for row, distanceM := range p.Near(point) {
				// A row that goes on beyond a track is in line with this one, not beside it.
				if _, rightM, _ := p.Rows[row].Locate(point); row != v.row && math.Abs(rightM) > 2*reachM {
					least = min(least, distanceM)
				}
			}
		}
	}
	return least
}

// tour orders stretches by going to the nearest each time.
func (p pilot) tour(visits []visit) []visit {
	points, at := make([]r2.Vec, len(visits)), p.home()
	for i, v := range visits {
		points[i] = p.middle(v)
	}
	for i := range visits {
		next := i
		for j := i; j < len(visits); j++ {
			if r2.Norm2(r2.Sub(points[j], at)) < r2.Norm2(r2.Sub(points[next], at)) {
				next = j
			}
		}
		visits[i], visits[next], points[i], points[next], at = visits[next], visits[i], points[next], points[i], points[next]
	}
	return visits
}

// route films each stretch out along one side and back along the other. GPS error hardly changes in that time, so both
// passes are put on one row.
func (p pilot) route(visits []visit) (route []Waypoint, passes []schemas.PlannedPass) {
	// add leaves out a waypoint that would be too near, and halves a leg that would be too long.
	var add func(w Waypoint)
	add = func(w Waypoint) {
		if n := len(route) - 1; n >= 0 && apartM(route[n], w) > maxLegM-1 {
			between := route[n]
			between.at, between.Stop = r2.Scale(0.5, r2.Add(between.at, w.at)), false
			add(between)
			add(w)
			return
		} else if n >= 0 && apartM(route[n], w) < minLegM+0.05 {
			if !w.Start && !w.Stop {
				return
			} else if route[n].Start || route[n].Stop {
				add(p.above(route[n], route[n].HeightM+2*minLegM))
			} else {
				route = route[:n]
				add(w)
				return
			}
		}
		w.Point = p.Degrees(w.at)
		route = append(route, w)
	}
	for i, v := range visits {
		at, overM := p.home(), p.rig.TransitM
		if i > 0 {
			if at = route[len(route)-1].at; p.staysInside(visits[i-1], v) {
				overM = 0
			}
		}
		alongM, rightM, _ := p.Rows[v.row].Locate(at)
		sides, backward := []schemas.Side{schemas.SideLeft, schemas.SideRight}, alongM > (v.FromM+v.ToM)/2
		if rightM > 0 {
			slices.Reverse(sides)
		}
		for _, side := range sides {
			pass := p.pass(v, side, backward)
			if overM = max(overM, p.rig.CanopyM+p.rig.ClearanceM); overM > p.HeightM {
				if len(route) > 0 {
					add(p.above(route[len(route)-1], overM))
				}
				add(p.above(pass[0], overM))
			}
			for _, w := range pass {
				add(w)
			}
			passes, backward, overM = append(passes, schemas.PlannedPass{Stretch: v.Stretch, Side: side}), !backward, 0
		}
	}
	add(p.above(route[len(route)-1], max(p.rig.TransitM, p.HeightM)))
	return route, passes
}

func (p pilot) above(w Waypoint, heightM float64) Waypoint {
	return Waypoint{at: w.at, HeightM: tenthsUp(heightM), HeadingDegrees: w.HeadingDegrees, SpeedMPS: p.rig.TransitSpeed}
}

// staysInside reports whether the way from one stretch to another is all over the block. Anything may stand outside it.
func (p pilot) staysInside(a, b visit) bool {
	from, way := p.middle(a), r2.Sub(p.middle(b), p.middle(a))
	for alongM := probeM; alongM < r2.Norm(way); alongM += probeM {
		point := r2.Add(from, r2.Scale(alongM, r2.Unit(way)))
		if !planar.MultiPolygonContains(p.Blocks[p.block].Outline, p.Degrees(point)) {
			return false
		}
	}
	return true
}

// pass gives the waypoints along one side of a stretch, facing the row.
func (p pilot) pass(v visit, side schemas.Side, backward bool) (waypoints []Waypoint) {
	row, fromM, toM, sign := p.Rows[v.row], v.FromM, v.ToM, 1.0
	if fromM == 0 {
		fromM = -overrunM
	}
	if toM > row.LengthM()-0.1 {
		toM += overrunM
	}
	if side == schemas.SideLeft {
		sign = -1
	}
	places := []float64{fromM}
	for _, cornerM := range row.Corners() {
		if fromM < cornerM && cornerM < toM {
			places = append(places, cornerM)
		}
	}
	var line orb.LineString
	facing := map[orb.Point]r2.Vec{}
	for _, alongM := range append(places, toM) {
		point, _ := row.At(alongM)
		before, _ := row.At(alongM - 1)
		after, _ := row.At(alongM + 1)
		line = append(line, orb.Point{point.X, point.Y})
		facing[line[len(line)-1]] = r2.Scale(-sign, orchard.RightOf(r2.Unit(r2.Sub(after, before))))
	}
	for _, point := range simplify.DouglasPeucker(strayM).LineString(line) {
		to := facing[point]
		waypoints = append(waypoints, Waypoint{
			at: r2.Sub(r2.Vec{X: point[0], Y: point[1]}, r2.Scale(p.OffsetM, to)), HeightM: p.HeightM,
			HeadingDegrees: tenths(math.Atan2(to.X, to.Y) * 180 / math.Pi), SpeedMPS: p.SpeedMPS,
		})
	}
	if backward {
		slices.Reverse(waypoints)
	}
	last := &waypoints[len(waypoints)-1]
	waypoints[0].Start, last.Stop, last.SpeedMPS = true, true, p.rig.TransitSpeed
	return waypoints
}
