// Package mission turns a sampling design into waypoint missions, and writes them for DJI (wpml.go) and Litchi (litchi.go).
//
// Each block gets a vantage (rig.go), a route over its stretches (route.go), and as many missions as its batteries need.
// Heights are above the take-off point, so no mission crosses from one block to another.
package mission

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// The limits of DJI's mobile SDK, through which Litchi flies. WPML's own are wider.
const (
	maxWaypoints     = 99
	minLegM, maxLegM = 0.6, 1999.0
	maxRouteM        = 30_000.0
)

// What the time of a flight assumes.
const (
	climbMPS, accelerationMPS2, yawDegreesPerSecond = 2.0, 2.0, 60.0
	// settleSeconds is the hover while a recording starts, and actionSeconds the time of a waypoint's other actions.
	settleSeconds, actionSeconds = 1.0, 1.0
	// groundSeconds is that of lifting off and touching down.
	groundSeconds = 20.0
)

// Mission is a flight's waypoints. The drone stops at each, and flies straight between them.
type Mission struct {
	schemas.Mission
	Rig    schemas.Rig
	Route  []Waypoint
	Filmed []schemas.PlannedPass
}

// Waypoint is a place on a route, and how the drone leaves it.
type Waypoint struct {
	orb.Point
	// HeadingDegrees is clockwise from north, from -180 to 180.
	HeightM, HeadingDegrees, SpeedMPS float64
	// Start and Stop are of the recording.
	Start, Stop bool

	at r2.Vec
}

// ErrBattery is the error of a stretch that no battery can reach and film.
var ErrBattery = errors.New("one stretch needs more than a mission may hold, with the way there and back")

// For gives a design's missions, with their batteries.
func For(g *orchard.Ground, d *schemas.Design) (missions []Mission, err error) {
	if err := Check(d.Rig); err != nil {
		return nil, err
	}
	blocks := make([][]visit, len(g.Blocks))
	for _, s := range d.Stretches {
		row, err := g.FindStretch(s)
		if err != nil {
			return nil, err
		}
		blocks[g.Rows[row].Block] = append(blocks[g.Rows[row].Block], visit{s, row})
	}
	for b, visits := range blocks {
		if len(visits) == 0 {
			continue
		}
		own, err := overBlock(g, d.Rig, b, visits)
		if err != nil {
			return nil, fmt.Errorf("block %.40q: %w", g.Blocks[b].Name, err)
		}
		for _, m := range own {
			m.Name = fmt.Sprintf("mission-%02d-%s", len(missions)+1, fileName(g.Blocks[b].ID))
			for i := range m.Filmed {
				m.Filmed[i].Mission = m.Name
			}
			missions = append(missions, m)
		}
	}
	var usedMinutes []float64
	for i := range missions {
		m := &missions[i]
		battery := slices.IndexFunc(usedMinutes, func(used float64) bool { return used+m.Minutes <= d.Rig.BatteryMinutes })
		if battery < 0 {
			battery, usedMinutes = len(usedMinutes), append(usedMinutes, 0)
		}
		m.Battery, usedMinutes[battery] = battery+1, usedMinutes[battery]+m.Minutes
	}
	return missions, nil
}

// fileName leaves out the underscore, which DJI's cloud refuses in a route's name.
func fileName(id string) string { return strings.ReplaceAll(id, "_", "-") }

// overBlock fills one mission after another with a block's stretches.
func overBlock(g *orchard.Ground, rig schemas.Rig, block int, visits []visit) (missions []Mission, err error) {
	p := pilot{Ground: g, rig: rig, block: block}
	if p.Vantage, err = vantage(rig, p.spacingM(visits)); err != nil {
		return nil, err
	}
	visits = p.tour(visits)
	for len(visits) > 0 {
		var best Mission
		n := 0
		for ; n < len(visits); n++ {
			m, fits := p.fly(visits[:n+1])
			if !fits {
				break
			}
			best = m
		}
		if n == 0 {
			return nil, ErrBattery
		}
		missions, visits = append(missions, best), visits[n:]
	}
	return missions, nil
}

// fly makes a mission of some stretches, and reports whether it is within the limits.
func (p pilot) fly(visits []visit) (m Mission, fits bool) {
	m = Mission{Mission: schemas.Mission{Block: p.Blocks[p.block].Name, Vantage: p.Vantage}, Rig: p.rig}
	m.Route, m.Filmed = p.route(visits)
	home := Waypoint{at: p.home(), HeightM: p.rig.TransitM, SpeedMPS: p.rig.TransitSpeed}
	seconds := groundSeconds + 2*p.rig.TransitM/climbMPS
	var filmedSeconds, routeM float64
	from, filming := home, false
	for _, to := range append(slices.Clip(m.Route), home) {
		leg := legSeconds(from, to)
		if from.Start {
			leg, filming = leg+settleSeconds+actionSeconds, true
		} else if from.Stop {
			leg, filming = leg+actionSeconds, false
		}
		if filming {
			filmedSeconds += leg
		}
		seconds, routeM, from = seconds+leg, routeM+apartM(from, to), to
	}
	m.Minutes, m.Gigabytes = math.Ceil(seconds/6)/10, math.Ceil(filmedSeconds*p.rig.Megabits/80)/100
	m.Passes, m.Waypoints = len(m.Filmed), len(m.Route)
	return m, m.Minutes <= p.rig.BatteryMinutes && m.Waypoints <= maxWaypoints && routeM <= maxRouteM
}

func apartM(a, b Waypoint) float64 {
	return math.Hypot(r2.Norm(r2.Sub(a.at, b.at)), a.HeightM-b.HeightM)
}

// legSeconds is the time from rest to rest.
func legSeconds(from, to Waypoint) float64 {
	travel := func(lengthM, speedMPS float64) float64 {
		if lengthM < speedMPS*speedMPS/accelerationMPS2 {
			return 2 * math.Sqrt(lengthM/accelerationMPS2)
		}
		return lengthM/speedMPS + speedMPS/accelerationMPS2
	}
	return max(travel(r2.Norm(r2.Sub(to.at, from.at)), from.SpeedMPS), travel(math.Abs(to.HeightM-from.HeightM), climbMPS),
		math.Abs(math.Remainder(to.HeadingDegrees-from.HeadingDegrees, 360))/yawDegreesPerSecond)
}
