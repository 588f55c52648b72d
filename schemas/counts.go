package schemas

import (
	_ "embed"
	"time"
)

// FlightCountSchema is the JSON Schema of FlightCount.
//
//go:embed flight-count.schema.json
var FlightCountSchema string

// State says where a flight or a run stands.
type State string

const (
	StateLive      State = "live"     // a live flight whose count has not reached its end
	StateCounting  State = "counting" // the same of a recording
	StateDone      State = "done"
	StateFailed    State = "failed"
	StateWithdrawn State = "withdrawn"
)

// Settled reports whether more video can no longer change the count.
func (s State) Settled() bool { return s != StateLive && s != StateCounting }

// FlightCount is a flight's count so far. It is absolute: a later version replaces it whole.
type FlightCount struct {
	Orchard string `json:"orchard"`
	Flight  string `json:"flight"`
	Name    string `json:"name"`
	Run     int    `json:"run"`
	// Version rises by one with each message about the flight, across runs.
	Version uint64 `json:"version"`
	Count   uint32 `json:"count"`
	// Windfalls is the fruit on the ground, which is in no other figure.
	Windfalls uint32 `json:"windfalls"`
	State     State  `json:"state"`
	Counted
}

// Counted says how much video stands behind a count, and how far it can be trusted.
type Counted struct {
	Frames        uint32  `json:"frames"`
	SampledFrames uint32  `json:"looked_frames"`
	LostFrames    uint32  `json:"lost_frames"`
	Seconds       float64 `json:"seconds"`
	// Partial says that video is missing, so that the count is too low. Gaps lists the first few places.
	Partial  bool      `json:"partial"`
	Gaps     []Missing `json:"gaps,omitempty"`
	Warnings []string  `json:"warnings,omitempty"`
	Error    string    `json:"error,omitempty"`
	// Arrived is when the latest counted segment of a live flight began to reach ingest.
	Arrived time.Time `json:"arrived,omitzero"`
}

// Missing is a stretch of video that could not be counted.
type Missing struct {
	StartSeconds float64 `json:"start_seconds"`
	EndSeconds   float64 `json:"end_seconds"`
	Cause        string  `json:"cause"`
}
