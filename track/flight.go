// Package track turns one flight's detections into identities, and identities into unique fruit.
//
// It starts from DeepSort: a Kalman filter, gates on position and appearance, and assignment in a cascade. Fruit does
// not move, though, so the filter follows the camera instead (camera.go, anchors.go), and fruit that leaves the view stays
// on a map and is recognised when it returns (atlas.go, recall.go, merge.go). Odometry gives each fruit a place in three
// dimensions (place.go). An identity counts if its whole history makes it likely a fruit (evidence.go, calibration.go),
// and it is neither on the ground (windfalls.go) nor in the row behind (rows.go, survey.go). tracker.go has the steps in order.
//
// Nothing here depends on a clock or on the order of a Go map: the same detections give the same tracks.
package track

import (
	"slices"

	"bushel/schemas"
)

// maxGaps bounds the list of gaps that every tally repeats.
const maxGaps = 20

// linker is a way to link detections, one frame at a time.
type linker interface {
	step(frame *schemas.Frame, out *report)
	// settle reports the fruit whose verdict or place has changed, and returns the count.
	settle(out *report) uint32
}

// report collects the output for one segment.
type report struct {
	tracks *schemas.Tracks
	tally  *schemas.Tally
}

func (r *report) sight(frame *schemas.Frame, id uint32, d *schemas.Detection) {
	r.tracks.Observations = append(r.tracks.Observations, &schemas.Observation{Frame: frame.Number, TimeMs: frame.TimeMs, Fruit: id, Box: d.Box, Score: d.Score})
}

// Flight follows one run over one flight.
type Flight struct {
	progress progress
	// One of these is set.
	tracker  *tracker
	baseline *deepSort
}

// progress is what a flight adds up, whichever linker it uses.
type progress struct {
	Next                  uint32
	Frames, Sampled, Lost uint32
	TimeMS                int64
	Gaps                  []gap
	Clarity               clarity
}

type gap struct {
	StartMS, EndMS int64
	Cause          string
}

// New returns a flight that has seen nothing.
func New(settings *schemas.Settings) *Flight {
	if settings.GetTracker() == schemas.Tracker_TRACKER_DEEPSORT {
		return &Flight{baseline: &deepSort{}}
	}
	return &Flight{tracker: &tracker{atlas: newAtlas()}}
}

// Next returns the number of the segment that Advance needs next.
func (f *Flight) Next() uint32 { return f.progress.Next }

// Advance takes the detections of the next segment.
func (f *Flight) Advance(d *schemas.Detections) (*schemas.Tracks, *schemas.Tally) {
	var link linker = f.tracker
	if f.baseline != nil {
		link = f.baseline
	}
	out := &report{&schemas.Tracks{Segment: d.Segment}, &schemas.Tally{Segment: d.Segment, Last: d.Last, StartMs: d.StartMs, ArrivedUnixMs: d.ArrivedUnixMs}}
	p := &f.progress
	for _, frame := range d.Sampled {
		if frame.Width > 0 && frame.Height > 0 {
			link.step(frame, out)
			p.Clarity.add(frame)
		}
	}
	p.add(d)
	tally := out.tally
	tally.Count = link.settle(out)
	tally.Frames, tally.SampledFrames, tally.LostFrames, tally.TimeMs = p.Frames, p.Sampled, p.Lost, p.TimeMS
	for _, g := range p.Gaps {
		tally.Gaps = append(tally.Gaps, &schemas.Gap{StartMs: g.StartMS, EndMs: g.EndMS, Cause: g.Cause})
	}
	tally.Warnings = append(p.Clarity.warnings(tally), tally.Warnings...)
	slices.SortStableFunc(tally.Changed, func(a, b *schemas.Fruit) int { return int(a.Id) - int(b.Id) })
	return out.tracks, tally
}

func (p *progress) add(d *schemas.Detections) {
	p.Next = d.Segment + 1
	p.Frames += d.Frames
	p.Sampled += uint32(len(d.Sampled))
	p.Lost += d.LostFrames
	p.TimeMS = max(p.TimeMS, d.EndMs)
	if d.Damage != "" && len(p.Gaps) < maxGaps {
		p.Gaps = append(p.Gaps, gap{d.StartMs, d.EndMs, d.Damage})
	}
}
