package track

import (
	"cmp"
	"math"

	"bushel/internal/geometry"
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
	// over half a circle. A longer one is the survey itself, as around a single tree.
	turnPerPass, longestTurn = 4, 3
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

// behind is the one test for the row behind. A fruit that leaves hide looks far, so it has the benefit of the doubt.
func (d depth) behind() bool { return d.Row > 0 && d.beyond(-1) > 1 }

// against returns the depth against a row that may be nearer.
func (d depth) against(rowDistance float32) depth {
	if d.Row > 0 {
		d.Row = least(d.Row, rowDistance)
	}
	return d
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
	size, relief, depth, distance float64
	fruit                         int
}

func layerOf(tracks []*track, seen []*spot, places []odometry.Place) layer {
	var sizes, reliefs, depths, distances []geometry.Weighted
	for i, p := range seen {
		if t := tracks[i]; p != nil && p.score >= 1 && !t.Clipped && places[i].Depth > 0 {
			// By area, rows weigh the same at any distance; by score, the clearer one wins.
			weigh := func(values *[]geometry.Weighted, value float64) {
				*values = append(*values, geometry.Weighted{Value: value, Weight: square(t.Size) * p.score})
			}
			weigh(&sizes, t.Size)
			weigh(&reliefs, t.Filter.Relief)
			weigh(&depths, places[i].Depth)
			weigh(&distances, places[i].Distance)
		}
	}
	l := layer{geometry.Median(sizes), geometry.Median(reliefs), geometry.Median(depths), geometry.Median(distances), len(sizes)}
	if l.fruit > 0 { // Median has sorted them
		nth := min(fewestInRow, l.fruit)
		l.size, l.distance = min(l.size, sizes[l.fruit-nth].Value), max(l.distance, distances[nth-1].Value)
	}
	return l
}

// remember brings the row up to date with the layer in view, after the picture has moved.
func (r *row) remember(shown layer, moved *camera) {
	r.Size, r.Depth = 0, 0
	// Backing away takes the row further. Flying along it brings each fruit nearer, but not the typical one.
	r.Distance /= min(moved.plane().zoom(), 1)
	if shown.fruit == 0 {
		return
	}
	diameter := shown.size * shown.depth
	if r.Followed += moved.travel(); r.Distance == 0 {
		r.Distance, r.Diameter, r.Followed = shown.distance, diameter, 0
	}
	follow := func(known, now float64, readily bool) float64 {
		memory := float64(rowReplaced)
		if readily {
			memory = rowLearnt
		}
		// The first few fruit must not outweigh all that follow them.
		return known * math.Pow(now/known, min(moved.travel()/min(memory, r.Followed+1.0/viewsInPass), 1))
	}
	r.Distance, r.Diameter = follow(r.Distance, shown.distance, shown.distance < r.Distance), follow(r.Diameter, diameter, diameter > r.Diameter)
	// Where the row behind fills a gap, the nearest row's fruit would look larger.
	r.Depth = shown.depth * min(r.Distance/shown.distance, 1)
	r.Size = max(diameter, r.Diameter) / r.Depth
}

// rounds says whether the camera is rounding the end of a row that it has flown along. It then looks down the row, at
// fruit that it sees better from beside it and would not know again.
func (r *row) rounds(moved *camera, turning bool) bool {
	if !turning {
		r.TurnLeft = min(r.TurnLeft+turnPerPass*pointOf(moved.plane().Shift).Length(), longestTurn)
		return false
	}
	r.TurnLeft = max(r.TurnLeft-moved.travel(), 0)
	return r.TurnLeft > 0 && r.Distance > 0
}

// canopy returns how far beyond its distance the row reaches.
func (s *scene) canopy(diameter float64, rounding bool) float64 {
	switch {
	case rounding:
		return roundedShare * s.Row.Distance
	case s.Odometry.Calibrated:
		return canopyDepth * diameter
	default:
		return min(canopyDepth*diameter, s.Row.Distance)
	}
}

// followRow measures the nearest row on the tracks that were seen, and compares those in view with it.
func (s *scene) followRow(moved *camera, seen []*spot, places []odometry.Place) {
	shown := layerOf(s.Tracks, seen, places)
	rounding := s.Row.rounds(moved, s.Odometry.Turning())
	if !rounding {
		s.Row.remember(shown, moved)
	}
	for i, t := range s.Tracks {
		// Relief is relative, and stays so to the nearest row.
		t.Filter.Relief -= shown.relief
		r, place := &t.Record, places[i]
		r.Height, r.Surveyed = r.Height.plus(heightOf(place)), r.Surveyed || s.Odometry.Surveyed
		if place.Depth > 0 && outside(t.Filter.At, s.Corner) < 0 {
			r.Depth = r.Depth.against(float32(s.Row.Distance))
		}
		if seen[i] != nil && place.Depth > 0 {
			r.Depth = r.Depth.or(depth{float32(place.Distance), float32(place.Deviation), float32(s.Row.Distance), float32(s.canopy(place.Diameter, rounding))})
		}
	}
}

// depthOf returns a fruit's depth as a share of the row's, or 0 unless parallax tells it or it is plainly nearer.
func (r *row) depthOf(place odometry.Place) float64 {
	if r.Depth == 0 || !place.Triangulated && place.Depth*(1+place.Deviation) > r.Depth {
		return 0
	}
	return place.Depth / r.Depth
}
