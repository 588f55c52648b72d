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
	for _, p := range passes {
		p.Named = true
	}
	if s.Passes = append(s.Passes, passes...); contradiction != "" {
		s.Why = "it was named as row " + n.Row + ", but " + contradiction
	}
	for i := range samples {
		samples[i].row, samples[i].refused = -1, contradiction != ""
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
	if passes, contradiction = s.alongByGPS(slices.Clone(c.samples), c.axis, c.sign); contradiction != "" || len(passes) > 0 && n.ToM == 0 {
		return passes, contradiction
	}
	if c.widthByFruitM() == 0 {
		return nil, ""
	}
	return s.alongByVideo(c, n, passes)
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
