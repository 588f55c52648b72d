// Package verdict decides what counts. An identity does if its whole history makes it likely a fruit (evidence.go), and it is
// neither on the ground (windfall.go) nor in the row behind (rows.go). Warnings say when the count cannot be trusted.
package verdict

import (
	"cmp"

	"bushel/schemas"
	"bushel/track/caliper"
	"bushel/track/frame"
	"bushel/track/kalman"
	"bushel/track/motion"
	"bushel/track/odometry"
)

const (
	// A frame weighs as much as its viewpoint is new: its travel in picture widths, plus hoverWeight a second, up to
	// heaviestFrame. Hovering and high frame rates then add next to nothing.
	hoverWeight, heaviestFrame = 0.01, 0.25
	// longestAbsence is the most weight that misses in a row can have. Beyond it the fruit is hidden, not false.
	longestAbsence = 1
	// An observation under nearShare of the nearest row's size is from afar, and says nothing of where the fruit hangs.
	nearShare = 0.5
	// A visit this long after a fruit's first place is another one.
	revisitMS = 2000
)

// Judge keeps the totals, and what it knows of the camera's path. The zero value has seen nothing.
type Judge struct {
	Totals
	Trail trail
	Row   row
	Way   way
	// PassTravel is how much of a pass the camera has behind it. PassDistance is the row's on the latest, or 0 before the first.
	PassTravel   float64
	PassDistance float32
}

// Totals add up over a whole flight.
type Totals struct {
	Frames, Count, Windfalls uint32
	Coverage                 coverage
}

// Candidate is a track on the frame in hand. Its detection is nil if it was not seen.
type Candidate struct {
	Fruit                   *Fruit
	Filter                  *kalman.Filter
	Detection               *frame.Detection
	Place                   odometry.Place
	Size                    float64
	Clipped, Unsure, Placed bool
}

// Cut forgets the path and the row, since the trees may now be at any distance.
func (j *Judge) Cut() { j.Trail, j.Row, j.Way, j.PassTravel = nil, row{}, way{}, 0 }

// Weigh adds a frame to the record of every fruit in view, seen or not. It returns the nearest row's inverse depth.
func (j *Judge) Weigh(now *frame.Frame, candidates []Candidate, moved *motion.Model, window *odometry.Window, seconds float64) float64 {
	j.Frames++
	shown, rounding := layerOf(candidates), j.Row.rounds(moved, window.Turning())
	if !rounding {
		j.Row.remember(shown, moved)
	}
	j.followPass(moved.Travel(), window.Turning())
	weight := float32(min(moved.Travel()+hoverWeight*seconds, heaviestFrame))
	if len(j.Trail) == 0 {
		weight = 1.0 / viewsInPass // the first frame is all new
	}
	j.Trail.add(moved.Plane(), weight)
	calibration, rowDistance := calibrationOf(now.Source), float32(j.Row.Distance)
	for _, c := range candidates {
		f, p, outside := c.Fruit, c.Place, frame.Outside(c.Filter.At, now.Extent)
		f.AddHeight(p)
		f.HadParallax = f.HadParallax || window.HasParallax
		if p.Depth > 0 && outside < 0 && f.Depth.Row > 0 {
			f.Depth.Row = least(f.Depth.Row, rowDistance)
		}
		switch {
		case c.Detection != nil:
			if p.Depth > 0 {
				f.Depth = f.Depth.or(depth{float32(p.Distance), float32(p.Deviation), rowDistance, float32(j.Row.canopy(p.Diameter, rounding, window.Calibrated))})
			}
			j.observe(now, c, calibration, weight)
		case c.Placed && outside < -c.Size/2 && f.Absence < longestAbsence:
			f.Evidence.Frames, f.Absence = f.Evidence.Frames+weight, f.Absence+weight
		default:
			continue
		}
		f.Likely = f.Evidence.likely(calibration, f.Observations, now.Source.Still)
	}
	return shown.inverseDepth
}

// observe records how clearly, when and where a fruit was seen.
func (j *Judge) observe(now *frame.Frame, c Candidate, calibration *schemas.Calibration, weight float32) {
	f, d := c.Fruit, c.Detection
	if f.Observations == 0 {
		f.FirstFrame, f.Evidence.Frames = j.Frames, j.Trail.missed(d, now.Extent)
	}
	// A fruit that parallax puts deep in the canopy is larger than it looks.
	depth := j.Row.depthOf(c.Place)
	size := c.Size * max(depth, 1)
	typical := cmp.Or(j.Row.Size, size)
	f.Evidence = f.Evidence.plus(evidence{
		Frames: weight, Hits: weight, Scores: weight * float32(d.Score), Conditions: weight * conditions(calibration, now.Source, typical),
		Sizes: weight * float32(size/typical),
	})
	f.Observations, f.Seen, f.LastFrame = f.Observations+1, f.Seen<<(j.Frames-f.LastFrame)|uint64(one(!c.Unsure)), j.Frames
	f.Whole, f.Absence, f.Passed = f.Whole+one(!d.Clipped), 0, f.Passed || j.Passing()
	at := place{
		TimeMS: now.Source.TimeMs, Right: float32(d.At.X), Down: float32(d.At.Y), Size: float32(c.Size), Depth: float32(depth),
		Afar: c.Size < nearShare*j.Row.Size, Lengthways: j.Way.Lengthways(), Clipped: d.Clipped, Triangulated: c.Place.Triangulated && j.Row.Diameter > 0,
	}
	box := c.Size
	if at.Triangulated {
		box = j.Row.Diameter / c.Place.Depth
	}
	at.MeanSize = float32(caliper.WithoutMargin(box, now))
	if !at.Afar {
		f.Visit = f.Visit.plus(visit{Place: at, Observations: 1})
	}
	f.moveTo(at)
}

// Decide brings the totals up to date with what is known of a fruit, and reports it if its verdict or place has changed.
func (j *Judge) Decide(f *Fruit, tally *schemas.Tally) {
	// A sliver at the edge has too little of a place or an embedding to rule out that it is known.
	sliver := f.Whole == 0 && f.Observations < 3
	fruit, fallen := f.Into == 0 && f.Likely && !sliver, f.Height.windfall()
	near := fruit && !j.behind(f)
	counted, windfall, behind := near && !fallen, near && fallen, fruit && !near && !fallen
	if counted == f.Counted && windfall == f.Windfall && behind == f.Behind && (!near && !behind || !f.Moved) {
		return
	}
	j.Count += one(counted) - one(f.Counted)
	j.Windfalls += one(windfall) - one(f.Windfall)
	f.Counted, f.Windfall, f.Behind, f.Moved = counted, windfall, behind, false
	tally.Changed = append(tally.Changed, f.at(f.Place))
}

// Leave ends a fruit's visit, and decides on it.
func (j *Judge) Leave(f *Fruit, picture frame.Extent, tally *schemas.Tally) {
	at := f.Visit.Place
	if f.Place.Afar && f.Visit.Observations > 0 {
		f.Place, f.Moved = at, true
	}
	if f.Diameter == 0 && f.Visit.Diameter > 0 {
		f.Diameter, f.Moved = f.Visit.Diameter, true
	}
	j.Decide(f, tally)
	if f.Counted && !f.Settled {
		j.Coverage.add(f, picture.Y)
	}
	if (f.Counted || f.Windfall || f.Behind) && f.Visit.Observations > 1 && at.TimeMS-f.Place.TimeMS > revisitMS {
		tally.Revisited = append(tally.Revisited, f.at(at))
	}
	f.Visit = visit{}
}

func one(when bool) uint32 {
	if when {
		return 1
	}
	return 0
}
