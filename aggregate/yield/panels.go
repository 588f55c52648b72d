package yield

import (
	"math"

	"bushel/aggregate/estimate"
	"bushel/internal/orchard"
	"bushel/schemas"
)

const (
	// minFlownShare is how much of a panel's side must be flown to stand for all of it.
	minFlownShare = 0.8
	// A panel that stops within lastTreeM of its row's end reaches it.
	lastTreeM = 0.1
)

// calibrate sets each panel beside what the cameras saw of it. A panel that was counted twice takes the mean.
func (a *accounts) calibrate(evidence []estimate.Block) {
	var places []orchard.Panel
	counts := map[orchard.Panel][2]float64{} // sum and number
	for _, panel := range a.of.panels {
		place := orchard.Panel{Record: orchard.Record{Block: panel.Block}, Row: panel.Row, FromM: panel.FromM, ToM: panel.ToM}
		if place.Survey = ""; counts[place][1] == 0 {
			places = append(places, place)
		}
		counts[place] = [2]float64{counts[place][0] + float64(panel.Fruit), counts[place][1] + 1}
	}
	for _, panel := range places {
		fruit := counts[panel][0] / counts[panel][1]
		use := schemas.PanelUse{RecordUse: schemas.RecordUse{Block: panel.Block}, Row: panel.Row, FromM: panel.FromM, ToM: panel.ToM, Fruit: int(math.Round(fruit))}
		if row, err := a.ground.FindPanel(panel); err != nil {
			use.Unused = "the orchard no longer has that stretch"
		} else if visible, flown := a.visibleIn(panel, row); !flown {
			use.Unused = "it has not been flown"
		} else if use.Visible = int(math.Round(visible)); visible == 0 {
			use.Unused = "the cameras saw no fruit there"
		} else {
			block := &evidence[a.ground.Rows[row].Block]
			block.Panels = append(block.Panels, estimate.Panel{LengthM: panel.ToM - panel.FromM, Fruit: fruit, Visible: visible})
		}
		a.panels = append(a.panels, use)
	}
}

// visibleIn returns a panel's visible fruit on both sides. If only one was flown, the other is taken to be like it.
func (a *accounts) visibleIn(panel orchard.Panel, row int) (visible float64, flown bool) {
	if endM := a.ground.Rows[row].LengthM(); panel.ToM > endM-lastTreeM {
		panel.ToM = endM
	}
	lengthM, sides := panel.ToM-max(panel.FromM, 0), 0.0
	for _, s := range a.sides[row] {
		if count, flownM := s.between(panel.FromM, panel.ToM); flownM >= minFlownShare*lengthM {
			visible, sides = visible+float64(count)*lengthM/flownM, sides+1
		}
	}
	return 2 * visible / max(sides, 1), sides > 0
}
