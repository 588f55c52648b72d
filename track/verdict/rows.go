package verdict

import (
	"cmp"
	"math"

	"bushel/internal/geometry"
	"bushel/track/motion"
	"bushel/track/odometry"
)

const (
	// A fruit is in the row behind if it hangs more than canopyDepth fruit diameters, about 2 m, beyond the nearest row's usual
	// fruit. Through an unknown lens, that is at most the row's own distance, since from an alley the next row is over twice as far.
	canopyDepth = 30
	// What is known of the nearest row follows nearer or larger fruit over rowLearnt picture widths of travel, and further
	// or smaller fruit over rowReplaced. That bridges missing trees; more would lose fruit on a row flown from further away.
	rowLearnt, rowReplaced = 0.4, 3
	// fewestInRow fruit make a row. Fewer may be giants, or hang on a branch that reaches out to the drone.
	fewestInRow = 3
	// In a turn at a row's end, fruit that is more than roundedShare of the row's distance beyond it hangs further along it.
	roundedShare = 0.25
	// Such a turn lasts up to turnPerPass times the travel along the row, and at most longestTurn, which is well
	// over half a circle. A longer one is the whole flight, as around a single tree.
	turnPerPass, longestTurn = 4, 3
	// A pass is passTravel picture widths of flight past fruit, without turning. It outlasts a turn or a gap of
	// passSlack. A shorter one would take the approach to the first row for a pass.
	passTravel, passSlack = 1, 0.3
)

// row follows the nearest row of trees. Its lengths in the world are in odometry's unit.
type row struct {
	// Size is a typical fruit's in the picture, and Depth is along the camera's axis. Both are 0 when no fruit is in view.
	Size, Depth float64
	// Distance and Diameter are the row's and its fruit's over the last stretch, and Followed is that stretch's length.
	Distance, Diameter, Followed float64
	// TurnLeft is how much more turning would still be a turn at its end.
	TurnLeft float64
}

// depth compares a fruit with the nearest row, at the moment that shows best that it belongs there. The zero value
// knows nothing.
type depth struct {
	// Distance is the fruit's from the camera, and Deviation is a share of that.
	Distance, Deviation float32
	// Row is the nearest row's distance then, or a nearer one's that came into view later. Canopy is its depth.
	Row, Canopy float32
}

// beyond returns how many canopies deep the fruit hangs, if it is so many deviations further than was measured.
func (d depth) beyond(deviations float64) float32 {
	return (d.Distance*float32(math.Exp(deviations*float64(d.Deviation))) - d.Row) / d.Canopy
}

// or returns the depth that was measured far better, or else the one that puts a fruit in the nearest row more surely.
func (d depth) or(e depth) depth {
	const farBetter = 4
	d.Canopy = max(d.Canopy, e.Canopy)
	e.Canopy = d.Canopy
	if d.Row == 0 || e.Row > 0 && (farBetter*e.Deviation < d.Deviation && d.Deviation > odometry.Triangulated || e.beyond(2) < d.beyond(2)) {
		return e
	}
	return d
}

// least returns the smaller of two lengths, of which 0 is unknown.
func least(a, b float32) float32 { return cmp.Or(min(a, b), a, b) }

// layer is the fruit that dominates a frame: the nearest row's or, at a gap in that, the next one's.
type layer struct {
	size, inverseDepth, depth, distance float64
	fruit                               int
}

func layerOf(candidates []Candidate) layer {
	var sizes, inverseDepths, depths, distances []geometry.Weighted
	for _, c := range candidates {
		if d := c.Detection; d != nil && d.Score >= 1 && !c.Clipped && c.Place.Depth > 0 {
			// By area, rows weigh the same at any distance; by score, the clearer one wins.
			weight := c.Size * c.Size * d.Score
			sizes = append(sizes, geometry.Weighted{Value: c.Size, Weight: weight})
			inverseDepths = append(inverseDepths, geometry.Weighted{Value: c.Filter.InverseDepth, Weight: weight})
			depths = append(depths, geometry.Weighted{Value: c.Place.Depth, Weight: weight})
			distances = append(distances, geometry.Weighted{Value: c.Place.Distance, Weight: weight})
		}
	}
	l := layer{geometry.Median(sizes), geometry.Median(inverseDepths), geometry.Median(depths), geometry.Median(distances), len(sizes)}
	if l.fruit > 0 { // Median has sorted them
		nth := min(fewestInRow, l.fruit)
		l.size, l.distance = min(l.size, sizes[l.fruit-nth].Value), max(l.distance, distances[nth-1].Value)
	}
	return l
}

