package place

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"bushel/internal/orchard"
)

// PlacedFlight is one flight over one orchard: its passes, and what became of its other fruit.
type PlacedFlight struct {
	Passes []*Pass
	// Transit is the fruit first seen between passes. Unplaced is that which could be anywhere, and Why says why. A pass
	// may see either again, which Uses allows for.
	Transit, Unplaced int
	Why               string
	// From and To are where the drone was first and last located, if it has passes that are not named.
	From, To r2.Vec
	// ClockOffsetMS is how far its log's clock was found to be ahead of the video's.
	ClockOffsetMS int64

	count     int
	revisited revisited
}

const nameIt = "; name its row and side"

// Find cuts a flight into passes. The result holds until the flight, its telemetry, the orchard or the namings change.
func Find(r *Run, t *Telemetry, g *orchard.Ground, namings []orchard.Naming) *PlacedFlight {
	samples, offsetMS, why := samplesOf(r, t, g)
	correctHeadings(samples)
	findRows(samples, g)
	s := finder{PlacedFlight: &PlacedFlight{ClockOffsetMS: offsetMS, count: r.Count(), revisited: r.hanging.revisited()}, run: r, ground: g, hanging: r.hanging.timeline(), fallen: r.fallen.timeline(), behind: r.behind().timeline()}
	for _, naming := range namings {
		s.addNamed(samples, naming)
	}
	scenes := s.scenesOf(samples)
	deriveHeadings(samples, g)
	hide(samples, scenes)
	s.addFound(candidatesOf(samples, g))
	if whyNot := s.addScenes(scenes); len(s.Passes) == 0 && whyNot != "" {
		s.Why, why = cmp.Or(s.Why, whyNot), whyNot
	}
	slices.SortStableFunc(s.Passes, func(a, b *Pass) int { return cmp.Compare(a.StartMS, b.StartMS) })
	s.account(samples, why)
	return s.PlacedFlight
}

type finder struct {
	*PlacedFlight
	run                     *Run
	ground                  *orchard.Ground
	hanging, fallen, behind timeline
}

// addFound keeps the candidates that show a row side.
func (s finder) addFound(candidates []candidate) {
	var kept []candidate
	var passes []*Pass
	for _, c := range candidates {
		if middle := c.samples[len(c.samples)/2].row; middle != c.axis && facing(c.samples[len(c.samples)/2], middle, s.ground) != 0 {
			c.axis, c.sign = middle, facing(c.samples[len(c.samples)/2], middle, s.ground)
		}
		for c, o := range c.measured(s.ground.Rows[c.axis].Course) {
			if !c.isPass(o) {
				continue
			}
			p := s.newPass(c, o)
			if o.backwards {
				s.Unplaced, s.Why = s.Unplaced+p.Seen, "the telemetry's heading contradicts the video's motion"+nameIt
				s.revisited.mark(p.seenFirst, unplaced)
				continue
			}
			o.distanceM = c.likelyDistanceM(o.distanceM, s.ground)
			p.findOptions(c, o, s.ground)
			p.sameLane = c.turned
			kept, passes = append(kept, c), append(passes, p)
		}
	}
	if !slices.ContainsFunc(passes, func(p *Pass) bool { return p.fruitPerM() >= bareFruitPerM }) {
		return
	}
	for i, p := range passes {
		overhead := false
		for j, other := range passes {
			working := other.fruitPerM() >= bareFruitPerM && other.highM-other.lowM > min(p.highM-p.lowM, 2*closeM)/2
			// A high pass along tall trees faces their fruit as the low one does, and from as near.
			high := p.stacksWith(other) && p.fruitPerM() >= bareFruitPerM && p.widthM < nearAgain*other.widthM && !kept[i].steeper(kept[j])
			overhead = overhead || working && j != i && !high && kept[i].overhead(kept[j], other.fruitPerM() > 2*p.fruitPerM())
		}
		if !overhead {
			s.Passes = append(s.Passes, p)
		}
	}
}

// isPass reports whether a candidate runs along the rows, and near enough to count them from the side.
func (c candidate) isPass(o odometry) bool {
	return c.runsAlong(o) && o.distanceM > 0 && o.distanceM <= maxDistanceM
}

// runsAlong reports whether a candidate runs along the rows, slowly enough to count them. Stills have no speed, and one is enough.
func (c candidate) runsAlong(o odometry) bool {
	first, last := c.samples[0], c.samples[len(c.samples)-1]
	flownM := 0.0
	for _, s := range c.samples {
		flownM = max(flownM, r2.Norm(r2.Sub(s.at, first.at)))
	}
	seconds := float64(max(last.clockMS-first.clockMS, int64(last.timeMS-first.timeMS))) / 1000
	crossing := o.driftM > laneM*0.8 && o.driftM > maxDrift*flownM
	return (c.stills() || flownM >= minPassM && flownM <= maxSpeedMPS*seconds) && !crossing
}

// account sorts the fruit that is in no pass into transit and unplaced.
func (s finder) account(samples []sample, why string) {
	rest, lost, near := s.run.Count()-s.Unplaced, 0, false
	for _, p := range s.Passes {
		rest -= p.Seen
		s.revisited.mark(p.seenFirst, inPass)
	}
	for _, one := range samples {
		if one.located {
			if s.To = one.at; s.From == (r2.Vec{}) {
				s.From = one.at
			}
			near = near || one.row >= 0
		}
		if (one.refused || !one.located) && !slices.ContainsFunc(s.Passes, func(p *Pass) bool { return p.StartMS <= one.timeMS && one.timeMS <= p.EndMS }) {
			lost += s.lose(one.timeMS, one.timeMS)
		}
	}
	switch {
	case len(s.Passes) > 0:
		why = cmp.Or(why, "part of the flight has no telemetry")
	case why != "":
		lost = rest
	case overBareBlock(samples, s.ground):
		lost, s.Why = rest, cmp.Or(s.Why, "its block has no rows yet")
	case near:
		lost, why = rest, "no part of the flight runs along a row with the camera facing it"
	default:
		lost, why = rest, "the flight keeps outside the orchard's rows"
	}
	for n, first := range s.revisited.fates {
		if first == transit && lost == rest {
			s.revisited.fates[n] = unplaced
		}
	}
	if s.Transit, s.Unplaced = rest-lost, s.Unplaced+lost; lost > 0 {
		s.Why = cmp.Or(s.Why, why+nameIt)
	}
}

// lose returns the number of fruit that a span of poses saw first, and marks it as unplaced.
func (s finder) lose(startMS, endMS int32) int {
	visits := s.run.during(s.hanging, startMS, endMS)
	s.revisited.mark(s.revisited.firstAmong(visits, &s.run.hanging), unplaced)
	return s.hanging.firsts(visits)
}
