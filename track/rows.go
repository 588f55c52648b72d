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
)

// row follows the nearest row of trees.
type row struct {
	// Size is a typical fruit's diameter there, or 0 when no fruit is in view.
	Size float64
	// Remembered is that size over the last stretch, as it would appear now.
	Remembered float64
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

// follow measures the nearest row on the tracks that were seen, and compares each with it. Speeds are the distances
// that the tracks moved in this step; new tracks have none.
func (r *row) follow(moved *camera, seen []*spot, speeds []float64, tracks []*track) {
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
	size, speed, relief := geometry.Median(sizes), geometry.Median(paces), geometry.Median(reliefs)
	plane := moved.plane()
	memory := float64(rowReplaced)
	if size == 0 {
		memory = rowForgotten
	} else if size > r.Remembered {
		memory = rowLearnt
	}
	learnt := 1 - math.Exp(-plane.travel()/memory)
	// Backing away shrinks the row. Flying along it enlarges each fruit, but not the typical one.
	r.Remembered *= min(plane.zoom(), 1)
	if r.Remembered == 0 && len(sizes) >= 2*fewestAnchors {
		r.Remembered = size
	} else if r.Remembered > 0 {
		r.Remembered += learnt * (size - r.Remembered)
	}
	r.Size = 0
	if size > 0 {
		r.Size = max(size, r.Remembered)
		speed *= r.Size / size
	}
	for i, t := range tracks {
		// Relief is relative, and stays so to the nearest row.
		t.Filter.Relief -= relief
		// At a row's end only the row behind may show at first. It is found out when a nearer one comes into view.
		share := max(t.Record.Depth.Largest, float32(t.Size)) / float32(size)
		sameScene := len(sizes) >= fewestAnchors && !t.Record.Settled && t.Record.LastLook >= r.FirstLook
		if sameScene && share < upstagedShare && t.Record.Depth.Size > max(share, smallShare) {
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
		t.Record.Depth = t.Record.Depth.plus(now)
	}
}
