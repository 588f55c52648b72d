// Package tracker turns one flight's detections into identities, and identities into unique fruit.
//
// It joins the packages beside it, in the order of step.go. Each sampled frame is matched to the tracks (associate), whose
// filters (kalman) follow the camera (motion). Visual odometry places each fruit in three dimensions (odometry), and its
// whole history decides whether it counts (verdict). Its way across the picture gives its diameter (caliper).
// Fruit that leaves the view stays on a map, and is recognised when it
// returns (landmarks). A run may ask for the baseline instead (deepsort).
//
// Nothing here depends on a clock or on the order of a Go map: the same detections give the same tracks.
package tracker

import (
	"cmp"
	"slices"

	"bushel/schemas"
	"bushel/track/deepsort"
	"bushel/track/frame"
	"bushel/track/landmarks"
	"bushel/track/verdict"
)

// maxGaps bounds the list of gaps that every tally repeats.
const maxGaps = 20

// Tracker follows one run over one flight.
type Tracker struct {
	progress progress
	own      mapTracker
	baseline deepsort.Tracker
	method   schemas.Tracker // which of the two the run uses
}

// progress is what a flight adds up under either method.
type progress struct {
	Next                  uint32
	Frames, Sampled, Lost uint32
	TimeMS                int64
	Gaps                  []*schemas.Gap
	Clarity               verdict.Clarity
}

// New returns a tracker that has seen nothing.
func New(settings *schemas.Settings) *Tracker {
	return &Tracker{method: settings.GetTracker(), own: mapTracker{landmarks: landmarks.NewMap()}}
}

// Next returns the number of the segment that Advance needs next.
func (t *Tracker) Next() uint32 { return t.progress.Next }

// Advance takes the detections of the next segment.
func (t *Tracker) Advance(d *schemas.Detections) (*schemas.Tracks, *schemas.Tally) {
	p := &t.progress
	p.Next, p.TimeMS = d.Segment+1, max(p.TimeMS, d.EndMs)
	p.Frames, p.Sampled, p.Lost = p.Frames+d.Frames, p.Sampled+uint32(len(d.Sampled)), p.Lost+d.LostFrames
	if d.Damage != "" && len(p.Gaps) < maxGaps {
		p.Gaps = append(p.Gaps, &schemas.Gap{StartMs: d.StartMs, EndMs: d.EndMs, Cause: d.Damage})
	}
	tracks, tally := &schemas.Tracks{Segment: d.Segment}, &schemas.Tally{
		Segment: d.Segment, Last: d.Last, StartMs: d.StartMs, ArrivedUnixMs: d.ArrivedUnixMs,
		Frames: p.Frames, SampledFrames: p.Sampled, LostFrames: p.Lost, TimeMs: p.TimeMS, Gaps: slices.Clone(p.Gaps),
	}
	step, settle := t.own.step, t.own.settle
	if t.method == schemas.Tracker_TRACKER_DEEPSORT {
		step, settle = t.baseline.Step, func(tally *schemas.Tally) { tally.Count = t.baseline.Count }
	}
	for _, sampled := range d.Sampled {
		if sampled.Width > 0 && sampled.Height > 0 {
			step(frame.New(sampled), tracks, tally)
			p.Clarity.Add(sampled, t.own.Judge.Way.Lengthways())
		}
	}
	settle(tally)
	tally.Warnings = append(p.Clarity.Warnings(tally), tally.Warnings...)
	slices.SortStableFunc(tally.Changed, func(a, b *schemas.Fruit) int { return cmp.Compare(a.Id, b.Id) })
	return tracks, tally
}
