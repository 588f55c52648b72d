package yield

import (
	"cmp"
	"slices"
	"sort"

	"bushel/aggregate/estimate"
	"bushel/aggregate/place"
	"bushel/aggregate/sizing"
	"bushel/internal/orchard"
	"bushel/schemas"
)

// A block's survey without a pass of slightM, or of half its row, is only the edge of a neighbour's.
const slightM = 10.0

// blockSurvey is what a survey's flights saw of one block, with no pause of over a week. It never changes.
type blockSurvey struct {
	block int
	// flights are those with a pass over it, and last the latest of their days.
	flights []*entry
	last    day
	slight  bool
	// views are its ways of filming, the most flown first.
	views []schemas.View
	// rows follow the block's, and so do each view's pieces.
	rows   [][2]side // left, right
	pieces map[schemas.View][][]estimate.Piece
	sizes  []sizing.Pass
}

// counted is a survey's flights, sorted out by block. Only its maps change.
type counted struct {
	// placed, days and passes follow the survey's flights.
	placed []*place.PlacedFlight
	days   []day
	passes [][]place.PlacedPass
	// blocks are each block's surveys, oldest first.
	blocks [][]*blockSurvey
	seams  map[pair]*[2]place.Seam
	maps   map[int]*rowMap // by the row's number
	joined bool            // as its survey was
}

func sideIndex(s schemas.Side) int {
	if s == schemas.SideLeft {
		return 0
	}
	return 1
}

// count settles a survey's row sides, unless its flights are as they were before.
func (l *Ledger) count(s *survey, before *counted) *counted {
	c := &counted{blocks: make([][]*blockSurvey, len(l.ground.Blocks)), seams: map[pair]*[2]place.Seam{}, maps: map[int]*rowMap{}}
	for _, e := range s.flights {
		c.placed, c.days = append(c.placed, e.placed), append(c.days, e.day)
	}
	known := seams{now: c.seams}
	if before != nil {
		if known.before, c.maps = before.seams, before.maps; slices.Equal(c.placed, before.placed) && slices.Equal(c.days, before.days) && s.joined == before.joined {
			return before
		}
	}
	c.passes, c.joined = l.lay(s), s.joined
	claims := make([][]claim, len(l.ground.Blocks))
	for i, e := range s.flights {
		for p := range c.passes[i] {
			pass := &c.passes[i][p]
			for _, span := range pass.Spans {
				one := claim{span[0], span[1], pass, i, e.day, e.record.Live || e.misdated}
				if !e.dated {
					one.day = 0
				}
				block := l.ground.Rows[pass.Row].Block
				claims[block] = append(claims[block], one)
			}
		}
	}
	for b, all := range claims {
		slices.SortStableFunc(all, func(x, y claim) int { return cmp.Compare(c.days[x.flight], c.days[y.flight]) })
		for len(all) > 0 {
			n := 1
			for n < len(all) && (s.joined || c.days[all[n].flight]-c.days[all[n-1].flight] <= pauseDays) {
				n++
			}
			c.blocks[b], all = append(c.blocks[b], l.settleBlock(s, b, all[:n], known)), all[n:]
		}
	}
	return c
}

func (l *Ledger) settleBlock(s *survey, block int, claims []claim, known seams) *blockSurvey {
	rows, first := l.rowsOf(block)
	v := &blockSurvey{block: block, slight: true, rows: make([][2]side, len(rows)), views: viewsOf(claims), pieces: map[schemas.View][][]estimate.Piece{}}
	passes := make([][2][]claim, len(rows))
	for _, c := range claims {
		r, e := c.pass.Row-first, s.flights[c.flight]
		passes[r][sideIndex(c.pass.Side)] = append(passes[r][sideIndex(c.pass.Side)], c)
		if !slices.Contains(v.flights, e) {
			v.flights, v.last = append(v.flights, e), e.day
		}
		v.slight = v.slight && c.pass.ToM-c.pass.FromM < min(slightM, rows[r].LengthM()/2)
	}
	for r, row := range rows {
		for i := range v.rows[r] {
			v.rows[r][i] = settleSide(rank(passes[r][i], row.LengthM(), v.views), known)
			v.addSizes(s, v.rows[r][i].claims)
		}
		for _, view := range v.views {
			left, right := v.rows[r][0].partIn(view), v.rows[r][1].partIn(view)
			v.pieces[view] = append(v.pieces[view], append(left.pieces(row.LengthM(), row.Standing()), right.pieces(row.LengthM(), row.Standing())...))
		}
	}
	return v
}

// addSizes takes the diameters of a side's passes, each for the fruit that the side has from it.
func (v *blockSurvey) addSizes(s *survey, claims []claim) {
	places := map[*place.Pass]int{}
	for _, c := range claims {
		counts, sigma := c.pass.Diameters()
		if counts == nil {
			continue
		}
		if _, known := places[c.pass.Pass]; !known {
			places[c.pass.Pass] = len(v.sizes)
			v.sizes = append(v.sizes, sizing.Pass{Day: s.flights[c.flight].day.date(), Counts: counts, ScaleSigma: sigma})
		}
		v.sizes[places[c.pass.Pass]].Fruit += float64(c.count())
	}
}

func unflown(row orchard.GroundRow) estimate.Row {
	return estimate.Row{SidesM: 2 * row.LengthM() * row.Standing()}
}

// rowsOf gives a block's rows, and the number of the first.
func (l *Ledger) rowsOf(block int) (rows []orchard.GroundRow, first int) {
	first = sort.Search(len(l.ground.Rows), func(r int) bool { return l.ground.Rows[r].Block >= block })
	return l.ground.Rows[first:][:len(l.ground.Blocks[block].Rows)], first
}
