package yieldtest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"sort"
	"time"

	"bushel/eval/sim"
	"bushel/schemas"
)

const (
	stepMS, segmentMS = 200, 1000
	// Fruit is usually appleM across. A camera without a resolution sees it up to farM away, and one with up to furthestM.
	appleM, farM, furthestM = 0.065, 7.0, 35.0
	// Each fruit is detected from some size between these, in pixels, as the shipped detector's is on filmed flights.
	leastPx, mostPx = 6.0, 11.0
	// forgetMS out of view makes a forgetful tracker count a fruit again.
	forgetMS = 3000
)

// FlightSpec is how a path is flown and recorded.
type FlightSpec struct {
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
	// PictureHeight is in picture widths; 0 takes a square.
	PictureHeight float64
	// HeightErrorM is the barometer's at the start. Its readings are then rounded to 0.1 m, and grow by a tenth of it a minute.
	HeightErrorM float64
	// Revisits has the tracker report each fruit that it knows again on coming back into view, and Depths has it give depths, to 3 %.
	Revisits, Depths bool
	// FocalMM is the lens, which telemetry then names; 0 takes 24.
	FocalMM float64
	// WidthPx limits the view by the fruit's size in the picture, and not by its distance. Rows beyond the nearest are
	// then reported as behind it.
	WidthPx int
	// Vehicle jolts the camera, and gives it a GPX track: a position each second, and nothing else.
	Vehicle bool
	// Placeless tallies do not place their fruit in three dimensions, as those of method 1 do not.
	Placeless bool
	// Stills are taken in place of a video along Path. A forgetful tracker relates none of them.
	Stills []sim.Pose
}

func (s FlightSpec) focal() float64 { return cmp.Or(s.FocalMM, 24) / 36 }

// Recorded is a flight as the aggregator gets it.
type Recorded struct {
	Record    *schemas.Flight
	Tallies   []*schemas.Tally
	Telemetry *schemas.Telemetry

	rows map[uint32]int
}

// Morning is when flights begin by default.
func Morning() time.Time { return time.Date(2026, time.September, 10, 10, 0, 0, 0, time.UTC) }

type observation struct {
	*schemas.Fruit
	first       *schemas.Fruit
	lastMS      int64
	right, down float64
	diameterM   float64
	settled     bool // its first visit is over, and is the one reported
}

