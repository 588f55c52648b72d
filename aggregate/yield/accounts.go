package yield

import (
	"cmp"
	"math"
	"time"

	"bushel/aggregate/estimate"
	"bushel/aggregate/place"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// pieceM is the longest part of a side that the estimate takes as one observation. Neighbouring trees bear alike, so
// shorter pieces would overstate how much is known.
const pieceM = 25.0

// accounts is a survey worked out. It never changes, and its slices follow the ground's.
type accounts struct {
	of     *survey
	ground *orchard.Ground
	sides  [][2]side // left, right
	// flights follow the survey's.
	flights  []schemas.FlightUse
	panels   []schemas.PanelUse
	rows     []schemas.Yield
	blocks   []schemas.Yield
	orchard  schemas.Yield
	unplaced int
}

func sideIndex(s schemas.Side) int {
	if s == schemas.SideLeft {
		return 0
	}
	return 1
}

func (l *Ledger) account(s *survey) *accounts {
	a := &accounts{of: s, ground: l.ground, sides: make([][2]side, len(l.ground.Rows))}
	passes, known := make([][2][]claim, len(l.ground.Rows)), seams{before: l.seams[s.name], now: map[pair]*[2]place.Seam{}}
	for i, placed := range l.lay(s) {
		a.flights = append(a.flights, a.enter(i, placed, passes))
		a.unplaced += a.flights[i].Unplaced
	}
	evidence := make([]estimate.Block, len(l.ground.Blocks))
	for r, row := range l.ground.Rows {
		flown := estimate.Row{SidesM: 2 * row.LengthM()}
		for i := range a.sides[r] {
			a.sides[r][i] = settleSide(rank(passes[r][i], row.LengthM()), known)
			flown.Flown = append(flown.Flown, a.sides[r][i].pieces(row.LengthM())...)
			for _, c := range a.sides[r][i].claims {
				use := &a.flights[c.flight]
				use.Used, use.Repeated = use.Used+c.count(), max(use.Repeated-c.count(), 0)
			}
		}
		evidence[row.Block].Rows = append(evidence[row.Block].Rows, flown)
	}
	l.seams[s.name] = known.now
	a.calibrate(evidence)
	a.weigh(evidence, estimate.Of(evidence), l.plan.HarvestOf("", 0, time.Time{}))
	return a
}

// enter lists a flight's passes on their sides. All their fruit is repeated, until a claim uses it.
func (a *accounts) enter(flight int, placed []place.PlacedPass, passes [][2][]claim) schemas.FlightUse {
	e, found := a.of.flights[flight], a.of.placed[flight]
	use := schemas.FlightUse{
		ID: e.record.ID, Name: e.record.Name, Live: e.record.Live, Withdrawn: e.record.Withdrawn,
		Transit: found.Transit, Unplaced: found.Unplaced, Why: found.Why,
	}
	if use.Began, _ = e.began(); !use.Withdrawn {
		use.Count = e.tallies.Count()
	}
	for i := range placed {
		pass := &placed[i]
		if astray := pass.Astray(); astray > 0 {
			use.Unplaced, use.Why = use.Unplaced+astray, cmp.Or(use.Why, "some of its fruit hangs where the orchard's map has no row; check the map")
		}
		if pass.Row == place.NoRow {
			continue
		}
		row, claims := a.ground.Rows[pass.Row], &passes[pass.Row][sideIndex(pass.Side)]
		for _, span := range pass.Spans {
			*claims = append(*claims, claim{span[0], span[1], pass, flight, use.Live})
		}
		use.Passes = append(use.Passes, schemas.Pass{
			Block: a.ground.Blocks[row.Block].Name, Row: row.Name, Side: pass.Side, Named: pass.Named, Doubtful: pass.Doubtful,
			FromM: round(max(pass.FromM-pass.FringeM, 0), 1), ToM: round(min(pass.ToM+pass.FringeM, row.LengthM()), 1),
			StartSeconds: float64(pass.StartMS) / 1000, EndSeconds: float64(pass.EndMS) / 1000,
		})
	}
	use.Repeated = max(use.Count-use.Transit-use.Unplaced, 0)
	return use
}

// stretch returns the bounds of one of a row's n equal stretches.
func stretch(i, n int, lengthM float64) (fromM, toM float64) {
	return lengthM * (float64(i) / float64(n)), lengthM * (float64(i+1) / float64(n))
}

func (s side) pieces(lengthM float64) (pieces []estimate.Piece) {
	n := int(math.Ceil(lengthM / pieceM))
	for i := 0; i < n && len(s.flown) > 0; i++ {
		if visible, flownM := s.between(stretch(i, n, lengthM)); flownM > 0 {
			pieces = append(pieces, estimate.Piece{LengthM: flownM, Visible: float64(visible)})
		}
	}
	return pieces
}

func (a *accounts) total(s *survey) schemas.Survey {
	return schemas.Survey{Name: s.name, From: s.from, To: s.to, Flights: len(s.flights), Current: s.current, Unplaced: a.unplaced, Yield: a.orchard}
}
