package place

import (
	"cmp"
	"slices"
)

// Claim is a stretch of a placed pass whose fruit is in the visible count.
type Claim struct {
	Pass       *PlacedPass
	FromM, ToM float64
}

// Uses says what became of a flight's fruit. Used, Repeated, Transit and Unplaced add up to its count, and Used and
// UsedAgain to that of its claims. Why says why fruit is unplaced.
type Uses struct {
	Used, UsedAgain, Repeated, Transit, Unplaced int
	Why                                          string
}

// fate is what became of a visit to a fruit. A fruit has the greatest of its visits'.
type fate uint8

const (
	// inPass stands until the pass has a row.
	inPass fate = iota
	transit
	unplaced
	repeated
	// uncounted fruit was taken back after a visit to it had been reported.
	uncounted
)

// revisited is the fruit that a flight saw more than once. Only that must be followed singly; the rest is counted.
type revisited struct {
	ids []uint32 // in order
	// fates are those of the first visits.
	fates []fate
}

func (c *fruitSet) revisited() (r revisited) {
	for _, one := range c.again {
		r.ids = append(r.ids, one.id)
	}
	slices.Sort(r.ids)
	r.ids = slices.Clone(slices.Compact(r.ids))
	r.fates = make([]fate, len(r.ids))
	for i, id := range r.ids {
		r.fates[i] = uncounted
		if _, counted := c.find(id); counted {
			r.fates[i] = transit
		}
	}
	return r
}

// among returns the positions of revisited fruit, with its place in ids for an index.
func (r revisited) among(positions []position, c *fruitSet) (some []position) {
	for i := 0; i < len(positions) && len(r.ids) > 0; i++ {
		if n, found := slices.BinarySearch(r.ids, c.visit(positions[i].index).id); found {
			some = append(some, position{positions[i].alongM, uint32(n)})
		}
	}
	return some
}

// firstAmong returns the places in ids of the fruit whose first visit is among some.
func (r revisited) firstAmong(visits []uint32, c *fruitSet) (some []uint32) {
	for i := 0; i < len(visits) && len(r.ids) > 0; i++ {
		if n, found := slices.BinarySearch(r.ids, c.visit(visits[i]).id); found && int(visits[i]) < len(c.first) {
			some = append(some, uint32(n))
		}
	}
	return some
}

func (r revisited) mark(some []uint32, as fate) {
	for _, n := range some {
		r.fates[n] = as
	}
}

// Uses sorts each of a flight's fruit once, given its passes as Choose laid them and the claims on those, which must not
// overlap on one pass. It takes time only for each pass and claim, and for fruit that was seen more than once.
func (f *PlacedFlight) Uses(placed []PlacedPass, claims []Claim) Uses {
	var counts [uncounted + 1]int
	counts[transit], counts[unplaced] = f.Transit, f.Unplaced
	fates, times := slices.Clone(f.revisited.fates), make([]int32, len(f.revisited.ids))
	for _, first := range fates {
		counts[first]--
	}
	raise := func(positions []position, to fate) {
		for _, at := range positions {
			fates[at.index] = max(fates[at.index], to)
		}
	}
	for i := range placed {
		p := &placed[i]
		if raise(p.revisited, unplaced); p.Row == NoRow {
			counts[unplaced] += p.Seen - len(p.seenFirst)
			continue
		}
		onRow := p.among(p.revisited, 0, p.lengthM)
		raise(onRow, repeated)
		counts[unplaced] += p.Astray() - (len(p.revisited) - len(onRow))
	}
	var u Uses
	for _, c := range claims {
		p := c.Pass
		u.Used, u.UsedAgain = u.Used+p.Count(c.FromM, c.ToM), u.UsedAgain+len(p.among(p.behind, c.FromM, c.ToM))
		for _, at := range p.among(p.revisited, c.FromM, c.ToM) {
			times[at.index]++
		}
		for _, at := range f.revisited.among(p.among(p.ceded, c.FromM, c.ToM), &p.run.hanging) {
			times[at.index]--
		}
	}
	for n, last := range fates {
		if u.UsedAgain += int(times[n]); times[n] > 0 && last != uncounted {
			u.UsedAgain--
		} else {
			counts[last]++
		}
	}
	u.Used, u.Transit, u.Unplaced = u.Used-u.UsedAgain, counts[transit], counts[unplaced]
	if u.Repeated = f.count - u.Used - u.Transit - u.Unplaced; u.Unplaced > 0 {
		u.Why = cmp.Or(f.Why, "some of its fruit hangs where the orchard's map has no row; check the map")
	}
	return u
}
