package schemas

import "time"

// Day is a date, written as 2026-09-10, so that days sort as text. The empty one is unknown.
type Day string

// DayOf gives a time's date in its own zone.
func DayOf(t time.Time) Day { return Day(t.Format(time.DateOnly)) }

// Time gives the day's start in UTC, or the zero time for one that is empty or malformed.
func (d Day) Time() time.Time {
	t, _ := time.Parse(time.DateOnly, string(d))
	return t
}

// Since gives the days from another to this one.
func (d Day) Since(other Day) int {
	return int((d.Time().Unix() - other.Time().Unix()) / (24 * 60 * 60))
}

// Harvest is the settings that turn a block's fruit into tonnes and bins.
type Harvest struct {
	// MassG is a fruit's mean mass at picking. Unless MassSet says that the grower gave it, measured sizes replace it.
	MassG   float64 `json:"mass_g"`
	MassSet bool    `json:"mass_set,omitempty"`
	BinKG   float64 `json:"bin_kg"`
	// Drop is the share of the fruit that is expected to fall before picking.
	Drop        float64 `json:"drop"`
	PickingDate Day     `json:"picking_date,omitempty"`
	// MinSizeMM is the least diameter that the packhouse takes.
	MinSizeMM float64 `json:"min_size_mm"`
	// TargetPerTree is the crop load wanted after thinning; 0 for none.
	TargetPerTree float64 `json:"target_per_tree,omitempty"`
}
