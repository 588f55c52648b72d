package place

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/spatial/r2"

	"bushel/schemas"
)

// Pass is a candidate that shows a row side. Its places are metres along its own axis, until a row is chosen for it.
type Pass struct {
	StartMS, EndMS int32
	// Named says that the operator gave its row and side.
	Named bool
	View  schemas.View
	// Seen is the fruit that the flight first saw in it. Its positions add those known from earlier passes, and leave out those
	// found on backing up.
	Seen int

	run *Run
	// hanging is its fruit on the trees, and fallen that on the ground, in order of place.
	hanging, fallen []position
	// revisited is the part of hanging that the flight saw more than once, and seenFirst that of Seen. Both are by
	// their places in the flight's list of such fruit.
	revisited []position
	seenFirst []uint32
	// behind is the part of hanging that the flight does not count, because it saw a nearer row too.
	behind    []position
	scale     scale
	diameters []float32
	// band is nil if the picture's height is unknown.
	band *band
	// shown is what a pass of stills shows; nil for video.
	shown [][2]float64
	// lowM and highM are the reach of the picture's centre, or of the whole of stills. startM and endM are the centre's
	// first and last place.
	lowM, highM, startM, endM float64
	// fringeM is how far the view reached beyond lowM and highM.
	widthM, fringeM float64
	// ends are where the trees are seen to stop, low and high along the axis.
	ends [2]rowEnd

	options []option
	// sameLane says that the drone came from the pass before by turning back in its lane.
	sameLane bool
	// abreast says that it shows another row in the same stretch of flight as the pass before.
	abreast bool
	// heading is the direction in which an option's residual is measured.
	heading                  r2.Vec
	startClockMS, endClockMS int64
}

// position is a fruit's place, and where the flight keeps it.
type position struct {
	alongM float32
	index  uint32
}

// rowEnd has a standard deviation of 0 if it was not seen.
type rowEnd struct{ alongM, sigmaM float64 }

func (a position) compare(b position) int {
	return cmp.Or(cmp.Compare(a.alongM, b.alongM), cmp.Compare(a.index, b.index))
}

// newPass places the fruit of a side-on candidate's time.
func (s finder) newPass(c candidate, o odometry) *Pass {
	p, left := s.emptyPass(c, o), leavings(c.samples, o)
	hanging, seen := s.positions(s.hanging, c, o, left)
	s.hang(p, hanging, seen)
	p.fallen, _ = s.positions(s.fallen, c, o, left)
	p.band = newBand(c, o, p.hanging, &s.run.hanging)
	p.findEnds(c)
	p.setScale(c.scale(s.ground.Rows[c.axis].Course))
	return p
}

func (s finder) emptyPass(c candidate, o odometry) *Pass {
	first, last := c.samples[0], c.samples[len(c.samples)-1]
	p := &Pass{
		View: schemas.ViewSide, StartMS: first.timeMS, EndMS: last.timeMS, run: s.run, startClockMS: first.clockMS, endClockMS: last.clockMS,
		lowM: slices.Min(o.centreM), highM: slices.Max(o.centreM), startM: o.centreM[0], endM: o.centreM[len(o.centreM)-1],
		widthM: o.widthM, fringeM: fringeWidths * o.widthM,
	}
	if c.stills() {
		p.shown, p.lowM, p.highM, p.fringeM = o.shown(), p.lowM-o.widthM/2, p.highM+o.widthM/2, 0
	}
	return p
}

// hang gives a pass its fruit on the trees, and the visits among which the flight saw some first.
func (s finder) hang(p *Pass, hanging []position, seen []uint32) {
	counted := hanging
	if behind := func(at position) bool { return at.index >= s.hanging.visits() }; slices.ContainsFunc(hanging, behind) {
		counted = slices.DeleteFunc(slices.Clone(hanging), behind)
		p.behind = slices.DeleteFunc(slices.Clone(hanging), func(at position) bool { return !behind(at) })
	}
	p.hanging, p.Seen = hanging, len(seen)
	p.seenFirst, p.revisited = s.revisited.firstAmong(seen, &s.run.hanging), s.revisited.among(counted, &s.run.hanging)
}