// Fly records a flight over the field.
func (f *Field) Fly(flight FlightSpec) Recorded {
	if flight.Began.IsZero() {
		flight.Began = Morning()
	}
	r := Recorded{Record: schemas.NewFlight(schemas.FlightKey{Orchard: schemas.DefaultOrchard, ID: flight.ID}, flight.ID, schemas.PriorityUpload, flight.Began), Telemetry: &schemas.Telemetry{}}
	r.Record.Live, r.rows = flight.Live, map[uint32]int{}
	camera, random := sim.Flight{Path: flight.Path, FPS: 1000 / stepMS, Take: flight.Seed, Vehicle: flight.Vehicle}, rand.New(rand.NewPCG(flight.Seed, 2))
	sigmaM, kept := flight.GPSErrorM/math.Sqrt2, math.Exp(-stepMS/90_000.0)
	errorX, errorY := sigmaM*random.NormFloat64(), sigmaM*random.NormFloat64()
	seen, count, windfalls, lastID := map[uint32]*observation{}, uint32(0), uint32(0), uint32(0)
	focal, placing := flight.focal(), rand.New(rand.NewPCG(flight.Seed, 5))
	depthBias := 1 + 0.04*placing.NormFloat64()
	frames, poseOf, keptMS := len(flight.Stills), func(frame int) sim.Pose { return flight.Stills[frame] }, int64(0)
	if frames == 0 {
		frames, poseOf, keptMS = camera.Frames(), camera.Pose, forgetMS
	}
	pictureHeight, noise := cmp.Or(flight.PictureHeight, 1), rand.New(rand.NewPCG(flight.Seed, 3))
	for frame := range frames {
		timeMS, pose := int64(frame*stepMS), poseOf(frame)
		if timeMS%segmentMS == 0 {
			r.Tallies = append(r.Tallies, &schemas.Tally{Segment: uint32(len(r.Tallies)), StartMs: timeMS})
		}
		tally, shared := r.Tallies[len(r.Tallies)-1], float32(0)
		path := &schemas.Pose{TimeMs: timeMS, PictureHeight: float32(pictureHeight), Still: len(flight.Stills) > 0}
		var centred []*observation // nearer the centre than before
		var nearness, inView float64
		lengthways, nearestM := len(flight.Stills) == 0 && math.Abs(math.Cos(pose.YawDegrees*math.Pi/180)) > math.Sqrt2/2, math.Inf(1)
		if flight.WidthPx > 0 {
			midway := pose // the tracker remembers the nearest row beyond its ends
			midway.At.X = f.LengthM / 2
			f.project(midway, flight, func(a apple, _, _, _, _ float64) { nearestM = min(nearestM, math.Abs(a.y-pose.At.Y)) })
		}
		f.project(pose, flight, func(a apple, right, down, size, widthsPerM float64) {
			if float64((uint64(a.id)*2654435761+flight.Seed)%1000) < 1000*flight.Misses {
				return
			}
			s := seen[a.id]
			switch {
			case s == nil || flight.Forgetful && timeMS-s.lastMS > keptMS:
				if lastID++; a.fallen {
					windfalls++
				}
				s = &observation{diameterM: a.diameterM, Fruit: &schemas.Fruit{Id: lastID, Behind: !a.fallen, Windfall: a.fallen, Right: 1}}
				s.first, r.rows[lastID] = s.Fruit, int(math.Round(a.y/f.SpacingM))+1
				seen[a.id], tally.Changed = s, append(tally.Changed, s.Fruit)
			case timeMS-s.lastMS == stepMS:
				path.Right, path.Down, shared = path.Right+float32(s.right-right), path.Down+float32(s.down-down), shared+1
			case flight.Revisits:
				s.Fruit = &schemas.Fruit{Id: s.Id, Counted: s.Counted, Windfall: s.Windfall, Behind: s.Behind, Right: 1}
				tally.Revisited = append(tally.Revisited, s.Fruit)
			case timeMS-s.lastMS > forgetMS:
				s.settled = true
			}
			if s.Behind && math.Abs(a.y-pose.At.Y) < nearestM+f.SpacingM*2/3 {
				s.Counted, s.Behind, s.first.Counted, s.first.Behind, count = true, false, true, false, count+1
			}
			nearer := math.Abs(right) < math.Abs(float64(s.Right))
			if flight.Revisits {
				nearer = math.Hypot(right, down) < math.Hypot(float64(s.Right), float64(s.Down)) // a climb centres fruit too
			}
			if lengthways && !flight.Placeless {
				nearer = float32(size) > s.Size
			}
			if !s.settled && nearer {
				s.TimeMs, s.Right, s.Down, s.Size = timeMS, float32(right), float32(down), float32(size)
				centred = append(centred, s)
			}
			s.lastMS, s.right, s.down, nearness, inView = timeMS, right, down, nearness+widthsPerM, inView+1
		})
		path.Right, path.Down, path.Measured = path.Right/max(shared, 1), path.Down/max(shared, 1), shared > 0
		nearness /= max(inView, 1)
		path.FruitSize = float32(nearness * f.meanM())
		for _, s := range centred {
			if s.Triangulated = !flight.Placeless && (path.Measured || !path.Still); s.Triangulated {
				s.MeanSize = s.Size * float32(f.meanM()/s.diameterM*(depthBias+0.03*placing.NormFloat64()))
			} else if !flight.Placeless {
				s.MeanSize = s.Size * float32(math.Exp(0.15*placing.NormFloat64()))
			}
			if flight.Depths {
				s.Depth = float32(nearness*s.diameterM) / s.Size * float32(1+0.03*noise.NormFloat64())
			}
			if f.DiameterMM > 0 {
				s.Diameter = float32(s.diameterM / f.meanM())
			}
		}
		if frame > 0 && (path.Measured || !path.Still) {
			path.Turn = new(float32(math.Remainder(pose.YawDegrees-poseOf(frame-1).YawDegrees, 360) * math.Pi / 180))
		}
		if path.Measured {
			path.Stride = f.stride(poseOf(frame-1), pose, focal/nearness, focal)
		}
		if path.Pixels = uint32(flight.WidthPx); path.Measured && !flight.Placeless && pose.PitchDegrees > -70 {
			path.Horizon = new(float32(-focal * math.Tan(pose.PitchDegrees*math.Pi/180)))
		}
		tally.Path, tally.Count, tally.Windfalls, tally.TimeMs = append(tally.Path, path), count, windfalls, timeMS+stepMS

		jolt := sigmaM * math.Sqrt(1-kept*kept)
		errorX, errorY = kept*errorX+jolt*random.NormFloat64(), kept*errorY+jolt*random.NormFloat64()
		at := f.degrees(pose.At.X+errorX, pose.At.Y+errorY)
		fix := &schemas.Fix{
			TimeMs: &timeMS, UnixMs: flight.Began.UnixMilli() + timeMS, Latitude: at.Lat(), Longitude: at.Lon(), HeightM: new(float32(pose.At.Z)),
			HeadingDegrees: new(float32(math.Remainder(bearing+pose.YawDegrees, 360))), PitchDegrees: new(float32(pose.PitchDegrees)), FocalMm: float32(flight.FocalMM),
		}
		if flight.HeightErrorM != 0 {
			*fix.HeightM = float32(math.Round(10*(pose.At.Z+flight.HeightErrorM*(1+float64(timeMS)/600_000))) / 10)
		}
		if flight.Vehicle {
			fix.HeightM, fix.HeadingDegrees, fix.PitchDegrees, fix.FocalMm = nil, nil, nil, 0
		}
		if flight.Live {
			fix.TimeMs, tally.ArrivedUnixMs = nil, flight.Began.UnixMilli()+tally.StartMs+100+random.Int64N(600)
		}
		if (!flight.Live || timeMS%2000 == 0) && (!flight.Vehicle || timeMS%1000 == 0) {
			r.Telemetry.Fixes = append(r.Telemetry.Fixes, fix)
		}
	}
	r.Tallies[len(r.Tallies)-1].Last = true
	return r
}

