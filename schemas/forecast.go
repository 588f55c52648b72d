package schemas

import "time"

// Survey is a set of flights with no long pause, and the orchard's yield as it stood after them.
type Survey struct {
	Name string `json:"name"`
	// From and To are when its first and last flights began. Cameras name no zone, so show them as they are.
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Flights int       `json:"flights"`
	// Season is the year of the harvest.
	Season int `json:"season"`
	// Current marks the survey on the counts subjects: the latest that covers anything.
	Current bool `json:"current"`
	// Unplaced is the fruit that could be given no row. It is in no other figure.
	Unplaced int `json:"unplaced"`
	Yield
}

// Forecast is the orchard as one survey left it, short of single fruit. Blocks that it did not fly keep their figures
// from earlier in the season.
type Forecast struct {
	// Name is the orchard's, from its file.
	Name   string       `json:"name"`
	Survey Survey       `json:"survey"`
	Blocks []BlockYield `json:"blocks"`
	// Cultivars add up the blocks. Weeks are the picking plan, of the blocks that have a picking date.
	Cultivars []CultivarYield `json:"cultivars"`
	Weeks     []PickingWeek   `json:"weeks"`
	// Flights are the survey's own.
	Flights []FlightUse `json:"flights"`
	// Panels and Samples are those behind the blocks' figures, and those that wait for a survey.
	Panels  []PanelUse  `json:"panels"`
	Samples []SampleUse `json:"samples"`
	// Harvest holds the settings of the orchard as a whole.
	Harvest Harvest `json:"harvest"`
	Units   Units   `json:"units"`
	// StretchM is the greatest length of a stretch. It grows with the orchard, so that a map stays small.
	StretchM float64 `json:"stretch_m"`
	// Notes are what the grower should know or put right, in words.
	Notes []string `json:"notes"`
	// Next says which further rows or panels would narrow the interval most.
	Next string `json:"next,omitempty"`
	// Plan is there if the survey follows a sampling design. The rows' gaps are then what that still needs.
	Plan *Progress `json:"plan,omitempty"`
}

// BlockYield is a block and its crop.
type BlockYield struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Cultivar string `json:"cultivar,omitempty"`
	// Survey is the one that its figure comes from; empty if it was never flown.
	Survey string `json:"survey"`
	// BorrowedFrom names the like blocks whose crop stands for its own.
	BorrowedFrom []string `json:"borrowed_from,omitempty"`
	NonBearing   bool     `json:"non_bearing,omitempty"`
	Harvest      Harvest  `json:"harvest"`
	Yield
	Variation Variation `json:"variation,omitzero"`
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
	// Trees is the fruit on each of the row's trees in turn, or NotFlown; empty if its trees are unknown. Each stands on
	// TreeM of the row, from its start.
	Trees []int32 `json:"trees,omitempty"`
	TreeM float64 `json:"tree_m,omitempty"`
}

// CultivarYield adds up the blocks of one cultivar, or those that name none.
type CultivarYield struct {
	Cultivar string   `json:"cultivar"`
	Blocks   []string `json:"blocks"`
	Yield
}

// PickingWeek is what is to be picked in the week that starts on a Monday.
type PickingWeek struct {
	From   Day      `json:"from"`
	Blocks []string `json:"blocks"`
	Bins   float64  `json:"bins"`
	Tonnes float64  `json:"tonnes"`
}

// Side says where the drone is, looking along a row from its start.
type Side string

// The sides.
const (
	SideLeft  Side = "left"
	SideRight Side = "right"
)

// NotFlown stands in SideYield.PerMetre and RowYield.Trees for a stretch of which less than half was flown.
const NotFlown = -1

// SideYield is what the cameras saw of one side of a row.
type SideYield struct {
	Visible int `json:"visible"`
	// PerMetre is the visible fruit per metre flown in each of the row's equal stretches, from its start.
	PerMetre []float64 `json:"per_metre"`
	// Gaps are the stretches still to fly, from and to in metres. With a plan, they are only those that it needs.
	Gaps [][2]float64 `json:"gaps,omitempty"`
}
