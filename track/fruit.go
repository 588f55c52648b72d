package track

import "bushel/schemas"

// fruit is all that is remembered of an identity.
type fruit struct {
	ID uint32
	// Into is the identity that this one was merged into, or 0.
	Into uint32

	Evidence evidence
	// Absence is the weight of the looks since it was last seen.
	Absence float32
	// Observations counts the frames that it was seen on, and Whole those on which the picture's edge did not cut it.
	Observations, Whole uint32
	// FirstLook and LastLook number the frames that it was seen on. Bit n of Seen says that it surely was, n
	// frames before LastLook.
	FirstLook, LastLook uint32
	Seen                uint64
	Depth               depth
	Height              height
	// Passed says that it was seen on a pass.
	Passed bool
	// Surveyed says that corners were triangulated while it was tracked, so that any ground in view could be found.
	Surveyed bool

	Place place
	// Settled says that the first pass is over, so Place is final.
	Settled bool
	// Likely is the calibrated score's latest word on whether it is a fruit.
	Likely bool
	// Counted and Windfall are the verdict last reported, and Moved says that Place has changed since.
	Counted, Windfall, Moved bool

	Views []uint32
}

// place is a fruit's observation nearest to the picture's centre.
type place struct {
	TimeMS                   int64
	Right, Down, Size, Depth float32
	// Afar says that the fruit was then well behind the nearest row.
	Afar bool
}

func (p place) offCentre() float32 { return p.Right*p.Right + p.Down*p.Down }

// moveTo takes a place if it is nearer the centre on the first pass.
func (f *fruit) moveTo(p place) {
	if f.Place.Size == 0 || !f.Settled && p.offCentre() < f.Place.offCentre() {
		f.Place, f.Moved = p, true
	}
}

func (f *fruit) clear() bool        { return f.Evidence.mean() >= clearScore }
func (f *fruit) worthKeeping() bool { return f.Likely || f.Evidence.mean() >= keptScore }

// tooFar says that a fruit has shrunk out of sight, as it does behind a drone that flies backwards.
func (f *fruit) tooFar(size float64) bool { return size < 0.2*float64(f.Place.Size) }

// at returns the fruit's record for a tally.
func (f *fruit) at(p place) *schemas.Fruit {
	return &schemas.Fruit{Id: f.ID, Counted: f.Counted, Windfall: f.Windfall, TimeMs: p.TimeMS, Right: p.Right, Down: p.Down, Size: p.Size, Depth: p.Depth}
}

// judge brings the totals up to date with what is known of a fruit.
func (s *scene) judge(f *fruit, out *report) {
	// A sliver at the edge has too little of a place or a look to rule out that it is known.
	sliver := f.Whole == 0 && f.Observations < 3
	near := f.Into == 0 && f.Likely && !sliver && !s.Survey.depth(f).behind()
	counted, windfall := near && !f.Height.windfall(), near && f.Height.windfall()
	if counted == f.Counted && windfall == f.Windfall && (!near || !f.Moved) {
		return
	}
	s.Count += one(counted) - one(f.Counted)
	s.Windfalls += one(windfall) - one(f.Windfall)
	f.Counted, f.Windfall, f.Moved = counted, windfall, false
	out.tally.Changed = append(out.tally.Changed, f.at(f.Place))
}

func one(when bool) uint32 {
	if when {
		return 1
	}
	return 0
}
