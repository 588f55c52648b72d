package place

import (
	"cmp"
	"math"
	"slices"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// sceneRow is a row as a scene shows it, before it is known which of the map's it is.
type sceneRow struct {
	rank int
	// rightM is its line's distance to the right of the camera.
	rightM float64
	// depthM is where its fruit is nearest in the picture, and pixels the size of that fruit.
	depthM, pixels float64
}

// lineM is how far to the right of the camera the line of a fruit's row lies, since the fruit hangs in front of that.
func (at spot) lineM() float64 { return at.offset.Y + math.Copysign(canopyM, at.offset.Y) }

// rankFromAbove sorts the fruit into rows, which lie like a comb's teeth. The comb's phase follows GPS's wandering.
func (v *scene) rankFromAbove(spacingM float64) (rows []sceneRow) {
	turns := func(at spot) float64 { return (v.camera[at.sample].Y + at.lineM()) / spacingM }
	sines, cosines := make([]float64, len(v.samples)), make([]float64, len(v.samples))
	for _, at := range v.hanging {
		sin, cos := math.Sincos(2 * math.Pi * turns(at))
		weight := at.meanWidths() * at.meanWidths()
		sines[at.sample], cosines[at.sample] = sines[at.sample]+weight*sin, cosines[at.sample]+weight*cos
	}
	sines, cosines = v.smooth(v.smooth(sines)), v.smooth(v.smooth(cosines))
	phases, phase := make([]float64, len(v.samples)), 0.0
	for i := range phases {
		if math.Hypot(sines[i], cosines[i]) > 1e-12 {
			phase += math.Remainder(math.Atan2(sines[i], cosines[i])/(2*math.Pi)-phase, 1)
		}
		phases[i] = phase
	}
	for _, spots := range [][]spot{v.hanging, v.fallen} {
		for i, at := range spots {
			spots[i].rank = int(math.Round(turns(at) - phases[at.sample]))
		}
	}
	firstM := median(v.hanging, func(at spot) float64 { return at.lineM() - float64(at.rank)*spacingM })
	for rank := int((-widestM - firstM) / spacingM); firstM+float64(rank)*spacingM < widestM; rank++ {
		rows = append(rows, sceneRow{rank: rank, rightM: firstM + float64(rank)*spacingM})
	}
	return rows
}

// rankInAlley sorts the fruit into the row on the left, -1, and that on the right, 1. Fruit further off gets 0.
func (v *scene) rankInAlley(spacingM float64) []sceneRow {
	var sides [2][]spot
	for _, at := range v.hanging {
		side := int(max(math.Copysign(1, at.offset.Y), 0))
		sides[side] = append(sides[side], at)
	}
	var faceM [2]float64
	for side, spots := range sides {
		faceM[side] = median(spots, func(at spot) float64 { return math.Abs(at.offset.Y) })
	}
	// An unknown lens stretches the alley, whose true width the map gives. A side with a few strays has no face.
	alleyM, stretch, poorer := spacingM-2*canopyM, 1.0, 0
	if len(sides[1]) < len(sides[0]) {
		poorer = 1
	}
	if seen := (faceM[0] + faceM[1]) / alleyM; float64(len(sides[poorer])) > strayShare*float64(len(v.hanging)) && seen < widestAlley {
		stretch = seen
	} else {
		faceM[poorer] = max(alleyM-faceM[1-poorer], alleyM/4)
	}
	for _, spots := range [][]spot{v.hanging, v.fallen} {
		for i, at := range spots {
			if side := int(max(math.Copysign(1, at.offset.Y), 0)); math.Abs(at.offset.Y) < faceM[side]+stretch*spacingM/2 {
				spots[i].rank = 2*side - 1
			}
		}
	}
	return []sceneRow{{rank: -1, rightM: -faceM[0]/stretch - canopyM}, {rank: 1, rightM: faceM[1]/stretch + canopyM}}
}

// wellSeen returns the rows that the scene shows well, the clearest first, or else why there are none.
func (v *scene) wellSeen(g *orchard.Ground) (rows []sceneRow, why string) {
	rank := v.rankInAlley
	if v.view == schemas.ViewAbove {
		rank = v.rankFromAbove
	}
	up := func(at spot) float64 { return at.offset.Z }
	middleM, pixels := -v.dropM, v.pixels()
	bottomM, topM := quantile(v.hanging, canopyEdgeShare, up), quantile(v.hanging, 1-canopyEdgeShare, up)
	why = "the camera looks down on the rows, and none is wholly in the picture and seen from its side; fly it again with the camera aimed at one"
	for _, row := range rank(v.spacingM(g)) {
		_, _, row.depthM = v.inView(row.rightM, middleM)
		if v.view == schemas.ViewAbove {
			tilt, awayM := math.Atan2(-middleM, math.Abs(row.rightM)), math.Copysign(canopyM, row.rightM)
			_, _, nearM := v.inView(row.rightM-awayM, bottomM-edgeMarginM)
			_, _, farM := v.inView(row.rightM+awayM, topM+edgeMarginM)
			if tilt < steepTilt || tilt > mostRowTilt && !v.lengthways || max(nearM, farM) > furthestRow*row.depthM {
				continue
			}
		}
		if row.pixels = pixels * v.usual.focal * v.meanM / row.depthM; row.pixels >= fewestPixels {
			rows = append(rows, row)
		} else if !math.IsInf(row.depthM, 1) {
			why = "its fruit is too small in the picture; fly it again from nearer, or with a longer lens or a higher resolution"
		}
	}
	if len(rows) == 0 {
		return nil, why
	}
	slices.SortStableFunc(rows, func(a, b sceneRow) int { return cmp.Compare(a.depthM, b.depthM) })
	clearest, furthestM, asideM := rows[0], math.Inf(1), math.Inf(1)
	switch v.way() {
	case acrossFromAbove:
		furthestM, asideM = furthestRow*clearest.depthM, max(v.dropM/math.Tan(leastRowTilt), math.Abs(clearest.rightM))
	case alongFromAbove:
		furthestM = furthestAhead * clearest.depthM
	}
	// The rows share a factor, so the detector must do about as well on each.
	return slices.DeleteFunc(rows, func(row sceneRow) bool {
		return row.pixels < min(amplePixels, asManyPixels*clearest.pixels) || row.depthM > furthestM || math.Abs(row.rightM) > asideM
	}), ""
}

// pixels is the usual number across the picture, or plenty for boxes that came without a picture.
func (v *scene) pixels() float64 {
	const plenty = 1e4
	return cmp.Or(median(v.hanging, func(at spot) float64 { return float64(v.samples[at.sample].pixels) }), plenty)
}

// passOf makes a pass of one of a scene's rows.
func (s finder) passOf(v *scene, row sceneRow) *Pass {
	inRow := func(spots []spot) []spot {
		return slices.DeleteFunc(slices.Clone(spots), func(at spot) bool { return at.rank != row.rank })
	}
	hanging, c, o := inRow(v.hanging), v.candidate, v.lane
	c.sign, o.distanceM = math.Copysign(1, -row.rightM), math.Abs(row.rightM)-canopyM
	fromM, toM, _ := v.inView(row.rightM+c.sign*canopyM, -v.dropM)
	aheadM := (fromM + toM) / 2
	if o.widthM = toM - fromM; v.lengthways || !(fromM < toM) {
		// The row runs on out of sight, so the pass reaches as far as its fruit was placed.
		ahead, typical := func(at spot) float64 { return at.offset.X }, hanging
		if len(typical) < minRimFruit {
			typical = v.hanging
		}
		fromM, toM = quantile(typical, 0.1, ahead), quantile(typical, 0.9, ahead)
		if aheadM, o.widthM = quantile(typical, 0.5, ahead), max(toM-fromM, minPassM); c.stills() {
			aheadM = (fromM + toM) / 2
		}
	}
	o.aimM = make([]float64, len(c.samples))
	for _, camera := range v.camera {
		o.centreM = append(o.centreM, camera.X+aheadM)
	}
	p, left := s.emptyPass(c, o), leavings(c.samples, o)
	if p.View = v.view; v.lengthways {
		p.fringeM = 0
	}
	positions := func(spots []spot, kind timeline) ([]position, []uint32) {
		visits := newVisits(c, o, left, len(spots))
		for _, at := range spots {
			// What a still shows beyond its stretch would lie in a gap.
			if alongM := v.alongM(at); !c.stills() || !v.lengthways || math.Abs(alongM-o.centreM[at.sample]) < o.widthM/2 {
				visits.add(kind, at.index, at.sample, alongM)
			}
		}
		return visits.sorted(), visits.seen
	}
	p.fallen, _ = positions(inRow(v.fallen), s.fallen)
	placed, seen := positions(hanging, s.hanging)
	s.hang(p, placed, seen)
	p.findEnds(c)
	p.findOptions(c, o, s.ground)
	return p
}
