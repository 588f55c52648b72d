package schemas

import "time"

// Design is a sampling design: what to film and what to count by hand, for a wanted precision.
type Design struct {
	// Within is the half-width wanted of the whole's 95 % interval, in percent, and BlockWithin that of each block's, or 0.
	Within      float64 `json:"within"`
	BlockWithin float64 `json:"block_within,omitempty"`
	// Expected is the half-width that the design should give. It is above Within only if the orchard has no more to sample.
	Expected float64 `json:"expected"`
	Seed     uint64  `json:"seed"`
	// Earlier names the survey that weighted it. Extends says that it adds to that survey, and does not begin another.
	Earlier string `json:"earlier,omitempty"`
	Extends bool   `json:"extends,omitempty"`
	// Stored is when a running system took it. Flights that were stored before then are not of it.
	Stored time.Time     `json:"stored,omitzero"`
	Blocks []BlockDesign `json:"blocks"`
	// Stretches are filmed from both sides. Panels lie on them, or on those that the extended survey has.
	Stretches []Stretch `json:"stretches"`
	Panels    []Stretch `json:"panels"`
	Rig       Rig       `json:"rig"`
}

// BlockDesign is a block's part of a design.
type BlockDesign struct {
	Name      string  `json:"name"`
	Stretches int     `json:"stretches"`
	Panels    int     `json:"panels"`
	Expected  float64 `json:"expected"`
}

// Stretch is a part of a row.
type Stretch struct {
	Block string  `json:"block"`
	Row   string  `json:"row"`
	FromM float64 `json:"from_m"`
	ToM   float64 `json:"to_m"`
	// FromTree and ToTree are its first and last trees, if the row's are known.
	FromTree int `json:"from_tree,omitempty"`
	ToTree   int `json:"to_tree,omitempty"`
	// Longitude and Latitude are those of FromM.
	Longitude float64 `json:"longitude"`
	Latitude  float64 `json:"latitude"`
}

// Rig is what missions assume of the drone, its camera and the trees.
type Rig struct {
	// Drone is DJI's short name for the model.
	Drone string `json:"drone"`
	// Alleys has the rows filmed side-on from between them, and not from above.
	Alleys bool `json:"alleys"`
	// CanopyM is the height of the trees, and ClearanceM the least room above them. TransitM is the height of flight
	// to and from a block.
	CanopyM    float64 `json:"canopy_m"`
	ClearanceM float64 `json:"clearance_m"`
	TransitM   float64 `json:"transit_m"`
	FruitMM    float64 `json:"fruit_mm"`
	// Pixels is the width of the 16:9 video, and Lens the focal length in millimetres for 36 mm across it.
	Pixels   float64 `json:"pixels"`
	Lens     float64 `json:"lens"`
	Megabits float64 `json:"megabits"`
	// Speed is that of filming in m/s, or 0 to choose it by the fruit's size. TransitSpeed is that between passes.
	Speed        float64 `json:"speed"`
	TransitSpeed float64 `json:"transit_speed"`
	// BatteryMinutes leaves out the reserve.
	BatteryMinutes float64 `json:"battery_minutes"`
}

// Itinerary is a design with the missions that film it.
type Itinerary struct {
	Orchard string `json:"orchard"`
	Units   Units  `json:"units"`
	// Minutes are those in the air.
	Minutes   float64 `json:"minutes"`
	Batteries int     `json:"batteries"`
	Gigabytes float64 `json:"gigabytes"`
	Design
	Missions []Mission     `json:"missions"`
	Passes   []PlannedPass `json:"passes"`
	// Next is that of the earlier survey.
	Next     string   `json:"next,omitempty"`
	Cautions []string `json:"cautions"`
	Files    []string `json:"files,omitempty"`
}

// Mission is one flight over one block.
type Mission struct {
	// Name is that of its files, without their endings.
	Name      string  `json:"name"`
	Block     string  `json:"block"`
	Battery   int     `json:"battery"`
	Minutes   float64 `json:"minutes"`
	Gigabytes float64 `json:"gigabytes"`
	Passes    int     `json:"passes"`
	Waypoints int     `json:"waypoints"`
	Vantage
}

// Vantage is how a block is filmed.
type Vantage struct {
	// HeightM is above the take-off point, and OffsetM beside the row. PitchDegrees is positive upward.
	HeightM      float64 `json:"height_m"`
	OffsetM      float64 `json:"offset_m"`
	PitchDegrees float64 `json:"pitch_degrees"`
	SpeedMPS     float64 `json:"speed_mps"`
	// FruitPixels is the width of the farthest fruit of the row.
	FruitPixels float64 `json:"fruit_px"`
}

// PlannedPass is one side of a design's stretch.
type PlannedPass struct {
	Stretch
	Side    Side   `json:"side"`
	Mission string `json:"mission"`
}

// Progress is what a design still needs.
type Progress struct {
	Within float64 `json:"within"`
	// Passes and Panels are the design's, and the others those still to do.
	Passes     int       `json:"passes"`
	PassesLeft int       `json:"passes_left"`
	Panels     int       `json:"panels"`
	PanelsLeft []Stretch `json:"panels_left"`
}

// Variation is how a block's visible fruit per metre differs among the stretches that were filmed.
type Variation struct {
	Stretches int `json:"stretches"`
	// CV is the standard deviation over the mean.
	CV float64 `json:"cv"`
}
