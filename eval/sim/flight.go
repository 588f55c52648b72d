package sim

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"
)

const (
	usualHeight    = 540
	usualFPS       = 15
	usualGPSErrorM = 0.6
	usualDetailM   = 9.0
	// overCanopyM above the canopy's middle, a camera sees over the nearest rows.
	overCanopyM = 3.2
)

// Flight is one recording of an orchard. Every frame is a pure function of these fields.
type Flight struct {
	Orchard       *Orchard
	Path          Path
	Width, Height int
	FPS           float64
	// FocalMM is for 36 mm across the picture's long side; 0 takes 24.
	FocalMM float64
	// PitchDegrees and RollDegrees tilt the camera throughout, on top of the path's own. Pitch is positive upward.
	PitchDegrees, RollDegrees float64
	// Take picks the wind, the light and the GPS error.
	Take uint64
	// GPSErrorM is the most that a fix is out by, along the rows and across them.
	GPSErrorM float64
	// Vehicle puts the camera on a vehicle, which jolts, and whose only telemetry is a GPX track.
	Vehicle bool
	// Began is the drone's clock at the first frame.
	Began time.Time
}

// NewFlight returns a flight at 960x540 and 15 frames a second, on which near fruit is about 25 px wide.
func NewFlight(orchard *Orchard, path Path) Flight {
	return Flight{
		Orchard: orchard, Path: path, Width: usualHeight * 16 / 9, Height: usualHeight, FPS: usualFPS, GPSErrorM: usualGPSErrorM,
		Began: time.Date(2026, time.September, 10, 10, 0, 0, 0, time.UTC),
	}
}

func (f Flight) Frames() int { return int(f.Path.Seconds()*f.FPS) + 1 }

// TimeMS is a frame's time since the first.
func (f Flight) TimeMS(frame int) int64 { return int64(math.Round(1000 * f.seconds(frame))) }

// Target is the row side that a frame is meant to count. It is zero in transit.
func (f Flight) Target(frame int) RowSide { return f.Path[f.Path.leg(f.seconds(frame))].Target }

// Pose is where the camera truly is on a frame: near the path, but swaying in the wind.
func (f Flight) Pose(frame int) Pose {
	sway := f.sway(windStream, frame)
	wind := Pose{Vec{0.04 * sway(), 0.08 * sway(), 0.04 * sway()}, 0.8 * sway(), 0.4 * sway(), 0.7 * sway()}
	pose := f.Path.eased(f.seconds(frame)).plus(wind, 1).plus(Pose{PitchDegrees: f.PitchDegrees, RollDegrees: f.RollDegrees}, 1)
	if f.Vehicle {
		jolt := f.waves(joltStream, frame, [...]wave{{0.7, 0.4}, {1.9, 0.4}, {4.3, 0.2}})
		pose = pose.plus(Pose{Vec{0, 0.03 * jolt(), 0.05 * jolt()}, 1.5 * jolt(), 2.5 * jolt(), 2.5 * jolt()}, 1)
	}
	pose.At = f.terrain().lift(pose.At)
	return pose
}

// Camera is the true camera of a frame.
func (f Flight) Camera(frame int) *Camera {
	return NewCamera(f.Pose(frame), f.focalMM(), f.Width, f.Height)
}

// DetailM is how far off a tree still shows its fruit and every leaf on a frame. That takes in the row behind the
// target, and reaches further through a longer lens.
func (f Flight) DetailM(frame int) float64 {
	rangeM := usualDetailM * max(f.focalMM()/usualFocalMM, 1)
	if to := f.Path[f.Path.leg(f.seconds(frame))]; to.Target.Row > 0 {
		rangeM = max(rangeM, usualDetailM+math.Abs(to.At.Y-rowY(to.Target.Row))-standOffM)
	}
	if overM := f.Pose(frame).At.Z - f.terrain().HeightM(f.Pose(frame).At) - usualMiddleM; overM > overCanopyM {
		rangeM = max(rangeM, 3*overM) // from over the canopy, every row in the picture shows
	}
	return rangeM + f.Orchard.canopy.reachM - usualReachM
}

func (f Flight) focalMM() float64 { return cmp.Or(f.FocalMM, usualFocalMM) }

// terrain is level for a flight without an orchard, which still has poses and telemetry.
func (f Flight) terrain() Terrain {
	if f.Orchard == nil {
		return Terrain{}
	}
	return f.Orchard.Terrain
}

// Exposure is a frame's brightness, about 1.
func (f Flight) Exposure(frame int) float64 { return 1 + 0.1*f.sway(lightStream, frame)() }

func (f Flight) seconds(frame int) float64 { return float64(frame) / f.FPS }

const (
	windStream = iota
	lightStream
	gpsStream
	joltStream
)

// sway returns a source of independent signals from -1 to 1, each of which changes smoothly from frame to frame.
func (f Flight) sway(stream uint64, frame int) func() float64 {
	return f.waves(stream, frame, [...]wave{{0.11, 0.6}, {0.37, 0.3}, {1.3, 0.1}})
}

type wave struct{ hertz, share float64 }

func (f Flight) waves(stream uint64, frame int, waves [3]wave) func() float64 {
	random := rand.New(rand.NewPCG(f.Take, stream))
	return func() (sum float64) {
		for _, wave := range waves {
			sum += wave.share * math.Sin(2*math.Pi*(wave.hertz*f.seconds(frame)+random.Float64()))
		}
		return sum
	}
}
