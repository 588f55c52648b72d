package track

import (
	"math"

	"bushel/internal/geometry"
)

const (
	// The row behind is two to three times as far as the one in front. A fruit is in it if it is under smallShare
	// of the front row's size and under slowShare of its speed, or under tinyShare of its size at any speed.
	tinyShare, smallShare, slowShare = 0.36, 0.72, 0.62
	// Below doubtedShare of that size a fruit needs ever more evidence: at half the row's size, five times as much.
	// A higher share or power loses more fruit that is only half hidden.
	doubtedShare, doubtPower = 0.65, 6
	// tellingMove, in picture widths, is how far the row must have moved before speeds are compared.
	tellingMove = 0.05
	// upstagedShare is the size, against fruit that has just come into view, of a row that was not the nearest after all.
	upstagedShare = 0.55
	// The front row's size is learnt over so many picture widths of travel, forgotten where no fruit shows, and
	// replaced by a smaller one. That bridges missing trees; more would lose fruit on a row flown from further away.
	rowLearnt, rowForgotten, rowReplaced = 0.4, 1.5, 3
	// firstLookTravel is the travel that the first measure of that size is worth.
	firstLookTravel = 0.1
	// fewestInRow fruit make a row. Fewer may be giants, or hang on a branch that reaches out to the drone.
	fewestInRow = 3
	// In a turn at a row's end, fruit under roundedShare of the row's size hangs further along it.
	roundedShare = 0.8
	// Such a turn lasts up to turnPerPass times the travel along the row, and at most longestTurn, which is well
	// over half a circle. A longer one is the survey itself, as around a single tree.
	turnPerPass, longestTurn = 4, 3
)

// row follows the nearest row of trees.
type row struct {
	// Size is a typical fruit's diameter there, or 0 when no fruit is in view.
	Size float64
	// Remembered is that size over the last stretch, as it would appear now.
	Remembered float64
	// Followed is the travel over which it has been learnt.
	Followed float64
	// Nearer is the remembered row's relief against the fruit in view.
	Nearer float64
	// TurnLeft is how much more turning would still be a turn at its end.
	TurnLeft float64
	// FirstLook is the frame from which the camera has been followed without a break.
	FirstLook uint32
}

// depth compares a fruit with the nearest row.
type depth struct {
	// Size is its largest share of that row's fruit size: flying along an alley, every fruit starts small.
	Size float32
	// Largest is its greatest diameter, in picture widths.
	Largest float32
	// Moved and RowMoved are how far it and that row moved in the picture while it was seen.
	Moved, RowMoved float32
}

func (d depth) behind() bool {
	return d.Size < tinyShare || d.Size < smallShare && d.RowMoved > tellingMove && d.Moved < slowShare*d.RowMoved
}

// doubt is how many times the usual evidence a fruit needs, because its size suggests that it hangs in the row behind.
func (d depth) doubt() float64 { return math.Pow(max(1, doubtedShare/float64(d.Size)), doubtPower) }

func (d depth) plus(e depth) depth {
	return depth{max(d.Size, e.Size), max(d.Largest, e.Largest), d.Moved + e.Moved, d.RowMoved + e.RowMoved}
}

// layer is the fruit that dominates a frame: the nearest row's or, at a gap in that, the next one's.
type layer struct {
	size, speed, relief float64
	fruit               int
}

func layerOf(seen []*spot, speeds []float64, tracks []*track) layer {
	var sizes, paces, reliefs []geometry.Weighted
	for i, p := range seen {
		if t := tracks[i]; p != nil && p.score >= 1 && !t.Clipped {
			// By area, rows weigh the same at any distance; by score, the clearer one wins.
			weight := square(t.Size) * p.score
			sizes = append(sizes, geometry.Weighted{Value: t.Size, Weight: weight})
			if i < len(speeds) {
				paces, reliefs = append(paces, geometry.Weighted{Value: speeds[i], Weight: weight}), append(reliefs, geometry.Weighted{Value: t.Filter.Relief, Weight: weight})
			}
		}
	}
	l := layer{geometry.Median(sizes), geometry.Median(paces), geometry.Median(reliefs), len(sizes)}
	if l.fruit > 0 { // Median has sorted the sizes
		l.size = min(l.size, sizes[max(0, l.fruit-fewestInRow)].Value)
	}
	return l
}

