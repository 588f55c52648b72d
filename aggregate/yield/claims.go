package yield

import (
	"cmp"
	"math"
	"slices"

	"bushel/aggregate/place"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// A pass takes a stretch from another only if it saw this share more there, beyond so many standard deviations of
// chance. Always taking the larger count would make a row yield more the more often it is flown.
const betterShare, betterSigmas = 0.1, 3.0

// sameLengthM is the difference within which passes are equally long, so that the later is preferred.
const sameLengthM = 5.0

// claim is a stretch of a row side, and the pass that it takes its count from.
type claim struct {
	fromM, toM float64
	pass       *place.PlacedPass
	// flight is the pass's, by its place in the survey, which is in order of time.
	flight int
	// day is 0 if the flight's is unknown, so that it neither replaces nor is replaced.
	day day
	// fallback is live video, or that of a wrong clock. It takes only what no other pass of its days shows.
	fallback bool
}

func (c claim) count() int { return c.pass.Count(c.fromM, c.toM) }

func (c claim) empty() bool { return !(c.toM > c.fromM) }

func (c claim) lengthM() float64 { return c.toM - c.fromM }

func (c claim) replaces(other claim) bool {
	return other.day != 0 && c.day-other.day > orchard.RepeatDays
}

func (c claim) within(fromM, toM float64) claim {
	c.fromM, c.toM = max(c.fromM, fromM), min(c.toM, toM)
	return c
}

// tier is claims in order along a row side, without overlap.
type tier []claim

// rank returns the order in which passes contest a side: a card's before live video, by their views, the longest, then the latest.
// The fringes of a pass's view come after all the passes' middles.
func rank(passes []claim, lengthM float64, views []schemas.View) (ranked []claim) {
	for i := range passes {
		passes[i] = passes[i].within(0, lengthM)
	}
	slices.SortFunc(passes, func(a, b claim) int {
		return cmp.Or(cmp.Compare(slices.Index(views, a.pass.View), slices.Index(views, b.pass.View)),
			cmp.Compare(math.Round((b.toM-b.fromM)/sameLengthM), math.Round((a.toM-a.fromM)/sameLengthM)),
			cmp.Compare(b.flight, a.flight), cmp.Compare(a.pass.StartMS, b.pass.StartMS))
	})
	for _, fallback := range []bool{false, true} {
		for _, c := range passes {
			if c.fallback == fallback {
				ranked = append(ranked, c)
			}
		}
		for _, c := range passes {
			if reach := c.pass; c.fallback == fallback {
				c.fromM, c.toM = reach.FromM-reach.FringeM, reach.ToM+reach.FringeM
				ranked = append(ranked, c.within(0, min(reach.FromM, lengthM)), c.within(max(reach.ToM, 0), lengthM))
			}
		}
	}
	return slices.DeleteFunc(ranked, claim.empty)
}

// latest returns the claims without the parts that another shows over orchard.RepeatDays later. By then the trees may
// have been thinned or picked, so the later pass holds even if it shows less.
func latest(claims []claim) (left []claim) {
	for _, c := range claims {
		parts := []claim{c}
		for _, later := range claims {
			if !later.replaces(c) {
				continue
			}
			var around []claim
			for _, part := range parts {
				around = append(around, part.within(part.fromM, later.fromM), part.within(later.toM, part.toM))
			}
			parts = slices.DeleteFunc(around, claim.empty)
		}
		left = append(left, parts...)
	}
	return left
}

// contestAll gives each stretch to the first of the latest claims over it, unless another saw clearly more.
func contestAll(ranked []claim) (s tier) {
	for _, c := range latest(ranked) {
		s = s.contest(c)
	}
	return s
}

// contest gives a challenger whatever part of its stretch is free, or is held by a pass that saw clearly less.
func (s tier) contest(challenger claim) tier {
	if challenger.toM <= challenger.fromM {
		return s
	}
	next, doneM := make(tier, 0, len(s)+2), math.Inf(-1)
	add := func(c claim) {
		if n := len(next) - 1; c.toM > c.fromM && n >= 0 && next[n].pass == c.pass && next[n].toM == c.fromM {
			next[n].toM = c.toM
		} else if c.toM > c.fromM {
			next = append(next, c)
		}
	}
	for _, held := range s {
		add(challenger.within(doneM, held.fromM))
		if shared := challenger.within(held.fromM, held.toM); shared.toM > shared.fromM && shared.beats(held.within(shared.fromM, shared.toM)) {
			add(held.within(held.fromM, shared.fromM))
			add(shared)
			add(held.within(shared.toM, held.toM))
		} else {
			add(held)
		}
		doneM = held.toM
	}
	add(challenger.within(doneM, challenger.toM))
	return next
}

func (c claim) beats(held claim) bool {
	ours, theirs := float64(c.count()), float64(held.count())
	return c.fallback == held.fallback && c.pass.View == held.pass.View && ours > (1+betterShare)*theirs+betterSigmas*math.Sqrt(ours)
}

// gaps returns the stretches of at least minGapM that no pass covers.
func (s tier) gaps(lengthM float64) (gaps [][2]float64) {
	doneM := 0.0
	for _, c := range append(slices.Clip(s), claim{fromM: lengthM, toM: lengthM}) {
		if c.fromM-doneM >= minGapM {
			gaps = append(gaps, [2]float64{round(doneM, 1), round(c.fromM, 1)})
		}
		doneM = c.toM
	}
	return gaps
}

func round(value float64, decimals int) float64 {
	return math.Round(value*math.Pow10(decimals)) / math.Pow10(decimals)
}
