package place

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/spatial/r2"
)

// Pass is a sweep that shows a row side. Its places are metres along its own axis, until a row is chosen for it.
type Pass struct {
	StartMS, EndMS int32
	// Named says that the operator gave its row and side.
	Named bool
	// Seen is the fruit that the flight first saw in it. Its spots add those known from earlier passes, and leave out those
	// found on backing up.
	Seen int

	flight *Flight
	spots  []spot // in order of place
	// lowM and highM are the reach of the picture's centre, and startM and endM its first and last place.
	lowM, highM, startM, endM float64
	widthM                    float64
	// edges are where the trees are seen to stop, at the low and the high end.
	edges [2]edge

	options []option
	// look is the direction in which an option's residual is measured.
	look                     r2.Vec
	startClockMS, endClockMS int64
}

// spot is a fruit's place, and where the flight keeps it.
type spot struct {
	alongM float32
	index  uint32
}

// edge has a spread of 0 if it was not seen.
type edge struct{ alongM, spreadM float64 }

// newPass places the fruit of a sweep's time. byTime holds the flight's counted fruit in order of time.
func newPass(f *Flight, byTime []uint32, w sweep, o odometry) *Pass {
	first, last := w.samples[0], w.samples[len(w.samples)-1]
	p := &Pass{
		StartMS: first.timeMS, EndMS: last.timeMS, flight: f, widthM: o.widthM, startClockMS: first.clockMS, endClockMS: last.clockMS,
		lowM: slices.Min(o.centreM), highM: slices.Max(o.centreM), startM: o.centreM[0], endM: o.centreM[len(o.centreM)-1],
	}
	during := f.during(byTime, first.timeMS, last.timeMS)
	left, i := leavings(w.samples, o), 0
	p.spots = make([]spot, 0, len(during))
	placed := make(map[uint32]bool, min(len(during), len(f.again)))
	for _, index := range during {
		one := f.visit(index)
		for w.samples[i].timeMS < one.timeMS {
			i++
		}
		if w.samples[i].beyond || i > 0 && w.samples[i-1].beyond && one.timeMS-w.samples[i-1].timeMS < w.samples[i].timeMS-one.timeMS {
			continue
		}
		if int(index) < len(f.fruit) {
			p.Seen++
		}
		centreM := o.centreM[i]
		if i > 0 {
			centreM -= (centreM - o.centreM[i-1]) * float64(w.samples[i].timeMS-one.timeMS) / float64(w.samples[i].timeMS-w.samples[i-1].timeMS)
		}
		alongM := centreM + w.sign*float64(one.right)*widthUnit*o.widthM
		if leftMS, ok := left[cellOf(alongM)]; (!ok || one.timeMS <= leftMS) && !placed[one.id] {
			if len(f.again) > 0 {
				placed[one.id] = true
			}
			p.spots = append(p.spots, spot{float32(alongM), index})
		}
	}
	slices.SortFunc(p.spots, func(a, b spot) int { return cmp.Or(cmp.Compare(a.alongM, b.alongM), cmp.Compare(a.index, b.index)) })
	p.findEdges(w)
	return p
}

// during returns the fruit that a span of poses answers for: from just after the pose before it.
func (f *Flight) during(byTime []uint32, startMS, endMS int32) []uint32 {
	afterMS := int32(math.MinInt32)
	if i := sort.Search(len(f.poses), func(i int) bool { return f.poses[i].timeMS >= startMS }); i > 0 {
		afterMS = f.poses[i-1].timeMS
	}
	upTo := func(timeMS int32) int {
		return sort.Search(len(byTime), func(i int) bool { return f.visit(byTime[i]).timeMS > timeMS })
	}
	return byTime[upTo(afterMS):upTo(endMS)]
}

func cellOf(alongM float64) int32 { return int32(math.Floor(alongM / cellM)) }

const cellM = 0.5

// leavings returns when the camera first left each place that it had a good look at. A tracker may fail to know fruit
// again after backing up a long way, so only the first visit counts.
func leavings(samples []sample, o odometry) map[int32]int32 {
	left, visiting := map[int32]int32{}, []int32(nil)
	for i, centreM := range o.centreM {
		low, high := cellOf(centreM-leftWidths*o.widthM), cellOf(centreM+leftWidths*o.widthM)
		visiting = slices.DeleteFunc(visiting, func(cell int32) bool {
			if cell < low || cell > high {
				left[cell] = samples[i].timeMS
			}
			return cell < low || cell > high
		})
		for cell := cellOf(centreM - centralWidths*o.widthM); cell <= cellOf(centreM+centralWidths*o.widthM); cell++ {
			if !slices.Contains(visiting, cell) {
				if _, done := left[cell]; !done {
					visiting = append(visiting, cell)
				}
			}
		}
	}
	return left
}

// findEdges looks for the end of the trees: the outermost fruit, with an empty stretch in view beyond them.
func (p *Pass) findEdges(w sweep) {
	const enough, treeM = 12, 0.25
	n := len(p.spots)
	if n < enough {
		return
	}
	stepM := float64(p.spots[n-1-n/10].alongM-p.spots[n/10].alongM) / (0.8 * float64(n))
	for end, outward := range [2]float64{-1, 1} {
		outer := func(rank int) float64 { return float64(p.spots[[2]int{rank, n - 1 - rank}[end]].alongM) }
		rank := 0
		for rank < enough/2 && math.Abs(outer(rank)-outer(rank+2)) > 0.5+6*stepM { // a stray in the grass is no tree
			rank++
		}
		reachM := [2]float64{p.lowM, p.highM}[end]
		if cut := w.cutAtStart && math.Abs(p.startM-reachM) < p.widthM/2 || w.cutAtEnd && math.Abs(p.endM-reachM) < p.widthM/2; !cut {
			reachM += outward * fringeWidths * p.widthM
		}
		if outward*(reachM-outer(rank)) > 0.7+3*stepM {
			p.edges[end] = edge{outer(rank) + outward*stepM, treeM + stepM}
		}
	}
}

func (p *Pass) fruitPerM() float64 { return float64(len(p.spots)) / (p.highM - p.lowM + p.widthM) }
