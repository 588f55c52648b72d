package orchard

import (
	"fmt"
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
	// MassesG has each fruit's mass, if they were weighed one by one. Fruit and MassKG follow from it.
	MassesG []float64 `json:"masses_g,omitempty"`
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
	for _, m := range p.Measurements(Kinds()...) {
		records = append(records, m.Head())
	}
	return records
}

// Head gives the part that every kind has.
func (r *Record) Head() *Record { return r }

// settle checks the date, and spells the block as the orchard does.
func (r *Record) settle(g *Ground) error {
	if err := checkDay(r.Date); err != nil || r.Block == "" {
		return err
	}
	block, err := g.FindBlock(r.Block)
	if err == nil {
		r.Block = g.Blocks[block].Name
	}
	return err
}

func checkDay(day schemas.Day) error {
	if year := day.Time().Year(); day != "" && (year < 2000 || year > 2099) {
		return fmt.Errorf("%.40q is no date from 2000 to 2099, written as 2026-09-10", day)
	}
	return nil
}
