package sim

import (
	"math"
	"math/rand/v2"
	"time"
)

const (
	usualHeight    = 540
	usualFPS       = 15
	usualGPSErrorM = 0.6
)

// Flight is one recording of an orchard. Every frame is a pure function of these fields.
type Flight struct {
	Orchard       *Orchard
	Path          Path
	Width, Height int
	FPS           float64
	// Take picks the wind, the light and the GPS error.
	Take uint64
	// GPSErrorM is the most that a fix is out by, along the rows and across them.
	GPSErrorM float64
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

// Frames is the number of frames.
func (f Flight) Frames() int { return int(f.Path.Seconds()*f.FPS) + 1 }

// TimeMS is a frame's time since the first.
func (f Flight) TimeMS(frame int) int64 { return int64(math.Round(1000 * f.seconds(frame))) }

// Surveying is the row side that a frame is meant to count. It is zero in transit.
func (f Flight) Surveying(frame int) RowSide { return f.Path[f.Path.leg(f.seconds(frame))].Surveying }

// Pose is where the camera truly is on a frame: near the path, but swaying in the wind.
func (f Flight) Pose(frame int) Pose {
	sway := f.sway(windStream, frame)
	wind := Pose{Vec{0.04 * sway(), 0.08 * sway(), 0.04 * sway()}, 0.8 * sway(), 0.4 * sway(), 0.7 * sway()}
	return f.Path.eased(f.seconds(frame)).plus(wind, 1)
}

// Exposure is a frame's brightness, about 1.
func (f Flight) Exposure(frame int) float64 { return 1 + 0.1*f.sway(lightStream, frame)() }

func (f Flight) seconds(frame int) float64 { return float64(frame) / f.FPS }

const (
	windStream = iota
	lightStream
	gpsStream
)

// sway returns a source of independent signals from -1 to 1, each of which changes smoothly from frame to frame.
func (f Flight) sway(stream uint64, frame int) func() float64 {
	random := rand.New(rand.NewPCG(f.Take, stream))
	return func() (sum float64) {
		for _, wave := range [...]struct{ hertz, share float64 }{{0.11, 0.6}, {0.37, 0.3}, {1.3, 0.1}} {
			sum += wave.share * math.Sin(2*math.Pi*(wave.hertz*f.seconds(frame)+random.Float64()))
		}
		return sum
	}
}
