package yield

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bushel/aggregate/place"
	"bushel/schemas"
)

const (
	// A factor outside these is more likely a slip in a hand count than a fact about leaves.
	lowFactor, highFactor = 0.5, 4.0
	// minUnplacedShare of a flight's fruit is worth a note. Less is strays, and shows in the flight's own line.
	minUnplacedShare = 0.02
	// maxNotesOfAKind keeps one fault in a hundred flights from burying the others.
	maxNotesOfAKind = 10
)

// cutOff says of each block where the canopy ran out of the pictures.
func (a *accounts) cutOff() (notes []string) {
	type part struct {
		lengthM float64
		first   string
	}
	blocks := make([][2]part, len(a.ground.Blocks))
	for r, row := range a.ground.Rows {
		for i, s := range a.sides[r] {
			for edge, lengthM := range s.cutOffM {
				if p := &blocks[row.Block][edge]; lengthM > 0 {
					p.lengthM, p.first = p.lengthM+lengthM, cmp.Or(p.first, fmt.Sprintf("row %s %s", row.Name, [...]schemas.Side{schemas.SideLeft, schemas.SideRight}[i]))
				}
			}
		}
	}
	for b, parts := range blocks {
		for edge, p := range parts {
			if words := [...][2]string{place.Bottom: {"bottom", "lower"}, place.Top: {"top", "higher"}}[edge]; p.lengthM >= minGapM {
				notes = append(notes, fmt.Sprintf("In the block %q, the canopy runs out of the %s of the picture on %.0f m of row sides, first on %s. "+
					"The fruit beyond is not in the visible count; add a %s pass that overlaps.", a.ground.Blocks[b].Name, words[0], p.lengthM, p.first, words[1]))
			}
		}
	}
	return notes
}

// notes returns what the grower should know about a survey.
func (l *Ledger) notes(a *accounts) []string {
	var general, unplaced, doubtful, panels, blocks []string
	if !a.orchard.Calibrated && a.orchard.Coverage > 0 {
		general = append(general, "Uncalibrated: without hand counts, the figures leave out the fruit that leaves hide.")
	}
	if others := len(l.surveys) - 1; others > 0 {
		general = append(general, fmt.Sprintf("Flights of other surveys are not in these figures; the orchard has %d more.", others))
	}
	for _, flight := range a.flights {
		if flight.Why != "" && float64(flight.Unplaced) >= minUnplacedShare*float64(flight.Count) {
			unplaced = append(unplaced, fmt.Sprintf("Flight %s has %d unplaced fruit: %s.", flight.ID, flight.Unplaced, flight.Why))
		}
		if i := slices.IndexFunc(flight.Passes, func(p schemas.Pass) bool { return p.Doubtful }); i >= 0 {
			doubtful = append(doubtful, fmt.Sprintf("Flight %s may be a row out at %.0f s: GPS puts it between row %s of %s and the next. If so, name its row.",
				flight.ID, flight.Passes[i].StartSeconds, flight.Passes[i].Row, flight.Passes[i].Block))
		}
	}
	for _, entered := range l.plan.Panels {
		if name := entered.Record.Survey; name != "" && named(l.surveys, name) == nil {
			general = append(general, fmt.Sprintf("Hand counts for the survey %q are not used, since it has no flights.", name))
			break
		}
	}
	panelled := map[int]bool{}
	for _, p := range a.panels {
		place := fmt.Sprintf("The hand count of %s, row %s, %g to %g m", p.Block, p.Row, p.FromM, p.ToM)
		if p.Unused != "" {
			panels = append(panels, fmt.Sprintf("%s is not used: %s.", place, p.Unused))
			continue
		}
		if factor := float64(p.Fruit) / float64(max(p.Visible, 1)); factor < lowFactor || factor > highFactor {
			panels = append(panels, fmt.Sprintf("%s is %.1f times what the cameras saw; check it.", place, factor))
		}
		b, _ := a.ground.FindBlock(p.Block) // a panel in use is in a block
		panelled[b] = true
	}
	for b, block := range a.ground.Blocks {
		var borrowed []string
		if a.blocks[b].Coverage == 0 && a.orchard.Coverage > 0 {
			borrowed = append(borrowed, "has not been flown, and takes the orchard's fruit per metre")
		}
		if a.orchard.Calibrated && !panelled[b] {
			borrowed = append(borrowed, "has no hand counts, and takes the other blocks' factor")
		}
		if len(borrowed) > 0 {
			blocks = append(blocks, fmt.Sprintf("The block %q %s.", block.Name, strings.Join(borrowed, "; it ")))
		}
	}
	notes := []string{}
	for _, kind := range [][]string{unplaced, general, a.cutOff(), doubtful, panels, blocks} {
		if notes = append(notes, kind[:min(len(kind), maxNotesOfAKind)]...); len(kind) > maxNotesOfAKind {
			notes[len(notes)-1] += fmt.Sprintf(" There are %d more like this.", len(kind)-maxNotesOfAKind)
		}
	}
	return notes
}
