package landmarks

import (
	"cmp"
	"maps"
	"slices"

	"bushel/internal/geometry"
	"bushel/track/appearance"
	"bushel/track/associate"
	"bushel/track/frame"
	"bushel/track/motion"
	"bushel/track/verdict"
)

const (
	// A frame is aligned with up to mostCovisible keyframes that share its fruit, enough to reach past its edges after
	// several passes, and mostSimilar that look like it.
	mostCovisible, mostSimilar = 10, 2
	// bucketReach is how many of a key's landmarks are compared, newest first, so a search costs the same on any map.
	bucketReach = 32
	// wakeOutside is how far outside the picture a fruit is woken, so that it is ready when it comes in.
	wakeOutside = 0.25
)

// relocaliser is the work on one frame.
type relocaliser struct {
	*Map
	scene   *associate.Scene
	focal   float64
	tracked map[uint32]*associate.Track
}

// Relocalise gives tracks to the map's fruit that should be in or near the view. The way to a keyframe is the fruit that
// it shares with this frame or, after a cut or a detour, the fruit that looks like this frame's new fruit.
func (m *Map) Relocalise(scene *associate.Scene, focal float64) {
	r := relocaliser{m, scene, focal, make(map[uint32]*associate.Track, len(scene.Tracks))}
	covisible := map[uint32]int{}
	var unmatched []*associate.Track
	for _, t := range scene.Tracks {
		if r.tracked[t.Fruit.ID] = t; t.Detection() != nil && t.Score >= 1 {
			for _, k := range t.Fruit.Keyframes {
				covisible[k]++
			}
			if !t.Fruit.Settled {
				unmatched = append(unmatched, t)
			}
		}
	}
	// Of the tracks that did not come from the map, the newest is the likeliest to be old fruit under a new identity.
	slices.SortStableFunc(unmatched, func(a, b *associate.Track) int {
		return cmp.Or(cmp.Compare(b.Fruit.FirstFrame, a.Fruit.FirstFrame), cmp.Compare(b.Score, a.Score))
	})
	unmatched = unmatched[:min(len(unmatched), associate.MostMatches)]
	similar := r.similar(unmatched, covisible)
	for _, k := range best(covisible, mostCovisible) {
		members := r.resolve(k)
		if a := alignShared(members); len(a.inliers) >= 2 && m.allows(k, a) {
			r.project(members, a)
		}
	}
	for _, k := range best(similar, mostSimilar) {
		members := r.resolve(k)
		if a, same := alignByAppearance(members, unmatched, scene.Extent); same && m.allows(k, a) {
			r.project(members, a)
		}
	}
}

func best(scores map[uint32]int, most int) []uint32 {
	keyframes := slices.SortedFunc(maps.Keys(scores), func(a, b uint32) int { return cmp.Or(scores[b]-scores[a], cmp.Compare(b, a)) })
	return keyframes[:min(len(keyframes), most)]
}

// similar scores keyframes by their lost fruit that looks like the unmatched tracks: for each track, the signs by which its
// nearest landmark is nearer than it must be. Keyframes that share enough fruit with the frame need no score.
func (r *relocaliser) similar(unmatched []*associate.Track, covisible map[uint32]int) map[uint32]int {
	const mostSigns = appearance.MatchSigns * 3 / 4
	scores, margins := map[uint32]int{}, map[uint32]int{}
	for _, t := range unmatched {
		clear(margins)
		signature := t.Embedding.Signature()
		for key := range signature.Keys {
			bucket := r.index[key]
			for _, at := range bucket[max(0, len(bucket)-bucketReach):] {
				k, l := at.keyframe, r.keyframes[at.keyframe][at.landmark]
				if gain := mostSigns - l.Signature.Hamming(signature) - margins[k]; gain > 0 && covisible[k] < associate.FewestInliers {
					if f := r.Find(l.ID); r.tracked[f.ID].Lost() && f.FirstFrame < t.Fruit.FirstFrame {
						margins[k], scores[k] = margins[k]+gain, scores[k]+gain
					}
				}
			}
		}
	}
	return scores
}

// member is a landmark with the record that it has ended up in, and its track, if any.
type member struct {
	landmark
	fruit *verdict.Fruit
	track *associate.Track
}

func (r *relocaliser) resolve(keyframe uint32) []member {
	members := make([]member, len(r.keyframes[keyframe]))
	for i, l := range r.keyframes[keyframe] {
		f := r.Find(l.ID)
		members[i] = member{l, f, r.tracked[f.ID]}
	}
	return members
}

