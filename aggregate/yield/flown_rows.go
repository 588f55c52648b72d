package yield

import (
	"maps"
	"slices"

	"github.com/paulmach/orb"

	"bushel/aggregate/place"
	"bushel/internal/orchard"
)

// FlownRows returns the orchard with the rows that the finished flights show, or nil if they add none. The caller sets it in
// the plan, so that later flights leave those rows where they are.
func (l *Ledger) FlownRows() *orchard.Orchard {
	if l.ground == nil || l.rowsSought || !l.ground.AwaitsFlights() {
		return nil
	}
	var flights []*entry
	var tracks [][]orb.Point
	for _, id := range slices.Sorted(maps.Keys(l.flights)) {
		if e := l.flights[id]; e.finished && !e.record.Withdrawn {
			flights, tracks = append(flights, e), append(tracks, place.Track(e.tallies, &e.telemetry, l.ground))
		}
	}
	with := l.plan.Orchard.WithFlownRows(tracks, func(trial *orchard.Ground) (lanes []orchard.Lane) {
		bound := trial.Blocks[0].Outline.Bound()
		for i, e := range flights {
			if orb.MultiPoint(tracks[i]).Bound().Pad(besideDegrees).Intersects(bound) {
				lanes = append(lanes, place.Lanes(e.tallies, &e.telemetry, trial)...)
			}
		}
		return lanes
	})
	l.rowsSought = with == nil
	return with
}

// besideDegrees is about ten metres.
const besideDegrees = 1e-4

// mapNotes says why the map may be out. Rows through trees are as good as drawn.
func (l *Ledger) mapNotes() []string {
	notes := slices.Clone(l.ground.Warnings)
	for _, block := range l.ground.Blocks {
		if block.Inferred != nil && block.Inferred.From != orchard.FromTrees && !block.NonBearing {
			notes = append(notes, block.RowsNote())
		}
	}
	return notes
}

// spacingSigma is the relative error of a block's fruit that comes of a spacing which only GPS gave. A wrong one adds or
// drops rows among those that were not flown.
func (l *Ledger) spacingSigma(m *measured) float64 {
	const sigma = 0.1 // as simulated with 1.5 m of GPS error
	if inferred := l.ground.Blocks[m.block].Inferred; inferred == nil || inferred.From == orchard.FromTrees || inferred.Through == nil {
		return 0
	}
	unflown := 0.0
	for _, sides := range m.rows {
		if sides[0].flownM+sides[1].flownM == 0 {
			unflown++
		}
	}
	return sigma * unflown / float64(len(m.rows))
}