// remember brings the row up to date with the layer in view, after the picture has moved.
func (r *row) remember(shown layer, moved similarity) {
	memory := float64(rowReplaced)
	if shown.fruit == 0 {
		memory = rowForgotten
	} else if shown.size > r.Remembered {
		memory = rowLearnt
	}
	learnt := 1 - math.Exp(-moved.travel()/memory)
	// Backing away shrinks the row. Flying along it enlarges each fruit, but not the typical one.
	r.Remembered *= min(moved.zoom(), 1)
	switch {
	case r.Remembered > 0:
		if shown.fruit > 0 {
			// The first few fruit must not outweigh all that follow them.
			r.Followed += moved.travel()
			learnt = max(learnt, moved.travel()/(r.Followed+firstLookTravel))
		}
		r.Remembered += learnt * (shown.size - r.Remembered)
	case shown.fruit >= 2*fewestInRow:
		r.Remembered = shown.size
	}
	r.Nearer = (1 - learnt) * max(0, (1+r.Nearer)/max(1+shown.relief, 0.2)-1)
}

// rounds says whether the camera is rounding the end of a row that it has flown along. It then looks down the row, at
// fruit that it sees better from beside it and would not know again.
func (r *row) rounds(moved *camera) bool {
	if !moved.turning() {
		r.TurnLeft = min(r.TurnLeft+turnPerPass*pointOf(moved.plane().Shift).Length(), longestTurn)
		return false
	}
	r.TurnLeft = max(r.TurnLeft-moved.travel(), 0)
	return r.TurnLeft > 0
}

// follow measures the nearest row on the tracks that were seen, and compares each with it. Speeds are the distances
// that the tracks moved in this step; new tracks have none.
func (r *row) follow(moved *camera, seen []*spot, speeds []float64, tracks []*track) {
	shown := layerOf(seen, speeds, tracks)
	rounding := r.rounds(moved)
	if !rounding {
		r.remember(shown, moved.plane())
	}
	speed := shown.speed
	r.Size = 0
	if shown.fruit > 0 {
		r.Size = max(shown.size, r.Remembered)
		// Smaller fruit hangs further away only if parallax agrees. Otherwise it is another variety.
		speed *= min(r.Size/shown.size, 1+r.Nearer)
	}
	for i, t := range tracks {
		// Relief is relative, and stays so to the nearest row.
		t.Filter.Relief -= shown.relief
		// At a row's end only the row behind may show at first. It is found out when a nearer one comes into view.
		share := max(t.Record.Depth.Largest, float32(t.Size)) / float32(shown.size)
		sameScene := shown.fruit >= fewestInRow && !t.Record.Settled && t.Record.LastLook >= r.FirstLook
		if sameScene && share < upstagedShare && t.Record.Depth.Size > min(share/upstagedShare, smallShare) {
			// The new row may hide it before its speed is known, so that is taken from its size.
			t.Record.Depth = depth{Size: share, Largest: t.Record.Depth.Largest, Moved: share * 2 * tellingMove, RowMoved: 2 * tellingMove}
		}
		if seen[i] == nil {
			continue
		}
		now := depth{Size: float32(t.Size / max(r.Size, t.Size)), Largest: float32(t.Size)}
		if i < len(speeds) && speed > 0 {
			now.Moved, now.RowMoved = float32(speeds[i]), float32(speed)
		}
		if rounding && now.Size < roundedShare {
			now = depth{Largest: now.Largest}
		}
		t.Record.Depth = t.Record.Depth.plus(now)
	}
}
