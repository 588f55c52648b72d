package schemas

import "time"

// Issue names a forecast that was frozen.
type Issue struct {
	// ID is unique in the orchard, and safe in a subject.
	ID     string    `json:"id"`
	Name   string    `json:"name"`
	Issued time.Time `json:"issued"`
	Season int       `json:"season"`
	// Survey and Date are those of the forecast.
	Survey string `json:"survey"`
	Date   Day    `json:"date"`
}

// Outcome is an issued forecast beside what has been picked in its season.
type Outcome struct {
	Issue
	// Tonnes and Bins are of the whole forecast.
	Tonnes     float64 `json:"tonnes"`
	TonnesLow  float64 `json:"tonnes_low"`
	TonnesHigh float64 `json:"tonnes_high"`
	Bins       float64 `json:"bins"`
	// Blocks are those that have been picked. Total adds them up, and is nil before the first.
	Blocks []Comparison `json:"blocks"`
	Total  *Comparison  `json:"total"`
	// Unpicked and Unforecast name the blocks that are in no comparison: for lack of picked fruit, or of a figure.
	Unpicked   []string `json:"unpicked,omitempty"`
	Unforecast []string `json:"unforecast,omitempty"`
}

// Comparison is a forecast of a block, or of several, and what was picked there.
type Comparison struct {
	// Block is its name today, and IssuedAs the one in the forecast, if that differs.
	Block        string  `json:"block,omitempty"`
	IssuedAs     string  `json:"issued_as,omitempty"`
	Tonnes       float64 `json:"tonnes"`
	TonnesLow    float64 `json:"tonnes_low"`
	TonnesHigh   float64 `json:"tonnes_high"`
	Bins         float64 `json:"bins"`
	PickedTonnes float64 `json:"picked_tonnes"`
	PickedBins   float64 `json:"picked_bins"`
	// Error is the forecast's excess as a share of the tonnes picked: 0.1 is 10 % too high.
	Error float64 `json:"error"`
	// Held says that the tonnes picked lie in the interval.
	Held bool `json:"held"`
}
