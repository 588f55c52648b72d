package schemas

import "time"

// Priority names a queue of work for detectors.
type Priority string

// The priorities.
const (
	PriorityLive   Priority = "live"
	PriorityUpload Priority = "upload"
	PriorityReplay Priority = "replay"
)

// Priorities lists the priorities, most urgent first.
func Priorities() []Priority { return []Priority{PriorityLive, PriorityUpload, PriorityReplay} }

// Flight is the record of one recording or live stream, and of every run over it.
type Flight struct {
	FlightKey
	// Name is the recording's file name or the live stream's name.
	Name    string    `json:"name"`
	Live    bool      `json:"live"`
	Created time.Time `json:"created"`
	// Recording is the SHA-256 of an uploaded flight's video.
	Recording string `json:"recording,omitempty"`
	// Withdrawn takes the flight out of every total.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// Current is the number of the run that gives the flight's count.
	Current int `json:"current"`
	// Runs are numbered from 1, without holes.
	Runs []Run `json:"runs"`
}

// Run is the record of one count of a flight.
type Run struct {
	Number   int      `json:"run"`
	Priority Priority `json:"priority"`
	// Settings is nil until the first run's tracker pins the installation's defaults.
	Settings *Settings `json:"settings"`
	// Trial keeps a run from becoming current when it is done.
	Trial   bool      `json:"trial,omitempty"`
	Created time.Time `json:"created"`
	// State is StateCounting, StateDone or StateFailed.
	State State  `json:"state"`
	Count uint32 `json:"count"`
	Error string `json:"error,omitempty"`
}

// NewFlight gives the record of a flight whose first run is about to start.
func NewFlight(key FlightKey, name string, priority Priority, now time.Time) *Flight {
	return &Flight{
		FlightKey: key, Name: name, Live: priority == PriorityLive, Created: now, Current: 1,
		Runs: []Run{{Number: 1, Priority: priority, Created: now, State: StateCounting}},
	}
}

// Run gives the record of a run, which must exist.
func (f *Flight) Run(number int) *Run { return &f.Runs[number-1] }

// CurrentKey names the run that gives the flight's count.
func (f *Flight) CurrentKey() RunKey { return RunKey{Flight: f.FlightKey, Number: f.Current} }

// Finish records a run's count. Unless it is a trial, the run supersedes those before it.
func (f *Flight) Finish(number int, count uint32) {
	run := f.Run(number)
	if run.State != StateCounting {
		return
	}
	run.State, run.Count = StateDone, count
	if !run.Trial {
		f.Current = max(f.Current, number)
	}
}

// Fail records why a run cannot go on.
func (f *Flight) Fail(number int, cause string) {
	if run := f.Run(number); run.State == StateCounting {
		run.State, run.Error = StateFailed, cause
	}
}

// Defaults is what new flights are counted with.
type Defaults struct {
	Settings *Settings `json:"settings"`
	// Chosen says that an operator asked for these settings, so that a detector which was given none leaves them.
	Chosen bool `json:"chosen"`
}

// Job asks a detector for the Detections of a segment, and of the rest of its chain.
type Job struct {
	Run      RunKey    `json:"run"`
	Settings *Settings `json:"settings"`
	Segment  uint32    `json:"segment"`
	// Head is where decoding starts: the segment itself, unless it is chained.
	Head uint32 `json:"head"`
}
