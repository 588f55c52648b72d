package track

import (
	"math"

	"bushel/schemas"
)

const (
	// countedEvidence is where a fruit counts, in thresholds. It is under 1 because misses lower a mean.
	countedEvidence = 0.78
	// glimpseEvidence is where it counts on a single sighting, which nothing confirms.
	glimpseEvidence = 1.5
	// sureScore, in thresholds, is one that leaves hardly ever reach. One such glimpse in thirty looks counts.
	sureScore = 3.5
	// crowdingCost trades apples counted twice against apples in tight clusters.
	crowdingCost = 2.5
	// keptEvidence is where it is remembered, since another pass may tip it.
	keptEvidence = 0.25
	// A look weighs as much as the viewpoint is new: its travel in picture widths, plus hoverWeight a second, up to
	// heaviestLook. Hovering and high frame rates then add next to nothing.
	hoverWeight, heaviestLook = 0.01, 0.25
	// smearCost is the share of a faint fruit's score that blur and a thinner stream take, at a picture width a second.
	smearCost = 0.1
	// longestAbsence is the most weight that misses in a row can have. Beyond it the fruit is hidden, not false.
	longestAbsence = 1
)

// fruit is all that is remembered of an identity.
type fruit struct {
	ID uint32
	// Into is the identity that this one was merged into, or 0.
	Into uint32

	// Merit sums the merits of its scores, and Weight counts the looks at its place, both by the looks' weights.
	Merit, Weight float32
	// Best is its highest score away from other boxes, where it cannot have been a second box on a known fruit.
	Best float32
	// Absence is the weight of the looks since it was last seen.
	Absence float32
	// Sightings counts the frames that it was seen on, and Whole those on which the picture's edge did not cut it.
	Sightings, Whole uint32
	// FirstLook and LastLook number the frames that it was seen on. Bit n of Seen says that it surely was, n
	// frames before LastLook.
	FirstLook, LastLook uint32
	Seen                uint64
	Depth               depth
	// Glimpse is the largest that the nearest row's fruit was while it was tracked, or 0 if that was on a pass.
	Glimpse float32
	// Given says that its boxes came without pixels. They are the user's, and may be of things of any size.
	Given bool

	Place place
	// Settled says that the first pass is over, so Place is final.
	Settled bool
	// Counted is the verdict last reported, and Moved says that Place has changed since.
	Counted, Moved bool

	Views []uint32
}

// place is a fruit's sighting nearest to the picture's centre.
type place struct {
	TimeMS            int64
	Right, Down, Size float32
	// Afar says that the fruit was then well behind the nearest row.
	Afar bool
}

func (p place) offCentre() float32 { return p.Right*p.Right + p.Down*p.Down }

// merit is a score, without the smear, to the power of 1.5. A higher power favours a few clear views through a gap in
// the leaves, and makes the count depend on how often a fruit was looked at. A box on top of a better one is worth
// less, because it is often a second box on the same fruit.
func (p *spot) merit(widthsPerSecond float64) float64 {
	score := p.worth * (1 + smearCost*min(widthsPerSecond, topSpeed)) * max(1-crowdingCost*p.crowding, 0.5)
	return score * math.Sqrt(score)
}

// evidence is the power mean of a fruit's scores over all viewpoints, a miss being 0. A mean does not grow with the
// number of looks, as a best score would.
func (f *fruit) evidence() float64 {
	if f.Weight == 0 {
		return 0
	}
	return math.Cbrt(square(float64(f.Merit / f.Weight)))
}

func (f *fruit) clear() bool        { return f.evidence() >= clearScore }
func (f *fruit) worthKeeping() bool { return f.Counted || f.evidence() >= keptEvidence }

func (f *fruit) counts() bool {
	// A sliver at the edge has too little of a place or a look to rule out that it is known.
	if f.Depth.behind() || f.Whole == 0 && f.Sightings < 3 {
		return false
	}
	evidence := f.evidence()
	if !f.Given {
		evidence /= f.Depth.doubt()
	}
	if f.Sightings == 1 {
		return evidence >= glimpseEvidence || f.Best >= sureScore && evidence >= countedEvidence/2
	}
	return evidence >= countedEvidence
}

// tooFar says that a fruit has shrunk out of sight, as it does behind a drone that flies backwards.
func (f *fruit) tooFar(size float64) bool { return size < 0.2*float64(f.Place.Size) }

