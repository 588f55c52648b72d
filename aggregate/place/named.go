package place

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/orchard"
	"bushel/schemas"
)

// addNamed makes passes of the samples that the operator spoke for, and hides those from the search for others.
func (s finder) addNamed(all []sample, n orchard.Naming) {
	from := func(seconds float64) int {
		return sort.Search(len(all), func(i int) bool { return float64(all[i].timeMS) >= 1000*seconds })
	}
	samples := all[from(n.StartSeconds):from(n.End())]
	row, err := s.ground.FindRow(n.Block, n.Row)
	if err != nil {
		s.Why = "the row that was named for it is gone: " + err.Error()
		return
	}
	sign := 1.0
	if n.Side == schemas.SideLeft {
		sign = -1
	}
	passes, contradiction := s.named(candidate{samples: samples, axis: row, sign: sign}, n)
	above := len(passes) > 0 && seemsAbove(samples)
	for _, p := range passes {
		if p.Named = true; above && p.View == schemas.ViewSide {
			p.View, p.band = schemas.ViewAbove, nil
			p.setScale(scale{})
		}
	}
	if s.Passes = append(s.Passes, passes...); contradiction != "" {
		s.Why = "it was named as row " + n.Row + ", but " + contradiction
	}
	for i := range samples {
		samples[i].row, samples[i].named, samples[i].refused = -1, true, contradiction != ""
	}
}

// named returns a naming's passes, or else how the video contradicts it.
func (s finder) named(c candidate, n orchard.Naming) (passes []*Pass, contradiction string) {
	if len(c.samples) == 0 {
		return nil, ""
	}
	if c.samples, contradiction = s.oneWay(c.samples); contradiction != "" {
		return nil, contradiction
	}
	if passes, contradiction = s.fromAbove(c); contradiction != "" || len(passes) > 0 {
		return passes, contradiction
	}
	if passes, contradiction = s.alongByGPS(slices.Clone(c.samples), c.axis, c.sign); contradiction != "" || len(passes) > 0 && n.ToM == 0 {
		return passes, contradiction
	}
	if c.widthByFruitM() == 0 {
		return nil, ""
	}
	return s.alongByVideo(c, n, passes)
}

// fromAbove returns the passes of a named video that looks down on the rows. The named row is the one nearest the picture's
// centre, and the others in view are left out.
func (s finder) fromAbove(c candidate) (passes []*Pass, contradiction string) {
	var views []rowView
	for _, v := range s.scenesOf(c.samples) {
		if v.way() != acrossFromAbove || !v.runsAlong(v.lane) {
			continue
		}
		rows, why := v.wellSeen(s.ground)
		if contradiction = cmp.Or(contradiction, why); len(rows) == 0 {
			continue
		}
		aimedM := v.dropM * v.axes.ahead.Y / -v.axes.ahead.Z
		row := slices.MinFunc(rows, func(a, b sceneRow) int { return cmp.Compare(math.Abs(a.rightM-aimedM), math.Abs(b.rightM-aimedM)) })
		p, axis, course := s.passOf(v, row), s.ground.Rows[v.axis].Course, s.ground.Rows[c.axis].Course
		var endsM [2]float64
		var rightM float64
		for end, alongM := range [2]float64{p.lowM, p.highM} {
			point, direction := axis.At(alongM)
			endsM[end], rightM, _ = course.Locate(r2.Add(point, r2.Scale(v.lane.rightM+row.rightM, orchard.RightOf(direction))))
		}
		scale := (endsM[1] - endsM[0]) / (p.highM - p.lowM)
		p.options = []option{{row: c.axis, offsetM: endsM[0] - scale*p.lowM, scale: scale, sign: c.sign}}
		passes, views = append(passes, p), append(views, rowView{p, rightM, row.rightM*scale*c.sign > 0})
	}
	if len(passes) > 0 {
		contradiction = otherSides(views)
	}
	if contradiction != "" {
		return nil, contradiction
	}
	return passes, ""
}

// alongByGPS takes only the place along the row from telemetry.
func (s finder) alongByGPS(samples []sample, row int, sign float64) (passes []*Pass, contradiction string) {
	course := s.ground.Rows[row].Course
	for i := range samples {
		one := &samples[i]
		_, rightM, direction := course.Locate(one.at)
		if one.row, one.heading = -1, r2.Scale(-sign, orchard.RightOf(direction)); one.located && math.Abs(rightM) < orchard.ReachM {
			one.row = row
		}
	}
	var views []rowView
	for _, c := range candidatesOf(samples, s.ground) {
		for c, o := range c.measured(course) {
			if !c.isPass(o) {
				continue
			}
			p := s.newPass(c, o)
			if views = append(views, rowView{p, o.rightM - sign*o.distanceM, o.backwards}); !o.backwards {
				p.options = []option{{row: row, scale: 1, sign: sign}}
				passes = append(passes, p)
			}
		}
	}
	if contradiction = otherSides(views); contradiction != "" {
		return nil, contradiction
	}
	return passes, ""
}

// alongByVideo measures a candidate by its fruit's size, and fits it to the named stretch or to the row. Any passes that
// GPS found in it only check its length.
func (s finder) alongByVideo(c candidate, n orchard.Naming, byGPS []*Pass) (passes []*Pass, contradiction string) {
	c.markBeyond()
	o := odometry{widthM: c.widthByFruitM()}
	for _, one := range c.samples {
		o.centreM = append(o.centreM, c.sign*o.widthM*(one.view-c.samples[0].view))
	}
	o.aimM, o.barometric = c.aim(o.widthM)
	lengthM := s.ground.Rows[c.axis].LengthM()
	gapM := c.layOut(o, cmp.Or(n.ToM, lengthM)-n.FromM)
	p := s.newPass(c, o)
	shown := [2]float64{slices.Min(o.centreM) - (o.widthM+gapM)/2, slices.Max(o.centreM) + (o.widthM+gapM)/2}
	for end, e := range p.ends {
		if e.sigmaM > 0 && gapM == 0 {
			shown[end] = e.alongM
		}
	}
	fromM, toM, shownM := n.FromM, n.ToM, shown[1]-shown[0]
	if toM == 0 {
		// A part of a row lies against the end where its trees stop, or else against the end that it flies away from.
		atStart := p.ends[0].sigmaM > 0 || p.ends[1].sigmaM == 0 && p.startM <= p.endM
		switch {
		case shownM >= wholeRowShare*lengthM, shownM >= shortest*lengthM && p.ends[0].sigmaM > 0 && p.ends[1].sigmaM > 0 && !c.stills():
			toM = lengthM
		case atStart:
			toM = shownM
		default:
			fromM, toM = lengthM-shownM, lengthM
		}
	}
	if contradiction = c.misfit(p, byGPS, shownM, toM-fromM, lengthM); contradiction != "" {
		return nil, contradiction
	}
	scale := (toM - fromM) / shownM
	starts := c.legs(o)
	for i, start := range starts {
		leg, end := c.leg(starts, i)
		part := o
		part.centreM, part.aimM = o.centreM[start:end], o.aimM[start:end]
		p := s.newPass(leg, part)
		p.options = []option{{row: c.axis, offsetM: fromM - scale*shown[0], scale: scale, sign: c.sign}}
		// The stretch is known, so its ends are not sought and it has no fringe.
		p.lowM, p.highM = min(p.lowM, max(p.lowM-o.widthM/2, shown[0])), max(p.highM, min(p.highM+o.widthM/2, shown[1]))
		p.ends, p.fringeM = [2]rowEnd{}, 0
		passes = append(passes, p)
	}
	return passes, ""
}
