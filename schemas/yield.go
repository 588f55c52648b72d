package schemas

import (
	_ "embed"
	"time"
)

// YieldCountSchema is the JSON Schema of YieldCount.
//
//go:embed yield-count.schema.json
var YieldCountSchema string

// Yield is the crop of a row, a block or an orchard in one survey.
type Yield struct {
	// Visible is the fruit that the cameras saw, once.
	Visible int `json:"visible"`
	// Windfalls is the fruit that they saw on the ground, once. It is in no other figure.
	Windfalls int `json:"windfalls"`
	// Coverage is the share of the row sides' length that was flown.
	Coverage float64 `json:"coverage"`
	// Calibrated says that hand counts stand behind Fruit. Without them it leaves out what the leaves hide.
	Calibrated bool `json:"calibrated"`
	// Factor is the fruit on the trees for each that is visible; 1 when not calibrated.
	Factor float64 `json:"factor"`
	// Fruit is the estimate for the whole, flown or not. FruitLow and FruitHigh bound its 95 % interval.
	Fruit     int `json:"fruit"`
	FruitLow  int `json:"fruit_low"`
	FruitHigh int `json:"fruit_high"`
	// FruitPerTree is over the rows whose tree spacing is known; 0 if there are none.
	FruitPerTree float64 `json:"fruit_per_tree"`
	// Tonnes is Fruit times MassG, less the expected drop. Its interval is the fruit's.
	Tonnes      float64 `json:"tonnes"`
	TonnesLow   float64 `json:"tonnes_low"`
	TonnesHigh  float64 `json:"tonnes_high"`
	TonnesPerHa float64 `json:"tonnes_per_ha"`
	Bins        float64 `json:"bins"`
	MassG       float64 `json:"mass_g"`
	// Weighed says that MassG comes from a sample, not from the setting.
	Weighed bool    `json:"weighed"`
	AreaHa  float64 `json:"area_ha"`
	LengthM float64 `json:"length_m"`
}

// YieldCount is a block's or an orchard's yield in the current survey. A later version replaces it whole.
type YieldCount struct {
	Orchard string `json:"orchard"`
	// Block is the block's ID; empty in the orchard's total.
	Block  string `json:"block,omitempty"`
	Name   string `json:"name"`
	Survey string `json:"survey"`
	// Version rises by one with each message on the subject.
	Version uint64 `json:"version"`
	Yield
	// Unplaced is, in the total, the fruit that could be given no row. It is in no other figure.
	Unplaced int `json:"unplaced,omitempty"`
	// Removed marks the last message about a block that is no longer in the orchard.
	Removed bool `json:"removed,omitempty"`
}

// TotalSubject holds each YieldCount of a whole orchard.
func TotalSubject(orchard string) string { return StreamCounts.Subject(orchard, "total") }

// BlockSubject holds each YieldCount of a block.
func BlockSubject(orchard, block string) string { return StreamCounts.Subject(orchard, "block", block) }

// TelemetrySubject holds Telemetry of the flight. Part is any one token, and may hold many messages.
func (k FlightKey) TelemetrySubject(part string) string { return StreamTelemetry.Subject(k, part) }

// Survey is a set of flights that count the same crop. Surveys stand side by side and never add.
type Survey struct {
	Name string `json:"name"`
	// From and To are when its first and last flights began. Cameras name no zone, so show them as they are.
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Flights int       `json:"flights"`
	// Current marks the survey on the counts subjects: the latest that covers anything.
	Current bool `json:"current"`
	// Unplaced is the fruit that could be given no row. It is in no other figure.
	Unplaced int `json:"unplaced"`
	Yield
}

// Forecast is all that is known of one survey, short of single fruit.
type Forecast struct {
	// Name is the orchard's, from its file.
	Name    string       `json:"name"`
	Survey  Survey       `json:"survey"`
	Blocks  []BlockYield `json:"blocks"`
	Flights []FlightUse  `json:"flights"`
	Panels  []PanelUse   `json:"panels"`
	Harvest Harvest      `json:"harvest"`
	// StretchM is the greatest length of a stretch. It grows with the orchard, so that a map stays small.
	StretchM float64 `json:"stretch_m"`
	// Notes are what the grower should know or put right, in words.
	Notes []string `json:"notes"`
}

