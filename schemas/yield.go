package schemas

import (
	_ "embed"
	"time"
)

// YieldCountSchema is the JSON Schema of YieldCount.
//
//go:embed yield-count.schema.json
var YieldCountSchema string

// Yield is the crop of a row or a block on a date, or a sum of blocks' crops.
type Yield struct {
	// Date is the last day of the flights behind it; of a sum, the latest. It is empty if nothing was flown.
	Date Day `json:"date"`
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
	// Borrowed is the part of Fruit that stands for blocks which were never flown, and is taken from like blocks.
	Borrowed int `json:"borrowed"`
	// MissingHa is the bearing area that is in no figure, since neither it nor a like block was flown.
	MissingHa float64 `json:"missing_ha,omitempty"`
	// FruitPerTree is over the rows whose trees are known; 0 if there are none. TargetPerTree is the crop load wanted.
	FruitPerTree  float64 `json:"fruit_per_tree"`
	TargetPerTree float64 `json:"target_per_tree,omitempty"`
	// Tonnes is Fruit times MassG, less the expected drop and the pollinisers' share. Its interval takes in size and growth.
	Tonnes      float64 `json:"tonnes"`
	TonnesLow   float64 `json:"tonnes_low"`
	TonnesHigh  float64 `json:"tonnes_high"`
	TonnesPerHa float64 `json:"tonnes_per_ha"`
	Bins        float64 `json:"bins"`
	// MassG is a fruit's mean mass: on the picking date if there is one, and otherwise as measured or set.
	MassG    float64    `json:"mass_g"`
	MassFrom MassSource `json:"mass_from,omitempty"`
	// Weighed says that a weighed sample stands behind MassG.
	Weighed bool    `json:"weighed"`
	AreaHa  float64 `json:"area_ha"`
	LengthM float64 `json:"length_m"`
	// DiameterMM and Sizes are as measured, by the cameras and by caliper. Without a scale there are none. Rows have no Sizes.
	DiameterMM float64     `json:"diameter_mm,omitempty"`
	Sizes      []SizeClass `json:"sizes,omitempty"`
	// Packout is there if sizes are known.
	Packout *Packout `json:"packout,omitempty"`
	// PickingDate is the day that MassG, Tonnes, Bins and Packout are projected to; of a sum, the last.
	PickingDate Day `json:"picking_date,omitempty"`
	// PickedBins and PickedTonnes are what has been picked in the season so far.
	PickedBins   float64 `json:"picked_bins,omitempty"`
	PickedTonnes float64 `json:"picked_tonnes,omitempty"`
	// US is there if the orchard's units are. Rows have none.
	US *USYield `json:"us,omitempty"`
}

// MassSource says where a mean mass comes from.
type MassSource string

// The sources. A sum of blocks has MassMixed if theirs differ.
const (
	MassAssumed  MassSource = "assumed"
	MassSet      MassSource = "set"
	MassDiameter MassSource = "diameter"
	MassWeighed  MassSource = "weighed"
	MassMixed    MassSource = "mixed"
)

// SizeClass is the share of the fruit, by number, from one diameter up to another.
type SizeClass struct {
	FromMM float64 `json:"from_mm"`
	ToMM   float64 `json:"to_mm"`
	Share  float64 `json:"share"`
}

// Packout is a crop by size: on the picking date if there is one, and otherwise as measured.
type Packout struct {
	// DiameterMM is the mean.
	DiameterMM float64 `json:"diameter_mm"`
	// Grades are by diameter. Counts are US count sizes: so many fruit to a box of 40 lb.
	Grades []Grade `json:"grades"`
	Counts []Grade `json:"counts"`
	// Undersize is the fruit below the minimum size. It is in Grades and Counts too.
	Undersize Grade `json:"undersize"`
}

// Grade is a part of a crop. Share is by number.
type Grade struct {
	Name string `json:"name"`
	SizeClass
	Tonnes float64 `json:"tonnes"`
}

// YieldCount is a block's or an orchard's yield as last flown. A later version replaces it whole.
type YieldCount struct {
	Orchard string `json:"orchard"`
	// Block is the block's ID; empty in the orchard's total.
	Block string `json:"block,omitempty"`
	Name  string `json:"name"`
	// Survey is the one that a block's figure comes from; in the total, the current one.
	Survey string `json:"survey"`
	// Version rises by one with each message on the subject.
	Version uint64 `json:"version"`
	// Time is when the message was published.
	Time time.Time `json:"time,omitzero"`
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