// alignment is how a keyframe lies on the frame.
type alignment struct {
	rough   motion.Similarity
	inliers []motion.Match
	// inverseDepth is that of the keyframe's plane, against the frame's.
	inverseDepth float64
}

// align lays landmarks on their tracks.
func align(members []member) (a alignment) {
	matches, offsets := make([]motion.Match, len(members)), make([]geometry.Weighted, len(members))
	for i, m := range members {
		t := m.track
		matches[i] = motion.Match{From: m.filter(), To: t.Filter.At, Noise: t.Filter.Covariance, Size: t.Size, Growth: t.Size / m.size()}
		offsets[i] = geometry.Weighted{Value: t.Filter.InverseDepth - matches[i].From.InverseDepth, Weight: 1}
	}
	a.rough, a.inliers = new(motion.Model).RANSAC(matches)
	a.inverseDepth = geometry.Median(offsets)
	return a
}

// alignShared goes by the keyframe's fruit that this frame surely shows, under the same identity.
func alignShared(members []member) alignment {
	shared := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		return m.track == nil || m.track.Detection() == nil || m.track.Unsure || m.fruit.ID != m.ID
	})
	return align(shared[:min(len(shared), associate.MostMatches)])
}

// alignByAppearance matches a keyframe's lost fruit to the unmatched tracks, and says whether enough of it lies as it did.
func alignByAppearance(members []member, unmatched []*associate.Track, picture frame.Extent) (a alignment, same bool) {
	signatures := make([]appearance.Signature, len(members))
	for i, m := range members {
		if m.track.Lost() {
			signatures[i] = m.Signature
		}
	}
	var matches []member
	sure := 0
	for _, t := range unmatched {
		if i := t.Embedding.Signature().Nearest(signatures); i >= 0 {
			if cosine := t.Cosine(signatures[i].Embedding()) / appearance.SignLoss; cosine >= appearance.MatchCosine {
				matches = append(matches, member{landmark: members[i].landmark, track: t})
				if cosine >= appearance.SureCosine {
					sure++
				}
			}
		}
	}
	a = align(matches)
	// Chance can make a few inliers, but not a fair share of all the tracks that the keyframe should hold.
	covered := 0
	for _, t := range unmatched {
		if frame.Outside(a.rough.Inverse().Apply(t.Filter.At), picture) < 0 {
			covered++
		}
	}
	n := len(a.inliers)
	many := n >= 3*associate.FewestInliers && 3*n >= covered // however many outliers there are, as where all fruit looks alike
	return a, many || 2*n >= len(matches) && (n >= associate.FewestInliers+2 && 6*n >= covered || min(n, sure) >= 2 && 2*n >= covered)
}

// project fits a keyframe to the frame, and tracks its fruit wherever that places it better than it is placed now.
func (r *relocaliser) project(members []member, a alignment) {
	// Fitting is the costly part, and pays only for fruit that is near and not already well placed.
	members = slices.DeleteFunc(members, func(m member) bool {
		wellPlaced := m.track != nil && m.track.Awaited && m.track.Filter.Covariance.Deviation() < m.track.Size/2
		return !m.track.Lost() || wellPlaced || frame.Outside(a.rough.Apply(m.filter().At), r.scene.Extent) > wakeOutside
	})
	if len(members) == 0 {
		return
	}
	expected := motion.Expect(a.rough, geometry.Point{}, 0.05, 1)
	moved := expected.Refine(a.inliers)
	for _, m := range members {
		size := m.size() * moved.Growth(m.filter())
		f := moved.Predict(m.filter(), associate.SwayPerSecond*geometry.Square(size), r.focal)
		f.InverseDepth += a.inverseDepth
		switch t, deviation := r.tracked[m.fruit.ID], f.Covariance.Deviation(); {
		case t != nil:
			// A track that has long been missed is wrong, however sure of its place.
			if deviation < t.Filter.Covariance.Deviation() || !t.Awaited && deviation < size/2 {
				t.Filter, t.Size = f, size
			}
		case deviation < associate.LostDeviation/2 && !m.fruit.TooFar(size):
			t = &associate.Track{Fruit: *m.fruit, Filter: f, Size: size, Embedding: m.Signature.Embedding(), Coarse: true, Awaited: true}
			r.tracked[m.fruit.ID], r.scene.Tracks = t, append(r.scene.Tracks, t)
		}
	}
}
