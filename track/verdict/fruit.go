package verdict

import (
	"cmp"
	"slices"

	"bushel/schemas"
)

const (
	// PlausibleScore is the mean, in thresholds, from which a track is remembered, since another pass may tip it.
	PlausibleScore = 0.2
	// keyframesPerFruit bounds the map's keyframes that a fruit leads to.
	keyframesPerFruit = 4
)

// Fruit is all that is remembered of an identity.
type Fruit struct {
	ID uint32
	// Into is the identity that this one was merged into, or 0.
	Into uint32

	Evidence evidence
	// Absence is the weight of the frames since it was last seen.
	Absence float32
	// Observations counts the frames that it was seen on, and Whole those on which the picture's edge did not cut it.
	Observations, Whole uint32
	// FirstFrame and LastFrame number the sampled frames that it was seen on. Bit n of Seen says that it surely was, n
	// frames before LastFrame.
	FirstFrame, LastFrame uint32
	Seen                  uint64
	Depth                 depth
	Height                height
	// Passed says that it was seen on a pass.
	Passed bool
	// HadParallax says that corners were triangulated while it was tracked, so that any ground in view could be found.
	HadParallax bool

	Place place
	Visit visit
	// Diameter is that of the first visit that saw it well, or 0.
	Diameter float32
	// Settled says that the first pass is over, so Place is final.
	Settled bool
	// Likely is the calibrated score's latest word on whether it is a fruit.
	Likely bool
	// Counted, Windfall and Behind are the verdict last reported, and Moved says that Place or Diameter has changed since.
	Counted, Windfall, Behind, Moved bool

	Keyframes []uint32
}

// place is the observation that tells best where a fruit hangs.
type place struct {
	TimeMS                             int64
	Right, Down, Size, Depth, MeanSize float32
	// Afar says that the fruit was then well behind the nearest row.
	Afar bool
	// Lengthways says that the camera looked along its way, and Clipped that the picture's edge cut the box.
	Lengthways, Clipped, Triangulated bool
}

// better compares two places. Fruit that crosses the picture is best placed at the centre. Fruit that the camera passes
// lengthways is there only while it is far off, and is best placed when it is nearest.
func (p place) better(q place) bool {
	const plainlyNearer = 1.2
	switch {
	case !p.Lengthways:
		return p.offCentre() < q.offCentre()
	case q.Lengthways:
		return p.MeanSize > q.MeanSize && (!p.Clipped || q.Clipped) || q.Clipped && !p.Clipped
	default:
		return p.MeanSize > plainlyNearer*q.MeanSize && !p.Clipped
	}
}

func (p place) offCentre() float32 { return p.Right*p.Right + p.Down*p.Down }

// visit is a fruit's near observations since it came into view. A fruit counts once in a flight, but yield goes by pass,
// and each pass must know all the fruit that it saw.
type visit struct {
	Place        place
	Observations uint32
	// Diameter is a share of the mean, or 0 unless the fruit was well seen.
	Diameter float32
}

func (v visit) plus(other visit) visit {
	if other.Observations > 0 && (v.Observations == 0 || other.Place.better(v.Place)) {
		v.Place = other.Place
	}
	return visit{v.Place, v.Observations + other.Observations, cmp.Or(v.Diameter, other.Diameter)}
}

// moveTo takes a place if it is better, on the first pass.
func (f *Fruit) moveTo(p place) {
	if f.Place.Size == 0 || !f.Settled && p.better(f.Place) {
		f.Place, f.Moved = p, true
	}
}

// MeanScore is over all frames that showed its place, a miss being 0. It does not grow with their number, as a best score would.
func (f *Fruit) MeanScore() float64 { return float64(f.Evidence.Scores / cmp.Or(f.Evidence.Frames, 1)) }

// Plausible says that it counts as a fruit, or yet may.
func (f *Fruit) Plausible() bool { return f.Likely || f.MeanScore() >= PlausibleScore }

// TooFar says that a fruit has shrunk out of sight, as it does behind a drone that flies backwards.
func (f *Fruit) TooFar(size float64) bool { return size < 0.2*float64(f.Place.Size) }

// AddKeyframes keeps a fruit's first keyframes, which join the passes, and its latest, which lead on from this one.
func (f *Fruit) AddKeyframes(more ...uint32) {
	all := slices.Concat(f.Keyframes, more)
	slices.Sort(all)
	f.Keyframes = slices.Compact(all)
	if extra := len(f.Keyframes) - keyframesPerFruit; extra > 0 {
		f.Keyframes = slices.Delete(f.Keyframes, keyframesPerFruit/2, keyframesPerFruit/2+extra)
	}
}

// NeverSeenWith says that no frame showed both this fruit and one that the latest lacks, as far as their records can prove.
func (f *Fruit) NeverSeenWith(absent *Fruit) bool {
	const remembered = 64
	return absent.LastFrame < f.FirstFrame ||
		f.LastFrame-max(absent.FirstFrame, f.FirstFrame) < remembered && absent.Seen<<(f.LastFrame-absent.LastFrame)&f.Seen == 0
}

// Merge gives a fruit on the latest frame both histories, under the older identity. It returns the younger one's record.
func (f *Fruit) Merge(absent *Fruit) *Fruit {
	older, younger := *absent, *f
	if older.ID > younger.ID {
		older, younger = younger, older
	}
	if older.Evidence = older.Evidence.plus(younger.Evidence); !older.Settled {
		// Within one pass, each has counted the other's detections as misses.
		older.Evidence.Frames = max(f.Evidence.Frames, absent.Evidence.Frames, older.Evidence.Hits)
	}
	older.Observations, older.Whole, older.Absence = older.Observations+younger.Observations, older.Whole+younger.Whole, 0
	older.Seen, older.LastFrame = f.Seen|absent.Seen<<(f.LastFrame-absent.LastFrame), f.LastFrame
	older.Depth, older.Height, older.Visit = older.Depth.or(younger.Depth), older.Height.plus(younger.Height), f.Visit.plus(absent.Visit)
	older.Passed, older.HadParallax, older.Likely = older.Passed || younger.Passed, older.HadParallax || younger.HadParallax, older.Likely || younger.Likely
	older.moveTo(younger.Place)
	older.Diameter = cmp.Or(older.Diameter, younger.Diameter)
	older.AddKeyframes(younger.Keyframes...)
	*f, younger.Into = older, older.ID
	return &younger
}

// at returns the fruit's record for a tally.
func (f *Fruit) at(p place) *schemas.Fruit {
	return &schemas.Fruit{
		Id: f.ID, Counted: f.Counted, Windfall: f.Windfall, Behind: f.Behind, TimeMs: p.TimeMS,
		Right: p.Right, Down: p.Down, Size: p.Size, Depth: p.Depth, Diameter: f.Diameter, MeanSize: p.MeanSize, Triangulated: p.Triangulated,
	}
}
