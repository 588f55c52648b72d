package yield

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bushel/aggregate/place"
	"bushel/internal/orchard"
	"bushel/schemas"
)

const (
	// A factor outside these is more likely a slip in a hand count than a fact about leaves, unless it is
	// by no more than fewFruit.
	lowFactor, highFactor, fewFruit = 0.5, 4.0, 3
	// minUnplacedShare of a flight's fruit is worth a note. Less is strays, and shows in the flight's own line.
	minUnplacedShare = 0.02
	// maxNotesOfAKind keeps one fault in a hundred flights from burying the others.
	maxNotesOfAKind = 10
)

// notes returns what the grower should know about a forecast.
func (l *Ledger) notes(o *outlook, f *schemas.Forecast) []string {
	var general, cutOff, blocks []string
	calibrated := slices.ContainsFunc(f.Blocks, func(b schemas.BlockYield) bool { return b.Calibrated })
	if !calibrated && f.Survey.Coverage > 0 {
		general = append(general, "Uncalibrated: without hand counts, the figures leave out the fruit that leaves hide.")
	}
	if slices.ContainsFunc(f.Blocks, func(b schemas.BlockYield) bool { return b.MassFrom == schemas.MassDiameter && b.PickingDate == "" }) {
		general = append(general, "Without a picking date, the crop is weighed at the size that was measured.")
	}
	for b, y := range f.Blocks {
		if m := o.blocks[b].latest(); m != nil {
			cutOff = append(cutOff, l.cutOff(m)...)
		}
		if remarks := l.blockRemarks(o, b, y, calibrated); len(remarks) > 0 && f.Survey.Coverage > 0 {
			blocks = append(blocks, fmt.Sprintf("The block %q %s.", y.Name, strings.Join(remarks, "; it ")))
		}
	}
	unplaced, doubtful := flightNotes(o, f.Flights)
	notes := []string{}
	for _, kind := range [][]string{l.mapNotes(), unplaced, general, cutOff, doubtful, l.recordNotes(f), blocks} {
		if notes = append(notes, kind[:min(len(kind), maxNotesOfAKind)]...); len(kind) > maxNotesOfAKind {
			notes[len(notes)-1] += fmt.Sprintf(" There are %d more like this.", len(kind)-maxNotesOfAKind)
		}
	}
	return notes
}

func flightNotes(o *outlook, uses []schemas.FlightUse) (unplaced, doubtful []string) {
	for i, flight := range uses {
		if flight.Why != "" && float64(flight.Unplaced) >= minUnplacedShare*float64(flight.Count) {
			unplaced = append(unplaced, fmt.Sprintf("Flight %s has %d unplaced fruit: %s.", flight.ID, flight.Unplaced, flight.Why))
		}
		if o.flights[i].misdated && !flight.Withdrawn {
			doubtful = append(doubtful, fmt.Sprintf("Flight %s is dated after its upload, so its clock is wrong, and it joins the survey nearest to its upload. "+
				"If it is of another, move it there.", flight.ID))
		}
		if p := slices.IndexFunc(flight.Passes, func(p schemas.Pass) bool { return p.Doubtful }); p >= 0 {
			doubtful = append(doubtful, fmt.Sprintf("Flight %s may be a row out at %.0f s: GPS puts it between row %s of %s and the next. If so, name its row.",
				flight.ID, flight.Passes[p].StartSeconds, flight.Passes[p].Row, flight.Passes[p].Block))
		}
	}
	return unplaced, doubtful
}

func (l *Ledger) recordNotes(f *schemas.Forecast) (notes []string) {
	unit, unitM := l.lengthUnit()
	for _, p := range f.Panels {
		place := fmt.Sprintf("The hand count of %s, row %s, %g to %g %s", p.Block, p.Row, round(p.FromM/unitM, 1), round(p.ToM/unitM, 1), unit)
		if fruit, visible := float64(p.Fruit), float64(p.Visible); p.Unused != "" {
			notes = append(notes, fmt.Sprintf("%s is not used: %s.", place, p.Unused))
		} else if fruit+fewFruit < lowFactor*visible || fruit > highFactor*visible+fewFruit {
			notes = append(notes, fmt.Sprintf("%s is %d fruit, where the cameras saw %d; check it.", place, p.Fruit, p.Visible))
		}
	}
	for _, s := range f.Samples {
		if s.Unused != "" {
			notes = append(notes, fmt.Sprintf("The sample of %d fruit from %s is not used: %s.", s.Fruit, cmp.Or(s.Block, "the orchard"), s.Unused))
		}
	}
	return notes
}

