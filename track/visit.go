package track

const (
	// An observation under nearShare of the nearest row's size is from afar, and says nothing of where the fruit hangs.
	nearShare = 0.5
	// A visit this long after a fruit's first place is another one.
	revisitMS = 2000
)

// visit is a track's near observations since it came into view. A fruit counts once in a flight, but yield goes by pass,
// and each pass must know all the fruit that it saw.
type visit struct {
	Place        place
	Observations uint32
}

func (v *visit) add(other visit) {
	if other.Observations > 0 && (v.Observations == 0 || other.Place.offCentre() < v.Place.offCentre()) {
		v.Place = other.Place
	}
	v.Observations += other.Observations
}

// leave ends a track's visit, and gives the verdict on its fruit.
func (s *scene) leave(t *track, out *report) {
	r, at := &t.Record, t.Visit.Place
	if r.Place.Afar && t.Visit.Observations > 0 {
		r.Place, r.Moved = at, true
	}
	s.judge(r, out)
	if r.Counted && !r.Settled {
		s.Coverage.add(r, s.Corner.Y)
	}
	if (r.Counted || r.Windfall) && t.Visit.Observations > 1 && at.TimeMS-r.Place.TimeMS > revisitMS {
		out.tally.Revisited = append(out.tally.Revisited, r.at(at))
	}
}
