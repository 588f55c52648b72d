package place

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// Edge is the bottom or the top of a band.
type Edge int

const (
	Bottom Edge = iota
	Top
)

// outward is the sign of a height beyond the edge.
func (e Edge) outward() float64 { return float64(2*e - 1) }

func (e Edge) opposite() Edge { return Top - e }

// band is the heights that a pass saw. They are above the place of take-off, and share the barometer's error.
type band struct {
	viewpoints []viewpoint // in order of time
	// focal and pictureHeight are in picture widths.
	widthM, focal, pictureHeight float64
	// barometric is false without a height in the telemetry. Heights then start from 0 in each candidate.
	barometric bool
	// rims are the fruit at the very bottom and top of the picture.
	rims [2][]position
}

// viewpoint is where the picture's centre met the row at one time, and the camera's pitch in radians.
type viewpoint struct {
	timeMS               int32
	centreM, aimM, pitch float32
}

// newBand returns nil if the tallies do not give the picture's height. Such a pass stands for the trees' whole height.
func newBand(c candidate, o odometry, positions []position, hanging *fruitSet) *band {
	middle := c.samples[len(c.samples)/2]
	if middle.pictureHeight == 0 {
		return nil
	}
	b := &band{widthM: o.widthM, focal: middle.focal, pictureHeight: middle.heightWidths(), barometric: o.barometric}
	for i, s := range c.samples {
		if i == 0 || i == len(c.samples)-1 || s.still || s.timeMS-b.viewpoints[len(b.viewpoints)-1].timeMS >= viewpointStepMS {
			b.viewpoints = append(b.viewpoints, viewpoint{s.timeMS, float32(o.centreM[i]), float32(o.aimM[i]), float32(s.pitch)})
		}
	}
	b.viewpoints = slices.Clone(b.viewpoints) // without append's spare capacity
	for _, at := range positions {
		down := float64(hanging.visit(at.index).down) * downUnit
		for _, edge := range [...]Edge{Bottom, Top} {
			if -edge.outward()*down > (0.5-rimShare)*b.pictureHeight {
				b.rims[edge] = append(b.rims[edge], at)
			}
		}
	}
	return b
}

// heightM returns the height of a point of the picture. Without a depth, the point is on the upright face of the row.
func (b *band) heightM(from viewpoint, down, depth float64) float64 {
	const farthest = 3 // a ray that is nearly upright would meet that face far above any tree
	sin, cos := math.Sincos(float64(from.pitch))
	if depth == 0 {
		depth = 1 / max(1+down/b.focal*sin/cos, 1.0/farthest)
	}
	return float64(from.aimM) + b.widthM*(depth*(b.focal*sin-down*cos)-b.focal*sin)
}

func (b *band) edgeM(from viewpoint, edge Edge) float64 {
	return b.heightM(from, -edge.outward()*b.pictureHeight/2, 0)
}

func (b *band) fruitHeightM(one fruit) float64 {
	i := min(sort.Search(len(b.viewpoints), func(i int) bool { return b.viewpoints[i].timeMS >= one.timeMS }), len(b.viewpoints)-1)
	from, before := b.viewpoints[i], b.viewpoints[max(i-1, 0)]
	if before.timeMS < one.timeMS && one.timeMS < from.timeMS {
		share := float32(from.timeMS-one.timeMS) / float32(from.timeMS-before.timeMS)
		from.aimM, from.pitch = from.aimM+share*(before.aimM-from.aimM), from.pitch+share*(before.pitch-from.pitch)
	}
	return b.heightM(from, float64(one.down)*downUnit, float64(one.depth)*depthUnit)
}

// edges returns the band's bottom and top along a row, as they were when the camera first came to each place. The start
// is left out, since the camera may still have been climbing.
func (b *band) edges(o *option) (edges [2]curve) {
	const stepM = 0.5
	var firsts []viewpoint
	low, high := b.viewpoints[0].centreM, b.viewpoints[0].centreM
	for i, s := range b.viewpoints {
		if s.centreM < low-stepM || s.centreM > high+stepM || len(firsts) == 0 && i == len(b.viewpoints)-1 {
			firsts, low, high = append(firsts, s), min(low, s.centreM), max(high, s.centreM)
		}
	}
	for edge := range edges {
		for _, s := range firsts {
			edges[edge] = append(edges[edge], knot{o.along(float64(s.centreM)), b.edgeM(s, Edge(edge))})
		}
		slices.SortFunc(edges[edge], func(a, b knot) int { return cmp.Compare(a.alongM, b.alongM) })
	}
	return edges
}

// endsInside reports whether the canopy is seen to end short of an edge: the rim has far less than its share of the fruit.
func (p *Pass) endsInside(edge Edge) bool {
	share := rimShare * float64(len(p.hanging))
	return share >= minRimFruit && float64(len(p.band.rims[edge])) < thinRim*share
}

// continues reports whether another pass shows more of the same trees beyond an edge, by how far telemetry puts it
// beyond. A barometer's error must not make a repeat into a second band, so the canopy has to bear it out.
func (p *Pass) continues(other *Pass, edge Edge, beyondM, bandM float64) bool {
	return p.band.barometric && other.band.barometric && beyondM > otherBandShare*bandM && !p.endsInside(edge) && !other.endsInside(edge.opposite())
}

// stacksWith reports whether two passes seem to be a low and a high one, before either has a row.
func (p *Pass) stacksWith(other *Pass) bool {
	if p.band == nil || other.band == nil {
		return false
	}
	middle := func(b *band, edge Edge) float64 { return b.edgeM(b.viewpoints[len(b.viewpoints)/2], edge) }
	return slices.ContainsFunc([]Edge{Bottom, Top}, func(edge Edge) bool {
		return p.continues(other, edge, edge.outward()*(middle(other.band, edge)-middle(p.band, edge)), middle(p.band, Top)-middle(p.band, Bottom))
	})
}

// RunsOut reports whether the canopy runs out of the picture at an edge, from one place up to another.
func (s *PlacedPass) RunsOut(edge Edge, fromM, toM float64) bool {
	if s.band == nil {
		return false
	}
	rim := float64(len(s.among(s.band.rims[edge], fromM, toM)))
	return rim >= minRimFruit && rim >= thinRim*rimShare*float64(len(s.among(s.positions, fromM, toM)))
}