// remember brings the row up to date with the layer in view, after the picture has moved.
func (r *row) remember(shown layer, moved *motion.Model) {
	r.Size, r.Depth = 0, 0
	// Backing away takes the row further. Flying along it brings each fruit nearer, but not the typical one.
	r.Distance /= min(moved.Plane().Zoom(), 1)
	if shown.fruit == 0 {
		return
	}
	diameter := shown.size * shown.depth
	if r.Followed += moved.Travel(); r.Distance == 0 {
		r.Distance, r.Diameter, r.Followed = shown.distance, diameter, 0
	}
	follow := func(known, now float64, readily bool) float64 {
		memory := float64(rowReplaced)
		if readily {
			memory = rowLearnt
		}
		// The first few fruit must not outweigh all that follow them.
		return known * math.Pow(now/known, min(moved.Travel()/min(memory, r.Followed+1.0/viewsInPass), 1))
	}
	r.Distance, r.Diameter = follow(r.Distance, shown.distance, shown.distance < r.Distance), follow(r.Diameter, diameter, diameter > r.Diameter)
	// Where the row behind fills a gap, the nearest row's fruit would look larger.
	r.Depth = shown.depth * min(r.Distance/shown.distance, 1)
	r.Size = max(diameter, r.Diameter) / r.Depth
}

// rounds says whether the camera is rounding the end of a row that it has flown along. It then looks down the row, at
// fruit that it sees better from beside it and would not know again.
func (r *row) rounds(moved *motion.Model, turning bool) bool {
	if !turning {
		shift := moved.Plane().Shift
		r.TurnLeft = min(r.TurnLeft+turnPerPass*geometry.Point{X: real(shift), Y: imag(shift)}.Length(), longestTurn)
		return false
	}
	r.TurnLeft = max(r.TurnLeft-moved.Travel(), 0)
	return r.TurnLeft > 0 && r.Distance > 0
}

// canopy returns how far beyond its distance the row reaches.
func (r *row) canopy(diameter float64, rounding, calibrated bool) float64 {
	switch {
	case rounding:
		return roundedShare * r.Distance
	case calibrated:
		return canopyDepth * diameter
	default:
		return min(canopyDepth*diameter, r.Distance)
	}
}

// depthOf returns a fruit's depth as a share of the row's, or 0 unless parallax tells it or it is plainly nearer.
func (r *row) depthOf(place odometry.Place) float64 {
	if r.Depth == 0 || !place.Triangulated && place.Depth*(1+place.Deviation) > r.Depth {
		return 0
	}
	return place.Depth / r.Depth
}

// Passing tells flight along a row from the take-off and the turns. Those show rows from afar, and their fruit would be
// counted again from near by.
func (j *Judge) Passing() bool { return j.PassTravel >= passTravel }

func (j *Judge) followPass(travel float64, turning bool) {
	if j.Row.Size == 0 || turning {
		j.PassTravel = max(j.PassTravel-travel, 0)
	} else if j.PassTravel = min(j.PassTravel+travel, passTravel+passSlack); j.Passing() {
		j.PassDistance = float32(j.Row.Distance)
	}
}

// behind is the one test for the row behind. A fruit that leaves hide looks far, so it is taken to be a deviation nearer.
// One that no pass saw is compared with the row of the latest pass too.
func (j *Judge) behind(f *Fruit) bool {
	d := f.Depth
	if !f.Passed && j.PassDistance > 0 && j.PassDistance < d.Row {
		d.Row, d.Deviation = j.PassDistance, 0 // its whole row was further, so leaves are not what made it look far
	}
	return d.Row > 0 && d.beyond(-1) > 1
}
