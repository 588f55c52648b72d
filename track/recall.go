package track

import (
	"cmp"
	"maps"
	"slices"

	"bushel/internal/geometry"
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
	// Fruit that was recalled has its place already. The newest of the rest is the likeliest to be old fruit under a
	// new identity.
	seen = slices.DeleteFunc(seen, func(track *track) bool { return track.Record.Settled })
	slices.SortStableFunc(seen, func(a, b *track) int {
		return cmp.Or(cmp.Compare(b.Record.FirstLook, a.Record.FirstLook), cmp.Compare(b.Score, a.Score))
	})
	strangers := seen[:min(len(seen), mostAnchors)]
	for _, track := range strangers {
		for v, likeness := range t.viewsOfTwins(track, tracked, shared) {
			alike[v] += likeness
		}
	}
	for _, v := range mostVoted(shared, sharedViews) {
		members := t.resolve(t.atlas.views[v], tracked)
		if links := t.sharedLinks(members); len(links) >= 2 {
			if a := align(links); len(a.agreeing) >= 2 && t.Reckoning.allows(v, a) {
				t.overlay(members, a, tracked)
			}
		}
	}
	for _, v := range mostVoted(alike, alikeViews) {
		members := t.resolve(t.atlas.views[v], tracked)
		if a, same := t.alignByLooks(members, strangers); same && t.Reckoning.allows(v, a) {
			t.overlay(members, a, tracked)
		}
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

// viewsOfTwins returns the views with a fruit astray that looks like a track, and by how many signs it is more like it
// than a twin must be. Views that share enough fruit with the frame need no twins.
func (t *tracker) viewsOfTwins(stranger *track, tracked map[uint32]*track, shared map[uint32]int) map[uint32]int {
	const twinSigns = lookalikeSigns * 3 / 4
	s, views := stranger.Look.signature(), map[uint32]int{}
	for at := range t.atlas.index.like(s) {
		l := t.atlas.views[at.view][at.place]
		if likeness := twinSigns - l.Signature.differing(s); likeness > views[at.view] && shared[at.view] < fewestAnchors {
			if f := t.atlas.find(l.ID); tracked[f.ID].astray() && f.FirstLook < stranger.Record.FirstLook {
				views[at.view] = likeness
			}
		}
	}
	return views
}

// link is a landmark and the track that it is now.
type link struct {
	pair
	relief float64 // the track's
}

func linkOf(l landmark, t *track) link {
	return link{pair{from: l.filter(), to: t.Filter.At, noise: t.Filter.AtSpread, size: t.Size, growth: t.Size / l.size()}, t.Filter.Relief}
}

func (t *tracker) sharedLinks(members []member) (links []link) {
	for _, m := range members {
		if m.track != nil && m.record.LastLook == t.Looks && !m.track.Unsure && len(links) < mostAnchors {
			links = append(links, linkOf(m.landmark, m.track))
		}
	}
	return links
}

// alignByLooks links a view's fruit astray to the strangers that look like it, and says whether enough of them lie as they did.
func (t *tracker) alignByLooks(members []member, strangers []*track) (a alignment, same bool) {
	var links []link
	signatures := make([]signature, len(members))
	for i, m := range members {
		if m.track.astray() {
			signatures[i] = m.Signature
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
	a = align(links)
	// Chance can make a few lookalikes agree, but not a fair share of all the strangers that the view should hold.
	covered := 0
	for _, stranger := range strangers {
		if outside(a.rough.inverse().apply(stranger.Filter.At), t.Corner) < 0 {
			covered++
		}
	}
	n := len(a.agreeing)
	many := n >= 3*fewestAnchors && 3*n >= covered // however many other links there are, as where all fruit looks alike
	return a, many || 2*n >= len(links) && (n >= fewestAnchors+2 && 6*n >= covered || min(n, sure) >= 2 && 2*n >= covered)
}

// alignment is how a view lies on the frame.
type alignment struct {
	rough    similarity
	agreeing []pair
	// relief is how much nearer the view's plane is than the frame's.
	relief float64
}

func align(links []link) (a alignment) {
	pairs, offsets := make([]pair, len(links)), make([]geometry.Weighted, len(links))
	for i, l := range links {
		pairs[i], offsets[i] = l.pair, geometry.Weighted{Value: l.relief - l.from.Relief, Weight: 1}
	}
	a.rough, a.agreeing = agree(&camera{}, pairs)
	a.relief = geometry.Median(offsets)
	return a
}

// overlay fits a view to the frame, and tracks its fruit wherever that places it better than it is placed now.
func (t *tracker) overlay(members []member, a alignment, tracked map[uint32]*track) {
	// Fitting is the costly part, and is worth it only for fruit that is near and not already well placed.
	members = slices.DeleteFunc(members, func(m member) bool {
		wellPlaced := m.track != nil && m.track.Awaited && m.track.Filter.AtSpread.deviation() < m.track.Size/2
		return !m.track.astray() || wellPlaced || outside(a.rough.apply(m.filter().At), t.Corner) > wakeOutside
	})
	if len(members) == 0 {
		return
	}
	expected := expect(a.rough, point{}, 0.05, 1)
	moved := expected.refine(a.agreeing)
	for _, m := range members {
		l, record, old := m.landmark, m.record, tracked[m.record.ID]
		size := l.size() * moved.growth(l.filter())
		f := moved.carry(l.filter(), swayPerSecond*square(size), t.Odometry.Focal)
		f.Relief += a.relief
		switch deviation := f.AtSpread.deviation(); {
		case old != nil:
			// A track that has long been missed is wrong, however sure of its place.
			if deviation < old.Filter.AtSpread.deviation() || !old.Awaited && deviation < size/2 {
				old.Filter, old.Size = f, size
			}
		case deviation < lostTrack/2 && !record.tooFar(size):
			tracked[record.ID] = &track{Record: *record, Filter: f, Size: size, Look: l.Signature.appearance(), Coarse: true, Awaited: true}
			t.Tracks = append(t.Tracks, tracked[record.ID])
		}
	}
}