// Harvest turns fruit into tonnes and bins.
type Harvest struct {
	// MassG is the mean mass of a fruit where no sample was weighed.
	MassG float64 `json:"mass_g"`
	BinKG float64 `json:"bin_kg"`
	// Drop is the share of the fruit that is expected to fall before picking.
	Drop float64 `json:"drop"`
}

// BlockYield is a block and its crop.
type BlockYield struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Cultivar string `json:"cultivar,omitempty"`
	Yield
	// Outline holds the coordinates of a GeoJSON MultiPolygon.
	Outline [][][][2]float64 `json:"outline,omitempty"`
	Rows    []RowYield       `json:"rows,omitempty"`
}

// RowYield is a row and its crop.
type RowYield struct {
	Name string `json:"name"`
	Yield
	// Line holds the coordinates of a GeoJSON LineString.
	Line  [][2]float64 `json:"line"`
	Left  SideYield    `json:"left"`
	Right SideYield    `json:"right"`
}

// Side says where the drone is, looking along a row from its start.
type Side string

// The sides.
const (
	SideLeft  Side = "left"
	SideRight Side = "right"
)

// NotFlown stands in SideYield.PerMetre for a stretch of which less than half was flown.
const NotFlown = -1

// SideYield is what the cameras saw of one side of a row.
type SideYield struct {
	Visible int `json:"visible"`
	// PerMetre is the visible fruit per metre flown in each of the row's equal stretches, from its start.
	PerMetre []float64 `json:"per_metre"`
	// Gaps are the stretches still to fly, from and to in metres.
	Gaps [][2]float64 `json:"gaps,omitempty"`
}

// FlightUse says what became of a flight's fruit. Used, Repeated, Transit and Unplaced add up to Count, or to more
// where a pass used fruit that the flight had seen before.
type FlightUse struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Began     time.Time `json:"began"`
	Live      bool      `json:"live"`
	Withdrawn bool      `json:"withdrawn"`
	// Count is the flight's own count; 0 if it is withdrawn.
	Count int `json:"count"`
	// Used is the flight's part of the survey's visible fruit.
	Used int `json:"used"`
	// Repeated was seen on stretches that take their count from another pass.
	Repeated int `json:"repeated"`
	// Transit was seen in take-off, turns and on the way to and from the rows.
	Transit  int `json:"transit"`
	Unplaced int `json:"unplaced"`
	// Why says why fruit is unplaced, and what to do about it.
	Why    string `json:"why,omitempty"`
	Passes []Pass `json:"passes,omitempty"`
}

// Pass is a part of a flight that shows one side of one row.
type Pass struct {
	Block        string  `json:"block"`
	Row          string  `json:"row"`
	Side         Side    `json:"side"`
	FromM        float64 `json:"from_m"`
	ToM          float64 `json:"to_m"`
	StartSeconds float64 `json:"start_seconds"`
	EndSeconds   float64 `json:"end_seconds"`
	// Named says that the operator gave the row and side.
	Named bool `json:"named,omitempty"`
	// Doubtful says that GPS puts the pass nearly halfway between two rows.
	Doubtful bool `json:"doubtful,omitempty"`
}

// PanelUse is a hand-counted panel beside what the cameras saw of it.
type PanelUse struct {
	Block string  `json:"block"`
	Row   string  `json:"row"`
	FromM float64 `json:"from_m"`
	ToM   float64 `json:"to_m"`
	Fruit int     `json:"fruit"`
	// Visible is for both sides; where only one was flown, it is twice that side's.
	Visible int `json:"visible"`
	// Unused says why the panel calibrates nothing; empty if it does.
	Unused string `json:"unused,omitempty"`
}

// PlacedFruit is one of a survey's visible fruit.
type PlacedFruit struct {
	Block, Row          string
	Side                Side
	AlongM              float64
	Longitude, Latitude float64
	// Flight, ID and Seconds find it in the video.
	Flight  string
	ID      uint32
	Seconds float64
}
