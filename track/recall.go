package track

import (
	"cmp"
	"maps"
	"slices"
)

const (
	// A frame is overlaid with up to so many views that share its fruit, enough to reach past its edges after
	// several passes, and so many that look like it.
	sharedViews, alikeViews = 10, 2
	// wakeOutside is how far outside the picture a fruit is woken, so that it is ready when it comes in.
	wakeOutside = 0.25
	// sureCosine is a likeness so close that two such fruit identify a place where there are no more.
	sureCosine = 0.8
)

// recall brings back from the map the fruit that should be in or near the view. The way to a view is the fruit that
// it shares with this frame or, after a cut or a detour, the fruit that looks like this frame's new fruit.
func (t *tracker) recall() {
	tracked := make(map[uint32]*track, len(t.Tracks))
	var seen []*track
	for _, track := range t.Tracks {
		tracked[track.Record.ID] = track
		if track.Record.LastLook == t.Looks && track.Score >= 1 {
			seen = append(seen, track)
		}
	}
	shared, alike := map[uint32]int{}, map[uint32]int{}
	for _, track := range seen {
		for _, v := range track.Record.Views {
			shared[v]++
		}
	}
	// The newest tracks are the likeliest to be old fruit under a new identity.
	slices.SortStableFunc(seen, func(a, b *track) int {
		return cmp.Or(cmp.Compare(b.Record.FirstLook, a.Record.FirstLook), cmp.Compare(b.Score, a.Score))
	})
	strangers := seen[:min(len(seen), mostAnchors)]
	for _, track := range strangers {
		if twin := t.twinOf(track, tracked); twin != nil {
			for _, v := range twin.Views {
				if shared[v] < fewestAnchors {
					alike[v]++
				}
			}
		}
	}
	for _, v := range mostVoted(shared, sharedViews) {
		members := t.resolve(t.atlas.views[v], tracked)
		t.overlay(members, t.sharedPairs(members), tracked)
	}
	for _, v := range mostVoted(alike, alikeViews) {
		members := t.resolve(t.atlas.views[v], tracked)
		t.overlay(members, t.alikePairs(members, strangers), tracked)
	}
}

// member is a landmark with the record that it has ended up in, and its track, if any.
type member struct {
	landmark
	record *fruit
	track  *track
}

func (t *tracker) resolve(v view, tracked map[uint32]*track) []member {
	members := make([]member, len(v))
	for i, l := range v {
		if track := tracked[l.ID]; track != nil {
			members[i] = member{l, &track.Record, track}
		} else {
			record := t.atlas.find(l.ID)
			members[i] = member{l, record, tracked[record.ID]}
		}
	}
	return members
}

func mostVoted(votes map[uint32]int, most int) []uint32 {
	views := slices.SortedFunc(maps.Keys(votes), func(a, b uint32) int { return cmp.Or(votes[b]-votes[a], cmp.Compare(b, a)) })
	return views[:min(len(views), most)]
}

// twinOf returns the fruit astray that looks most like a track, or nil.
func (t *tracker) twinOf(stranger *track, tracked map[uint32]*track) (twin *fruit) {
	s, fewest := stranger.Look.signature(), lookalikeSigns*3/4
	for id := range t.atlas.index.like(s) {
		if f := t.atlas.fruit[id]; f.Signature.differing(s) < fewest && tracked[id].astray() && f.LastLook < stranger.Record.FirstLook {
			twin, fewest = f, f.Signature.differing(s)
		}
	}
	return twin
}

// link is a landmark and the track that it is now.
type link struct {
	pair
	relief float64 // the track's
}

func linkOf(l landmark, t *track) link {
	return link{pair{from: l.filter(), to: t.Filter.At, noise: t.Filter.AtSpread, size: t.Size, growth: t.Size / l.size()}, t.Filter.Relief}
}

func (t *tracker) sharedPairs(members []member) (links []link) {
	for _, m := range members {
		if m.track != nil && m.record.LastLook == t.Looks && !m.track.Unsure && len(links) < mostAnchors {
			links = append(links, linkOf(m.landmark, m.track))
		}
	}
	if len(links) < 2 {
		return nil
	}
	return links
}

// alikePairs links a view's fruit astray to the strangers that look like it, if enough of them lie as they did.
func (t *tracker) alikePairs(members []member, strangers []*track) (links []link) {
	signatures := make([]signature, len(members))
	for i, m := range members {
		if m.track.astray() {
			signatures[i] = m.record.Signature
		}
	}
	sure := 0
	for _, stranger := range strangers {
		if i := nearestSignature(stranger.Look.signature(), signatures); i >= 0 {
			if cosine := stranger.cosine(signatures[i].appearance()) / signLoss; cosine >= lookalikeCosine {
				links = append(links, linkOf(members[i].landmark, stranger))
				if cosine >= sureCosine {
					sure++
				}
			}
		}
	}
	rough, agreeing := agree(&camera{}, pairsOf(links))
	// Chance can make a few lookalikes agree, but not a fair share of all the strangers that the view should hold.
	covered := 0
	for _, stranger := range strangers {
		if outside(rough.inverse().apply(stranger.Filter.At), t.Corner) < 0 {
			covered++
		}
	}
	if n := len(agreeing); 2*n >= len(links) && (n >= fewestAnchors+2 && 6*n >= covered || min(n, sure) >= 2 && 2*n >= covered) {
		return links
	}
	return nil
}

func pairsOf(links []link) []pair {
	pairs := make([]pair, len(links))
	for i, l := range links {
		pairs[i] = l.pair
	}
	return pairs
}

// overlay fits a view to the frame, and tracks its fruit wherever that places it better than it is placed now.
func (t *tracker) overlay(members []member, links []link, tracked map[uint32]*track) {
	if len(links) == 0 {
		return
	}
	rough, agreeing := agree(&camera{}, pairsOf(links))
	// Fitting is the costly part, and is worth it only for fruit that is near and not already well placed.
	members = slices.DeleteFunc(members, func(m member) bool {
		wellPlaced := m.track != nil && m.track.Awaited && m.track.Filter.AtSpread.deviation() < m.track.Size/2
		return !m.track.astray() || wellPlaced || outside(rough.apply(m.filter().At), t.Corner) > wakeOutside
	})
	if len(members) == 0 {
		return
	}
	expected := expect(rough, point{}, 0.05, 1)
	moved := expected.refine(agreeing)
	var offsets []weighted
	for _, l := range links {
		offsets = append(offsets, weighted{l.relief - l.from.Relief, 1})
	}
	reliefOffset := median(offsets)
	for _, m := range members {
		l, record, old := m.landmark, m.record, tracked[m.record.ID]
		size := l.size() * moved.growth(l.filter())
		f := moved.carry(l.filter(), swayPerSecond*square(size))
		f.Relief += reliefOffset
		switch deviation := f.AtSpread.deviation(); {
		case old != nil:
			// A track that has long been missed is wrong, however sure of its place.
			if deviation < old.Filter.AtSpread.deviation() || !old.Awaited && deviation < size/2 {
				old.Filter, old.Size = f, size
			}
		case deviation < lostTrack/2 && !record.tooFar(size):
			tracked[record.ID] = &track{Record: *record, Filter: f, Size: size, Look: record.Signature.appearance(), Coarse: true, Awaited: true}
			t.Tracks = append(t.Tracks, tracked[record.ID])
		}
	}
}
