package orchard

import (
	"slices"
	"time"

	"bushel/schemas"
)

// RepeatDays is the time within which two passes, or two counts by hand, are of the same crop.
const RepeatDays = 2

// Record is what each of the grower's measurements has.
type Record struct {
	// ID is given at entry, and a correction keeps it.
	ID string `json:"id,omitempty"`
	// Block is empty in a sample of the whole orchard.
	Block string `json:"block"`
	// Date is when it was measured. Without one, it is of the flights that were flown or stored near its entry.
	Date schemas.Day `json:"date,omitempty"`
	// Survey, if it names one, is the survey that it joins whatever its date.
	Survey  string    `json:"survey,omitempty"`
	Entered time.Time `json:"entered,omitzero"`
	// JoinsNearest has a record without a date join a survey however far that is from its entry, as all did in format 1.
	JoinsNearest bool `json:"joins_nearest,omitempty"`
}

// Panel is a stretch of row whose fruit was counted by hand, on the whole trees.
type Panel struct {
	Record
	Row   string  `json:"row"`
	FromM float64 `json:"from_m"`
	ToM   float64 `json:"to_m"`
	// FromTree and ToTree are its first and last trees, if it was given by those. The metres follow from them.
	FromTree int `json:"from_tree,omitempty"`
	ToTree   int `json:"to_tree,omitempty"`
	Fruit    int `json:"fruit"`
}

// Weight is a number of fruit that were weighed together.
type Weight struct {
	Record
	Fruit  int     `json:"fruit"`
	MassKG float64 `json:"mass_kg"`
}

// SizeSample is the fruit of a block that were measured by caliper on one day.
type SizeSample struct {
	Record
	DiametersMM []float64 `json:"diameters_mm"`
	// MassesG has a mass for each diameter, if each fruit was weighed too.
	MassesG []float64 `json:"masses_g,omitempty"`
}

// Picked is fruit that was picked from a block. It has bins, tonnes or both, and joins no survey.
type Picked struct {
	Record
	Bins   float64 `json:"bins,omitempty"`
	Tonnes float64 `json:"tonnes,omitempty"`
}

// Records lists the plan's records of every kind, for changing.
func (p *Plan) Records() (records []*Record) {
	for i := range p.Panels {
		records = append(records, &p.Panels[i].Record)
	}
	for i := range p.Weights {
		records = append(records, &p.Weights[i].Record)
	}
	for i := range p.Sizes {
		records = append(records, &p.Sizes[i].Record)
	}
	for i := range p.Picked {
		records = append(records, &p.Picked[i].Record)
	}
	return records
}

// AddPanels adds hand counts, or none if any is not in the orchard.
func (p *Plan) AddPanels(panels []Panel, now time.Time) error {
	g, err := p.ground()
	if err != nil {
		return err
	}
	panels = slices.Clone(panels)
	for i, panel := range panels {
		row, err := g.FindPanel(panel)
		if err != nil {
			return err
		}
		panels[i].Block, panels[i].Row, panels[i].Entered = g.Blocks[g.Rows[row].Block].Name, g.Rows[row].Name, now
	}
	p.Panels = slices.Concat(p.Panels, panels)
	return nil
}

// AddWeights adds weighed samples, or none if any is not of the orchard.
func (p *Plan) AddWeights(weights []Weight, now time.Time) error {
	g, err := p.ground()
	if err != nil {
		return err
	}
	weights = slices.Clone(weights)
	for i, weight := range weights {
		if err := CheckMass(weight.MassG()); err != nil {
			return err
		}
		if weights[i].Entered = now; weight.Block != "" {
			block, err := g.FindBlock(weight.Block)
			if err != nil {
				return err
			}
			weights[i].Block = g.Blocks[block].Name
		}
	}
	p.Weights = slices.Concat(p.Weights, weights)
	return nil
}