// blockRemarks says what a block's figure takes from elsewhere, or lacks.
func (l *Ledger) blockRemarks(o *outlook, block int, y schemas.BlockYield, anyCalibrated bool) (remarks []string) {
	m := o.blocks[block].latest()
	switch {
	case y.NonBearing || len(l.ground.Blocks[block].Rows) == 0:
		return nil
	case m == nil && len(y.BorrowedFrom) == 0:
		return []string{"is in no figure, since neither it nor a block of its cultivar and age has been flown"}
	case m == nil:
		remarks = append(remarks, fmt.Sprintf("has not been flown, and borrows from %q", y.BorrowedFrom[0]))
		if others := len(y.BorrowedFrom) - 1; others > 0 {
			remarks[0] += fmt.Sprintf(" and %d more like it", others)
		}
	case m.survey != o.survey && len(o.counted.blocks[block]) > 0:
		remarks = append(remarks, fmt.Sprintf("keeps its figure of %s, since this survey shows only its edge", y.Date))
	case m.partlyReplaced():
		remarks = append(remarks, fmt.Sprintf("was flown again only in part by %s; if it was thinned or picked meanwhile, fly the rest again", y.Date))
	}
	if m != nil && len(m.leftOut) > 0 {
		remarks = append(remarks, fmt.Sprintf("has passes of the view %q, which no hand count calibrates, so their stretches are estimated as if not flown", m.leftOut[0]))
	}
	switch {
	case !y.Calibrated && anyCalibrated:
		remarks = append(remarks, "is uncalibrated, since no hand count of its survey was filmed in the same way")
	case y.Calibrated && (m == nil || len(m.evidence.Panels) == 0):
		remarks = append(remarks, "has no hand counts, and takes the other blocks' factor")
	}
	if other := l.plan.HarvestOf(y.Name, o.season+1, o.until).PickingDate; o.current && y.PickingDate == "" && other != "" {
		remarks = append(remarks, fmt.Sprintf("has the picking date %s, which is in the season after these flights", other))
	}
	return remarks
}

// partlyReplaced reports whether later passes have replaced some of a block's survey, while earlier ones still count.
func (m *measured) partlyReplaced() bool {
	var replacedOn day
	oldM := map[day]float64{}
	for _, sides := range m.rows {
		for _, s := range sides {
			for _, held := range s.flown {
				oldM[held.day] += held.toM - held.fromM
				if slices.ContainsFunc(s.ranked, func(c claim) bool { return held.replaces(c) && c.within(held.fromM, held.toM).lengthM() >= slightM/2 }) {
					replacedOn = max(replacedOn, held.day)
				}
			}
		}
	}
	for on, lengthM := range oldM {
		if on != 0 && replacedOn-on > orchard.RepeatDays && lengthM >= slightM/2 {
			return true
		}
	}
	return false
}

// cutOff says where the canopy ran out of the pictures.
func (l *Ledger) cutOff(m *measured) (notes []string) {
	block := l.ground.Blocks[m.block]
	unit, unitM := l.lengthUnit()
	for edge, words := range [...][2]string{place.Bottom: {"bottom", "lower"}, place.Top: {"top", "higher"}} {
		lengthM, first := 0.0, ""
		for r, sides := range m.rows {
			for i, s := range sides {
				if lengthM += s.cutOffM[edge]; first == "" && lengthM > 0 {
					first = fmt.Sprintf("row %s %s", block.Rows[r].Name, [...]schemas.Side{schemas.SideLeft, schemas.SideRight}[i])
				}
			}
		}
		if lengthM >= minGapM {
			notes = append(notes, fmt.Sprintf("In the block %q, the canopy runs out of the %s of the picture on %.0f %s of row sides, first on %s. "+
				"The fruit beyond is not in the visible count; add a %s pass that overlaps.", block.Name, words[0], lengthM/unitM, unit, first, words[1]))
		}
	}
	return notes
}

func (l *Ledger) lengthUnit() (symbol string, metres float64) {
	if l.plan.Units == schemas.US {
		return "ft", schemas.FootM
	}
	return "m", 1
}
