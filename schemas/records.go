package schemas

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Priority names a queue of work for detectors.
type Priority string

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
	// It is stored as a string, so that a worker of format 1 that is still running cannot read the record. That worker
	// knows of no methods, and would count any open run by its own.
	Current int `json:"current,string"`
	// Runs are numbered from 1, without holes.
	Runs []Run `json:"runs"`
}

// UnmarshalJSON also reads format 1, in which Current is a number.
func (f *Flight) UnmarshalJSON(data []byte) error {
	type fields Flight
	stored := struct {
		*fields
		Current json.Number `json:"current"`
	}{fields: (*fields)(f)}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	return json.Unmarshal([]byte(stored.Current), &f.Current)
}

// Run is the record of one count of a flight.
type Run struct {
	Number   int      `json:"run"`
	Priority Priority `json:"priority"`
	// Settings is nil until the first run's tracker pins the installation's defaults.
	Settings *Settings `json:"settings"`
	// Trial keeps a run from becoming current when it is done.
	Trial bool `json:"trial,omitempty"`
	// Restarts is the number of the run, interrupted by an upgrade, whose place this one takes.
	Restarts int       `json:"restarts,omitempty"`
	Created  time.Time `json:"created"`
	// State is StateCounting, StateDone or StateFailed.
	State     State  `json:"state"`
	Count     uint32 `json:"count"`
	Windfalls uint32 `json:"windfalls"`
	Error     string `json:"error,omitempty"`
	// Warning says what an open run waits for, where only the user can supply it.
	Warning string `json:"warning,omitempty"`
}

func (s *Settings) MethodVersion() uint32 { return cmp.Or(s.GetMethod(), 1) }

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

// Finish records a run's last tally. Unless it is a trial, the run supersedes those that were asked for before it.
func (f *Flight) Finish(number int, last *Tally) {
	run := f.Run(number)
	if run.State != StateCounting {
		return
	}
	run.State, run.Count, run.Windfalls = StateDone, last.GetCount(), last.GetWindfalls()
	if !run.Trial && f.origin(number) >= f.origin(f.Current) {
		f.Current = number
	}
}

// Restart closes an open run at its latest tally, which may be nil, and opens another in its place.
func (f *Flight) Restart(number int, latest *Tally, settings *Settings, now time.Time) {
	run := f.Run(number)
	if run.State != StateCounting {
		return
	}
	next := Run{
		Number: len(f.Runs) + 1, Priority: run.Priority, Settings: settings, Trial: run.Trial, Restarts: number,
		Created: now, State: StateCounting,
	}
	run.Count, run.Windfalls, run.Warning = latest.GetCount(), latest.GetWindfalls(), ""
	f.Fail(number, fmt.Sprintf("an upgrade interrupted it, and run %d takes its place", next.Number))
	if f.Runs = append(f.Runs, next); f.Current == number {
		f.Current = next.Number
	}
}

// Successor gives the run that stands in another's place after any restarts, which without them is that run itself.
func (f *Flight) Successor(number int) *Run {
	for _, run := range f.Runs[number:] {
		if run.Restarts == number {
			number = run.Number
		}
	}
	return f.Run(number)
}

// origin is the inverse of Successor.
func (f *Flight) origin(number int) int {
	for f.Run(number).Restarts != 0 {
		number = f.Run(number).Restarts
	}
	return number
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

// Summary describes the settings, which may be nil, for people.
func (s *Settings) Summary() string {
	if s == nil {
		return "waiting for a detector and a tracker to start"
	}
	text := fmt.Sprintf("method %d, model %.12s, %s tracker", s.MethodVersion(), s.Model,
		strings.ToLower(strings.TrimPrefix(s.Tracker.String(), "TRACKER_")))
	if s.Threshold != 0 {
		text += fmt.Sprint(", threshold ", s.Threshold)
	}
	if s.EveryFrame {
		text += ", every frame"
	}
	return text
}