// positions places one kind of fruit, and lists that which the flight saw first in the candidate.
func (s finder) positions(kind timeline, c candidate, o odometry, left map[int32]int32) (positions []position, seen []uint32) {
	during, i := s.run.during(kind, c.samples[0].timeMS, c.samples[len(c.samples)-1].timeMS), 0
	visits := newVisits(c, o, left, len(during))
	for _, index := range during {
		one := kind.visit(index)
		for c.samples[i].timeMS < one.timeMS {
			i++
		}
		beyond := c.samples[i].beyond || i > 0 && c.samples[i-1].beyond && one.timeMS-c.samples[i-1].timeMS < c.samples[i].timeMS-one.timeMS
		// A row's first fruit shows while the row behind still fills the picture.
		if inFront := one.depth > 0 && float64(one.depth)*depthUnit < inFrontShare; beyond && !inFront {
			continue
		}
		centreM := o.centreM[i]
		if i > 0 {
			centreM -= (centreM - o.centreM[i-1]) * float64(c.samples[i].timeMS-one.timeMS) / float64(c.samples[i].timeMS-c.samples[i-1].timeMS)
		}
		alongM := centreM + c.sign*one.rightWidths()*o.widthM
		if c.stills() {
			const inside = 0.499 // of a width; deep fruit would otherwise fall in the gap beside its still
			alongM = min(max(alongM, centreM-inside*o.widthM), centreM+inside*o.widthM)
		}
		visits.add(kind, index, i, alongM)
	}
	return visits.sorted(), visits.seen
}

// visits gathers a pass's fruit of one kind, each once.
type visits struct {
	candidate
	o         odometry
	left      map[int32]int32
	placed    map[uint32]bool
	positions []position
	// seen is the visits that were the flight's first to their fruit.
	seen []uint32
}

func newVisits(c candidate, o odometry, left map[int32]int32, most int) *visits {
	return &visits{candidate: c, o: o, left: left, placed: map[uint32]bool{}, positions: make([]position, 0, most)}
}

// add takes a visit at a sample, unless the pass has shown its fruit or its place before.
func (v *visits) add(kind timeline, index uint32, sample int, alongM float64) {
	if int(index) < len(kind.first) {
		v.seen = append(v.seen, index)
	}
	if v.stills() && v.shownBefore(v.o, sample, alongM) {
		return
	}
	one := kind.visit(index)
	if leftMS, ok := v.left[cellOf(alongM)]; (!ok || one.timeMS <= leftMS) && !v.placed[one.id] {
		if len(kind.again) > 0 || kind.behind != nil && len(kind.behind.again) > 0 {
			v.placed[one.id] = true
		}
		v.positions = append(v.positions, position{float32(alongM), index})
	}
}

func (v *visits) sorted() []position {
	slices.SortFunc(v.positions, position.compare)
	return v.positions
}

// during returns the fruit that a span of poses answers for: from just after the pose before it.
func (r *Run) during(kind timeline, startMS, endMS int32) []uint32 {
	afterMS := int32(math.MinInt32)
	if i := sort.Search(len(r.poses), func(i int) bool { return r.poses[i].timeMS >= startMS }); i > 0 {
		afterMS = r.poses[i-1].timeMS
	}
	upTo := func(timeMS int32) int {
		return sort.Search(len(kind.byTime), func(i int) bool { return kind.visit(kind.byTime[i]).timeMS > timeMS })
	}
	return kind.byTime[upTo(afterMS):upTo(endMS)]
}

func cellOf(alongM float64) int32 { return int32(math.Floor(alongM / cellM)) }

const cellM = 0.5

// leavings returns when the camera first left each place that it had in the middle of its picture. A tracker may
// fail to know fruit again after backing up a long way, so only the first visit counts.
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

// findEnds looks for the end of the trees: the outermost fruit, with an empty stretch in view beyond them.
func (p *Pass) findEnds(c candidate) {
	const enough, treeM = 12, 0.25
	n := len(p.hanging)
	if n < enough {
		return
	}
	stepM := float64(p.hanging[n-1-n/10].alongM-p.hanging[n/10].alongM) / (0.8 * float64(n))
	for end, outward := range [2]float64{-1, 1} {
		outer := func(rank int) float64 { return float64(p.hanging[[2]int{rank, n - 1 - rank}[end]].alongM) }
		rank := 0
		for rank < enough/2 && math.Abs(outer(rank)-outer(rank+2)) > 0.5+6*stepM { // a stray in the grass is no tree
			rank++
		}
		reachM := [2]float64{p.lowM, p.highM}[end]
		if cut := c.cutAtStart && math.Abs(p.startM-reachM) < p.widthM/2 || c.cutAtEnd && math.Abs(p.endM-reachM) < p.widthM/2; !cut {
			reachM += outward * p.fringeM
		}
		for _, span := range p.shown {
			if span[0] <= outer(rank) && outer(rank) <= span[1] {
				reachM = span[end] // the trees may go on in the gap beyond
			}
		}
		if outward*(reachM-outer(rank)) > 0.7+3*stepM {
			p.ends[end] = rowEnd{outer(rank) + outward*stepM, treeM + stepM}
		}
	}
}

func (p *Pass) fruitPerM() float64 {
	lengthM := 0.0
	for _, span := range p.shown {
		lengthM += span[1] - span[0]
	}
	return float64(len(p.hanging)) / cmp.Or(lengthM, p.highM-p.lowM+p.widthM)
}
