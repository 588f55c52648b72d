package place

import (
	"math"
	"slices"
)

// Seam is where a pass hands its trees over to another that sees beyond one of its edges.
type Seam struct {
	// Spans are the stretches on which the other sees further, in metres along the row. Without any, it is a repeat.
	Spans [][2]float64
	// Apart says that a band between the two was seen by neither.
	Apart bool
	// ours and theirs are the fruit that each saw on the other's side of the seam.
	ours, theirs []position
}

// Ours returns the first placed pass of Seams without what it hands over.
func (m *Seam) Ours(s *PlacedPass) *PlacedPass { return s.without(m.ours) }

// Theirs returns the other placed pass of Seams without what the first keeps.
func (m *Seam) Theirs(s *PlacedPass) *PlacedPass { return s.without(m.theirs) }

// overlay is two placed passes of one row side, laid over each other.
type overlay struct {
	ours, theirs         *PlacedPass
	ourEdges, theirEdges [2]curve
	// fromM and toM are the stretch that both show.
	fromM, toM float64
	// along and up lead from a place in our placed pass to the same in theirs.
	along, up curve
}

// Seams returns a placed pass's seams with another of its row side, at its bottom and its top. They depend only on the two
// passes and their row, and take milliseconds.
func (s *PlacedPass) Seams(other *PlacedPass) (seams [2]Seam) {
	v := overlay{
		ours: s, theirs: other, along: curve{{}}, up: curve{{}},
		fromM: max(s.FromM-s.FringeM, other.FromM-other.FringeM, 0), toM: min(s.ToM+s.FringeM, other.ToM+other.FringeM, s.lengthM),
	}
	if s.band == nil || other.band == nil || !(v.fromM < v.toM) {
		return seams
	}
	v.ourEdges, v.theirEdges = s.band.edges(&s.option), other.band.edges(&other.option)
	bandM := v.mean(v.bandM)
	var beyondM [2]float64
	for _, edge := range [...]Edge{Bottom, Top} {
		beyondM[edge] = v.mean(func(alongM float64) float64 { return v.beyondM(edge, alongM) })
	}
	if s.endsInside(Bottom) && s.endsInside(Top) && max(beyondM[Bottom], beyondM[Top]) < otherBandShare*bandM {
		return seams // the usual repeat needs no vote
	}
	var told [2]bool
	minScore := float32(overruleScore)
	for _, edge := range [...]Edge{Bottom, Top} {
		if told[edge] = s.continues(other.Pass, edge, beyondM[edge], bandM); told[edge] {
			minScore = refineScore
		}
	}
	registered := v.register(minScore)
	for _, edge := range [...]Edge{Bottom, Top} {
		if registered || told[edge] {
			seams[edge] = v.seam(edge)
		}
	}
	return seams
}

// metres yields the bounds of each metre, or a little less, of the shared stretch.
func (v *overlay) metres(yield func(fromM, toM float64) bool) {
	n, fromM := math.Ceil(v.toM-v.fromM), v.fromM
	for i := 1.0; i <= n; i++ {
		toM := v.toM - (v.toM-v.fromM)*(n-i)/n
		if !yield(fromM, toM) {
			return
		}
		fromM = toM
	}
}

func (v *overlay) mean(of func(alongM float64) float64) (mean float64) {
	for fromM, toM := range v.metres {
		mean += of((fromM+toM)/2) * (toM - fromM) / (v.toM - v.fromM)
	}
	return mean
}

func (v *overlay) bandM(alongM float64) float64 {
	return v.ourEdges[Top].at(alongM) - v.ourEdges[Bottom].at(alongM)
}

// theirEdgeM is an edge of their band, in our heights.
func (v *overlay) theirEdgeM(edge Edge, alongM float64) float64 {
	return v.theirEdges[edge].at(alongM+v.along.at(alongM)) - v.up.at(alongM)
}

// beyondM is how much further they see at an edge.
func (v *overlay) beyondM(edge Edge, alongM float64) float64 {
	return edge.outward() * (v.theirEdgeM(edge, alongM) - v.ourEdges[edge].at(alongM))
}

// register replaces telemetry's word by the pattern of the fruit, if a few probes along the stretch find it. They try
// every shift at which the pictures overlap, since another place of take-off can put a height out by any amount.
func (v *overlay) register(minScore float32) bool {
	var along, up curve
	probes := min(math.Ceil((v.toM-v.fromM)/probeM), maxProbes)
	stepM := (v.toM - v.fromM) / probes
	for i := range int(probes) {
		middleM, halfM := v.fromM+(float64(i)+0.5)*stepM, min(stepM, probeM)/2
		lowestM, highestM := v.theirEdges[Bottom].at(middleM)-v.ourEdges[Top].at(middleM), v.theirEdges[Top].at(middleM)-v.ourEdges[Bottom].at(middleM)
		if !(lowestM < highestM) {
			continue
		}
		ours, theirs := v.ours.points(middleM-halfM, middleM+halfM), v.theirs.points(middleM-halfM-endSlackM, middleM+halfM+endSlackM)
		if shift, found := register(ours, theirs, (lowestM+highestM)/2, min((highestM-lowestM)/2, tallestM), minScore); found {
			along, up = append(along, knot{middleM, shift.alongM}), append(up, knot{middleM, shift.heightM})
		}
	}
	if len(up) > 0 {
		v.along, v.up = along, up
	}
	return len(up) > 0
}

// seam cuts the overlap at one height for both, so that fruit which only one of them found adds nothing. The cut keeps
// clear of both pictures' edges, where the nearer fruit is out of view.
func (v *overlay) seam(edge Edge) (m Seam) {
	var cut curve
	apartM := 0.0
	for fromM, toM := range v.metres {
		alongM := (fromM + toM) / 2
		edgeM := v.ourEdges[edge].at(alongM)
		overlapM := edge.outward() * (edgeM - v.theirEdgeM(edge.opposite(), alongM))
		cut = append(cut, knot{alongM, edgeM - edge.outward()*min(overlapM/2, edgeMarginM)})
		if !(v.beyondM(edge, alongM) > edgeMarginM) {
			continue
		}
		if last := len(m.Spans) - 1; last >= 0 && m.Spans[last][1] == fromM {
			m.Spans[last][1] = toM
		} else {
			m.Spans = append(m.Spans, [2]float64{fromM, toM})
		}
		apartM -= overlapM
	}
	if len(m.Spans) == 0 {
		return m
	}
	m.Apart = apartM > 0
	m.ours = slices.Clone(slices.DeleteFunc(slices.Clone(v.ours.positions), func(at position) bool {
		p := v.ours.point(at)
		return edge.outward()*(p.heightM-cut.at(p.alongM)) <= 0
	}))
	m.theirs = slices.Clone(slices.DeleteFunc(slices.Clone(v.theirs.positions), func(at position) bool {
		p := v.theirs.point(at)
		alongM := p.alongM - v.along.at(p.alongM)
		return edge.outward()*(p.heightM-v.up.at(alongM)-cut.at(alongM)) > 0
	}))
	return m
}
