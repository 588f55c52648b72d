package yield

import (
	"slices"

	"bushel/aggregate/place"
	"bushel/schemas"
)

// flightUses says what became of the fruit of each of a survey's flights.
func (l *Ledger) flightUses(o *outlook) (uses []schemas.FlightUse) {
	claims := make([][]place.Claim, len(o.flights))
	for _, b := range o.blocks {
		if m := b.latest(); m != nil && m.survey == o.survey {
			for _, sides := range m.rows {
				for _, c := range slices.Concat(sides[0].claims, sides[1].claims) {
					claims[c.flight] = append(claims[c.flight], place.Claim{Pass: c.pass, FromM: c.fromM, ToM: c.toM})
				}
			}
		}
	}
	for i, e := range o.flights {
		uses = append(uses, l.flightUse(e, o.passes[i], claims[i]))
	}
	return uses
}

func (l *Ledger) flightUse(e *entry, passes []place.PlacedPass, claims []place.Claim) schemas.FlightUse {
	u := e.placed.Uses(passes, claims)
	use := schemas.FlightUse{
		ID: e.record.ID, Name: e.record.Name, Began: e.began, Live: e.record.Live, Withdrawn: e.record.Withdrawn,
		Used: u.Used, UsedAgain: u.UsedAgain, Repeated: u.Repeated, Transit: u.Transit, Unplaced: u.Unplaced, Why: u.Why,
		ClockOffsetSeconds: float64(e.placed.ClockOffsetMS) / 1000,
	}
	if !use.Withdrawn {
		use.Count = e.tallies.Count()
	}
	for _, pass := range passes {
		if pass.Row == place.NoRow {
			continue
		}
		row := l.ground.Rows[pass.Row]
		use.Passes = append(use.Passes, schemas.Pass{
			Block: l.ground.Blocks[row.Block].Name, Row: row.Name, Side: pass.Side, View: pass.View, Named: pass.Named, Doubtful: pass.Doubtful,
			FromM: round(max(pass.FromM-pass.FringeM, 0), 1), ToM: round(min(pass.ToM+pass.FringeM, row.LengthM()), 1),
			StartSeconds: float64(pass.StartMS) / 1000, EndSeconds: float64(pass.EndMS) / 1000,
		})
	}
	return use
}
