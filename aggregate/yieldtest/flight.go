package yieldtest

import (
	"math"
	"math/rand/v2"
	"sort"
	"time"

	"bushel/internal/sim"
	"bushel/schemas"
)

const (
	stepMS, segmentMS = 200, 1000
	// The camera sees fruit of appleM up to farM away, through a 24 mm lens.
	appleM, farM, focal = 0.065, 7.0, 24.0 / 36
	// forgetMS out of view makes a forgetful tracker count a fruit again.
	forgetMS = 3000
)

// Flight is how a path is flown and recorded.
type Flight struct {
	ID    string
	Path  sim.Path
	Began time.Time
	Seed  uint64
	// GPSErrorM is the root mean square of the horizontal error, which wanders over a minute or two.
	GPSErrorM float64
	// Forgetful trackers never know a fruit again; others always do.
	Forgetful bool
	// Misses is the share of the fruit that is never detected.
	Misses float64
	// Live flights have a fix every two seconds, with only a clock time.
	Live bool
}

// Recorded is a flight as the aggregator gets it.
type Recorded struct {
	Record    *schemas.Flight
	Tallies   []*schemas.Tally
	Telemetry *schemas.Telemetry
}

// Morning is when flights begin by default.
func Morning() time.Time { return time.Date(2026, time.September, 10, 10, 0, 0, 0, time.UTC) }

type sighting struct {
	*schemas.Fruit
	lastMS  int64
	right   float64
	settled bool // its first visit is over
}

// Fly records a flight over the field.
func (f *Field) Fly(flight Flight) Recorded {
	if flight.Began.IsZero() {
		flight.Began = Morning()
	}
	r := Recorded{Record: schemas.NewFlight(schemas.FlightKey{Orchard: schemas.DefaultOrchard, ID: flight.ID}, flight.ID, schemas.PriorityUpload, flight.Began), Telemetry: &schemas.Telemetry{}}
	r.Record.Live = flight.Live
	camera, random := sim.Flight{Path: flight.Path, FPS: 1000 / stepMS, Take: flight.Seed}, rand.New(rand.NewPCG(flight.Seed, 2))
	spreadM, kept := flight.GPSErrorM/math.Sqrt2, math.Exp(-stepMS/90_000.0)
	errorX, errorY := spreadM*random.NormFloat64(), spreadM*random.NormFloat64()
	seen, count := map[uint32]*sighting{}, uint32(0)
	for frame := range camera.Frames() {
		timeMS, pose := int64(frame*stepMS), camera.Pose(frame)
		if timeMS%segmentMS == 0 {
			r.Tallies = append(r.Tallies, &schemas.Tally{Segment: uint32(len(r.Tallies)), StartMs: timeMS})
		}
		tally, path, shared := r.Tallies[len(r.Tallies)-1], &schemas.Pose{TimeMs: timeMS}, float32(0)
		f.look(pose, func(a apple, right, size float64) {
			if float64((uint64(a.id)*2654435761+flight.Seed)%1000) < 1000*flight.Misses {
				return
			}
			s := seen[a.id]
			if s == nil || flight.Forgetful && timeMS-s.lastMS > forgetMS {
				count++
				s = &sighting{Fruit: &schemas.Fruit{Id: count, Counted: true, Right: 1}, lastMS: -forgetMS}
				seen[a.id], tally.Changed = s, append(tally.Changed, s.Fruit)
			} else if s.settled = s.settled || timeMS-s.lastMS > forgetMS; timeMS-s.lastMS == stepMS {
				path.Right, shared = path.Right+float32(s.right-right), shared+1
			}
			if !s.settled && math.Abs(right) < math.Abs(float64(s.Right)) {
				s.TimeMs, s.Right, s.Size = timeMS, float32(right), float32(size)
			}
			s.lastMS, s.right, path.FruitSize = timeMS, right, float32(size)
		})
		path.Right, path.Measured = path.Right/max(shared, 1), shared > 0
		tally.Path, tally.Count, tally.TimeMs = append(tally.Path, path), count, timeMS+stepMS

		jolt := spreadM * math.Sqrt(1-kept*kept)
		errorX, errorY = kept*errorX+jolt*random.NormFloat64(), kept*errorY+jolt*random.NormFloat64()
		at := f.degrees(pose.At.X+errorX, pose.At.Y+errorY)
		fix := &schemas.Fix{
			TimeMs: &timeMS, UnixMs: flight.Began.UnixMilli() + timeMS, Latitude: at.Lat(), Longitude: at.Lon(), HeightM: new(float32(pose.At.Z)),
			HeadingDegrees: new(float32(math.Remainder(bearing+pose.YawDegrees, 360))), PitchDegrees: new(float32(pose.PitchDegrees)),
		}
		if flight.Live {
			fix.TimeMs, tally.ArrivedUnixMs = nil, flight.Began.UnixMilli()+tally.StartMs+100+random.Int64N(600)
		}
		if !flight.Live || timeMS%2000 == 0 {
			r.Telemetry.Fixes = append(r.Telemetry.Fixes, fix)
		}
	}
	r.Tallies[len(r.Tallies)-1].Last = true
	return r
}

// look visits the fruit in view, on the sides that face the camera. Below the treetops, only the nearest rows show.
func (f *Field) look(pose sim.Pose, visit func(a apple, right, size float64)) {
	sinYaw, cosYaw := math.Sincos(pose.YawDegrees * math.Pi / 180)
	sinPitch, cosPitch := math.Sincos(pose.PitchDegrees * math.Pi / 180)
	reachM := f.SpacingM
	if pose.At.Z > middleM+2*tallM {
		reachM = farM
	}
	for row := range f.Rows {
		acrossM := pose.At.Y - float64(row)*f.SpacingM
		if math.Abs(acrossM) > reachM || acrossM*sinYaw > 0.8*math.Abs(acrossM) {
			continue
		}
		side := f.sides[2*row]
		if acrossM > 0 {
			side = f.sides[2*row+1]
		}
		for _, a := range side[sort.Search(len(side), func(i int) bool { return side[i].x > pose.At.X-farM }):] {
			if a.x > pose.At.X+farM {
				break
			}
			x, y, z := a.x-pose.At.X, a.y-pose.At.Y, a.z-pose.At.Z
			ahead := x*cosYaw + y*sinYaw
			depthM := ahead*cosPitch + z*sinPitch
			right, up := focal*(y*cosYaw-x*sinYaw)/depthM, focal*(z*cosPitch-ahead*sinPitch)/depthM
			// Leaves hide a side that is seen at a glancing angle.
			if depthM > 0.5 && depthM < farM && math.Abs(right) < 0.5 && math.Abs(up) < 0.5 && math.Abs(y) > 0.4*math.Abs(x) {
				visit(a, right, focal*appleM/depthM)
			}
		}
	}
}