// weigh adds this frame to the evidence of every fruit in view, seen or not.
func (s *scene) weigh(now *sight, seen []*spot, moved *camera, seconds float64, out *report) {
	weight := float32(min(moved.travel()+hoverWeight*seconds, heaviestLook) * s.quality(seen))
	s.Trail.add(moved.plane(), weight)
	speed := moved.travel() / seconds
	for i, t := range s.Tracks {
		r, p := &t.Record, seen[i]
		if p == nil {
			if s.inView(t) && r.Absence < longestAbsence {
				r.Weight, r.Absence = r.Weight+weight, r.Absence+weight
				t.expect(0)
			}
			continue
		}
		if r.Sightings == 0 {
			r.FirstLook, r.Weight, r.Given = s.Looks, s.Trail.missed(p, s.Corner), now.frame.Scale == 0
		}
		r.Merit, r.Weight, r.Absence = r.Merit+weight*float32(p.merit(speed)), r.Weight+weight, 0
		t.expect(p.score)
		r.Sightings, r.Seen, r.LastLook = r.Sightings+1, r.Seen<<(s.Looks-r.LastLook), s.Looks
		if !t.Unsure {
			r.Seen |= 1
		}
		if p.alone {
			r.Best = max(r.Best, float32(p.score))
		}
		if !p.clipped {
			r.Whole++
		}
		at := place{s.TimeMS, float32(p.at.X), float32(p.at.Y), float32(t.Size), t.Size < nearShare*s.Row.Size}
		if !at.Afar {
			t.Visit.add(visit{at, 1})
		}
		r.moveTo(at)
		out.sight(now.frame, r.ID, now.steadied(t, p))
	}
}

func (s *scene) inView(t *track) bool {
	return t.placed() && outside(t.Filter.At, s.Corner) < -t.Size/2
}

// quality weighs a frame by how well it shows the fruit that is known to be there. A thin stream spoils the frames
// between its keyframes, and glare or a jolt can spoil any; what they hide is no sign that a fruit is false. It goes by
// plain scores, since the allowance moves with the mix of fruit in view.
func (s *scene) quality(seen []*spot) float64 {
	const benefitOfDoubt = 20 // the scores of a few good fruit
	shown, known := float64(benefitOfDoubt), float64(benefitOfDoubt)
	for i, t := range s.Tracks {
		if r := &t.Record; r.Sightings > 1 && t.Usual > 0 && r.clear() && (seen[i] != nil || s.Looks-r.LastLook <= 2) && s.inView(t) {
			known += t.Usual
			if seen[i] != nil {
				shown += seen[i].score
			}
		}
	}
	return min(max(math.Pow(shown/known, 6), 0.01), 8)
}

// moveTo takes a place if it is nearer the centre on the first pass.
func (f *fruit) moveTo(p place) {
	if f.Place.Size == 0 || !f.Settled && p.offCentre() < f.Place.offCentre() {
		f.Place, f.Moved = p, true
	}
}

// judge brings the count up to date with a fruit's evidence.
func (s *scene) judge(f *fruit, out *report) {
	counts := f.Into == 0 && f.counts() && !s.Survey.glimpsed(f)
	if counts == f.Counted && (!counts || !f.Moved) {
		return
	}
	if counts && !f.Counted {
		s.Count++
	} else if !counts {
		s.Count--
	}
	f.Counted, f.Moved = counts, false
	out.tally.Changed = append(out.tally.Changed, &schemas.Fruit{
		Id: f.ID, Counted: counts, TimeMs: f.Place.TimeMS, Right: f.Place.Right, Down: f.Place.Down, Size: f.Place.Size,
	})
}

// trail is the camera's last stretch, newest last. It tells how long a new fruit's place was in view without it.
type trail []stride

type stride struct {
	Back   similarity
	Weight float32
}

func (t *trail) add(moved similarity, weight float32) {
	const finest = longestAbsence / 50.0
	if n := len(*t) - 1; n >= 0 && (*t)[n].Weight < finest {
		(*t)[n] = stride{moved.inverse().then((*t)[n].Back), (*t)[n].Weight + weight}
		return
	}
	*t = append((*t)[max(0, len(*t)-longestAbsence/finest):], stride{moved.inverse(), weight})
}

// missed returns the weight of the earlier looks at a spot's place.
func (t trail) missed(p *spot, corner point) (weight float32) {
	at, size := p.at, p.size
	for i := len(t) - 1; i > 0 && weight < longestAbsence; i-- {
		// From much further away it was too small to find.
		if at, size = t[i].Back.apply(at), size*t[i].Back.zoom(); outside(at, corner) > -size/2 || size < 0.7*p.size {
			break
		}
		weight += t[i-1].Weight
	}
	return weight
}
