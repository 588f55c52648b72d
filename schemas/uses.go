package schemas

import "time"

// FlightUse says what became of a flight's fruit. Used, Repeated, Transit and Unplaced add up to Count.
type FlightUse struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Began     time.Time `json:"began"`
	Live      bool      `json:"live"`
	Withdrawn bool      `json:"withdrawn"`
	// Count is the flight's own count; 0 if it is withdrawn.
	Count int `json:"count"`
	// Used is the fruit that is in the visible count. UsedAgain is the further times that some of it is there, on other
	// row sides, and the fruit there that the flight's count leaves out, because it hangs beyond the nearest row.
	Used      int `json:"used"`
	UsedAgain int `json:"used_again,omitempty"`
	// Repeated was seen on stretches that take their count from another pass.
	Repeated int `json:"repeated"`
	// Transit was seen in take-off, turns and on the way to and from the rows.
	Transit  int `json:"transit"`
	Unplaced int `json:"unplaced"`
	// Why says why fruit is unplaced, and what to do about it.
	Why string `json:"why,omitempty"`
	// ClockOffsetSeconds is how far its log's clock was found, by their motion, to be ahead of the video's.
	ClockOffsetSeconds float64 `json:"clock_offset_seconds,omitempty"`
	Passes             []Pass  `json:"passes,omitempty"`
}

// View is a way of filming. Each sees its own share of the crop, and so has its own factor.
type View string

const (
	ViewSide  View = "side"  // square to the row, from the alley
	ViewAbove View = "above" // down at the row, from over the canopy
	ViewAlong View = "along" // along the alley, at both its rows
)

// Pass is a part of a flight that shows one side of one row.
type Pass struct {
	Block        string  `json:"block"`
	Row          string  `json:"row"`
	Side         Side    `json:"side"`
	FromM        float64 `json:"from_m"`
	ToM          float64 `json:"to_m"`
	StartSeconds float64 `json:"start_seconds"`
	EndSeconds   float64 `json:"end_seconds"`
	View         View    `json:"view"`
	// Named says that the operator gave the row and side.
	Named bool `json:"named,omitempty"`
	// Doubtful says that GPS puts the pass nearly halfway between two rows.
	Doubtful bool `json:"doubtful,omitempty"`
}

// PanelUse is a hand-counted panel beside what the cameras saw of it.
type PanelUse struct {
	RecordUse
	Row   string  `json:"row"`
	FromM float64 `json:"from_m"`
	ToM   float64 `json:"to_m"`
	Fruit int     `json:"fruit"`
	// Visible is for both sides; where only one was flown, it is twice that side's.
	Visible int `json:"visible"`
	// View is the way of filming that saw that many. A panel calibrates any other that saw it too.
	View View `json:"view,omitempty"`
}

// SampleUse is a weighed sample, one measured by caliper, or both.
type SampleUse struct {
	RecordUse
	Fruit int `json:"fruit"`
	// MassG and DiameterMM are means; 0 where it has none.
	MassG      float64 `json:"mass_g,omitempty"`
	DiameterMM float64 `json:"diameter_mm,omitempty"`
}

// RecordUse says what became of one of the grower's records.
type RecordUse struct {
	ID    string `json:"id"`
	Block string `json:"block"`
	// Date is the record's own or, if it has none, that of the flight that it joined.
	Date Day `json:"date"`
	// Survey is the one that it joined; empty while it waits.
	Survey string `json:"survey"`
	// Unused says why it changes no figure; empty if it does.
	Unused string `json:"unused,omitempty"`
}

// PlacedFruit is one of a survey's visible fruit.
type PlacedFruit struct {
	Block, Row          string
	Side                Side
	AlongM              float64
	Longitude, Latitude float64
	// DiameterMM is 0 unless the fruit was well seen, at a known scale.
	DiameterMM float64
	// Flight, ID and Seconds find it in the video.
	Flight  string
	ID      uint32
	Seconds float64
}
