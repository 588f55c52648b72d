package track

import (
	"slices"

	"bushel/internal/assign"
	"bushel/schemas"
)

// mergeOdds is the log odds at which two identities become one. A merge is never undone, so it asks more than a match.
const mergeOdds = 4

// merge joins identities that lie in one place, look alike, and were never seen together. That mends a fruit that
// was recalled after it had been given a new identity, and a match that was missed.
func (t *tracker) merge(now *sight, out *report) {
	near := gridOf(t.Tracks)
	var edges []assign.Edge
	for i, absent := range t.Tracks {
		if absent.Record.LastLook == t.Looks || outside(absent.Filter.At, t.Corner) > absent.Size {
			continue
		}
		for j := range near.Near(absent.Filter.At, 4*absent.Filter.AtSpread.deviation()+absent.Size/2) {
			if present := t.Tracks[j]; present.Record.LastLook == t.Looks && neverTogether(&absent.Record, &present.Record) {
				offset := present.Filter.At.Minus(absent.Filter.At)
				doubt := present.Filter.AtSpread.plus(absent.Filter.AtSpread).plus(round(boxJitter * present.Size))
				if t.Odometry.Place(&absent.Landmark).Coincides(t.Odometry.Place(&present.Landmark), present.Size) {
					edges = append(edges, assign.Edge{Row: i, Col: j, Cost: -mergeOdds})
				} else if doubt.mahalanobis(offset) < gateChi2 {
					edges = append(edges, assign.Edge{Row: i, Col: j, Cost: mergeOdds - now.odds(offset, doubt, absent.Size, present.Size, absent.cosine(present.Look))})
				}
			}
		}
	}
	for _, e := range assign.Solve(edges) {
		t.join(t.Tracks[e.Col], t.Tracks[e.Row], out)
		t.Tracks[e.Row] = nil
	}
	t.Tracks = slices.DeleteFunc(t.Tracks, func(track *track) bool { return track == nil })
}

// neverTogether says that no frame showed both fruit, as far as their records can prove.
func neverTogether(absent, present *fruit) bool {
	if absent.LastLook < present.FirstLook {
		return true
	}
	const remembered = 64
	return present.LastLook-max(absent.FirstLook, present.FirstLook) < remembered && absent.Seen<<(present.LastLook-absent.LastLook)&present.Seen == 0
}

// join gives the present track both histories, under the older identity.
func (t *tracker) join(present, absent *track, out *report) {
	older, younger := absent.Record, present.Record
	if older.ID > younger.ID {
		older, younger = younger, older
	}
	older.Evidence = older.Evidence.plus(&younger.Evidence, !older.Settled)
	older.Observations, older.Whole, older.Absence = older.Observations+younger.Observations, older.Whole+younger.Whole, 0
	older.Seen, older.LastLook = present.Record.Seen|absent.Record.Seen<<(t.Looks-absent.Record.LastLook), t.Looks
	older.Depth, older.Height = older.Depth.or(younger.Depth), older.Height.plus(younger.Height)
	older.Passed, older.Surveyed, older.Likely = older.Passed || younger.Passed, older.Surveyed || younger.Surveyed, older.Likely || younger.Likely
	older.moveTo(younger.Place)
	older.addViews(younger.Views...)
	present.Record = older
	present.Visit.add(absent.Visit)

	younger.Into = older.ID
	t.judge(&younger, out)
	if t.atlas.fruit[younger.ID] != nil {
		t.atlas.put(older)
		t.atlas.put(fruit{ID: younger.ID, Into: older.ID})
	}
	out.tracks.Merges = append(out.tracks.Merges, &schemas.Merge{From: younger.ID, Into: older.ID})
}
