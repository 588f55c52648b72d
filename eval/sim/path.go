package sim

import (
	"math"
	"slices"
	"sort"
)

const (
	// turnDegreesPerSecond is as fast as the drone turns.
	turnDegreesPerSecond = 60
	// easeSeconds is how long before and after a waypoint the drone rounds it off.
	easeSeconds = 0.4
)

// Path is a drone's route, in order of time from 0. Between waypoints it flies straight and turns evenly.
// Its heights are above the ground, so a flight follows the terrain.
type Path []Waypoint

type Waypoint struct {
	Seconds float64
	Pose
	// Target is the row side that the way here is meant to count. It is zero in transit.
	Target RowSide
}

func Start(pose Pose) Path { return Path{{Pose: pose}} }

// Seconds is the path's length in time.
func (p Path) Seconds() float64 { return p.last().Seconds }

// To adds a leg of transit.
func (p Path) To(pose Pose, metresPerSecond float64) Path {
	return p.Along(RowSide{}, pose, metresPerSecond)
}

// Along adds a leg that is meant to count a row side.
func (p Path) Along(side RowSide, pose Pose, metresPerSecond float64) Path {
	from := p.last()
	turn := max(math.Abs(pose.YawDegrees-from.YawDegrees), math.Abs(pose.PitchDegrees-from.PitchDegrees))
	seconds := max(pose.At.Minus(from.At).Length()/metresPerSecond, turn/turnDegreesPerSecond)
	return append(slices.Clip(p), Waypoint{from.Seconds + seconds, pose, side})
}

func (p Path) Hover(seconds float64) Path {
	stay := p.last()
	stay.Seconds += seconds
	return append(slices.Clip(p), stay)
}

func (p Path) last() Waypoint { return p[len(p)-1] }

// leg returns the place of the waypoint that the drone is flying to.
func (p Path) leg(seconds float64) int {
	return sort.Search(len(p)-1, func(i int) bool { return p[i].Seconds > seconds })
}

func (p Path) sharp(seconds float64) Pose {
	i := p.leg(seconds)
	if i == 0 || seconds >= p.Seconds() {
		return p[i].Pose
	}
	share := (seconds - p[i-1].Seconds) / (p[i].Seconds - p[i-1].Seconds)
	return Pose{}.plus(p[i-1].Pose, 1-share).plus(p[i].Pose, share)
}

// eased averages the path under a raised cosine, as inertia would.
func (p Path) eased(seconds float64) Pose {
	const steps = 8
	var mean Pose
	for i := -steps; i <= steps; i++ {
		share := float64(i) / steps
		mean = mean.plus(p.sharp(seconds+share*easeSeconds), (1+math.Cos(share*math.Pi))/(2*steps))
	}
	return mean
}