// stride is the movement from one pose to the next, as fruit at some depth shows it.
func (f *Field) stride(from, to sim.Pose, depthM, focal float64) *schemas.Stride {
	sinYaw, cosYaw := math.Sincos(to.YawDegrees * math.Pi / 180)
	sinPitch, cosPitch := math.Sincos(to.PitchDegrees * math.Pi / 180)
	way := to.At.Minus(from.At)
	ahead, swungM := way.X*cosYaw+way.Y*sinYaw, depthM*cosPitch*math.Remainder(to.YawDegrees-from.YawDegrees, 360)*math.Pi/180
	return &schemas.Stride{
		Right: float32((way.Y*cosYaw - way.X*sinYaw + swungM) / f.meanM()), Down: float32((ahead*sinPitch - way.Z*cosPitch) / f.meanM()),
		Ahead: float32((ahead*cosPitch + way.Z*sinPitch) / focal / f.meanM()),
	}
}

// project visits the fruit in view, on the sides that face the camera. Below the treetops, only the nearest rows show.
func (f *Field) project(pose sim.Pose, flight FlightSpec, visit func(a apple, right, down, size, widthsPerM float64)) {
	sinYaw, cosYaw := math.Sincos(pose.YawDegrees * math.Pi / 180)
	sinPitch, cosPitch := math.Sincos(pose.PitchDegrees * math.Pi / 180)
	focal, pictureHeight, reachM, farM := flight.focal(), cmp.Or(flight.PictureHeight, 1), f.SpacingM, farM
	if flight.WidthPx > 0 {
		farM = min(focal*float64(flight.WidthPx)*f.meanM()/leastPx, furthestM)
	}
	if pose.At.Z-f.Slope*pose.At.X > middleM+2*tallM+f.TallerM {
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
			if flight.WidthPx > 0 && !f.shows(a, pose.At, focal*a.diameterM/depthM*float64(flight.WidthPx)) {
				continue
			}
			// Leaves hide a side that is seen at a glancing angle.
			if depthM > 0.5 && depthM < farM && math.Abs(right) < 0.5 && math.Abs(up) < pictureHeight/2 && (math.Abs(y) > 0.4*math.Abs(x) || flight.WidthPx > 0 && pose.PitchDegrees < -20 && -z > 0.4*math.Abs(x)) {
				visit(a, right, -up, focal*a.diameterM/depthM, focal/depthM)
			}
		}
	}
}

// shows reports whether a fruit is large enough in the picture, and is not hidden by the row in front.
func (f *Field) shows(a apple, from sim.Vec, pixels float64) bool {
	acrossM, topM := math.Abs(a.y-from.Y), f.Slope*a.x+middleM+tallM+f.TallerM
	frontRow := math.Round(a.y/f.SpacingM + math.Copysign(1, from.Y-a.y))
	hidden := acrossM > f.SpacingM && frontRow >= 0 && frontRow < float64(f.Rows) && a.z+(from.Z-a.z)*f.SpacingM/acrossM < topM
	return !hidden && pixels > leastPx+(mostPx-leastPx)*float64(a.id*40503%1000)/1000
}
