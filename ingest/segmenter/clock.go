package segmenter

import (
	"cmp"
	"math"
	"slices"
	"time"

	"bushel/internal/media/nal"
)

const (
	// A container that counts milliseconds is out by under 1 ms on the time between two pictures.
	gridTolerance = 1050 * time.Microsecond
	// Audio encoders start at most this long before the first picture.
	maxAudioLead = 130 * time.Millisecond
	// A longer step in a loose clock is a jump, not a pause. FFmpeg draws the same line when it remuxes.
	maxStep = 10 * time.Second
	// In a live stream, a step longer than both of these means that the sender dropped video.
	lostStep, lostIntervals = time.Second, 20
	// The frame interval assumed until two pictures have been seen.
	defaultInterval = time.Second / 30
)

// clock turns a source's timestamps into the flight's: from zero, without jumps, and the same in every container.
//
// Containers round times differently and start them at different points, so rounding once more would leave them a
// millisecond apart. The clock instead finds the frame rate's grid in the first second, and moves each time onto it.
type clock struct {
	loose bool
	// start is the flight's time for the source's origin.
	start time.Duration

	held     []*Picture // until the grid is known
	gridHz   float64    // 0 until then
	origin   time.Duration
	seen     bool
	latest   time.Duration // on the source's clock, as is previous
	previous time.Duration
	interval time.Duration // the shortest step so far
	shown    timeline
	recent   [2]*Picture // the latest first
}

// push takes pictures in decoding order and returns them, at first late, with the flight's times.
func (c *clock) push(p *Picture) (ready []*Picture) {
	if !p.Hidden {
		if c.jumps(p) {
			c.forgiveSeam(p)
			ready = c.flush()
			*c = clock{loose: c.loose, start: c.shown.end(), shown: c.shown}
		}
		if step := p.Time - c.latest; p.ArrivedUnixMS != 0 && c.interval > 0 && step > max(lostStep, lostIntervals*c.interval) {
			p.Damage = cmp.Or(p.Damage, DescribeOutage(step))
		}
		c.note(p.Time)
		c.recent = [2]*Picture{p, c.recent[0]}
	}
	if c.gridHz != 0 {
		return append(ready, c.convert(p))
	}
	c.held = append(c.held, p)
	if c.latest-c.origin >= minSegment || len(c.held) >= maxSegmentPictures {
		ready = append(ready, c.flush()...)
	}
	return ready
}

func (c *clock) jumps(p *Picture) bool {
	if !c.seen {
		return false
	}
	step, waited := p.Time-c.latest, time.Duration(p.ArrivedUnixMS-c.recent[0].ArrivedUnixMS)*time.Millisecond
	return c.loose && step > maxStep+waited || p.Key && step < 0 || -step > max(time.Second, nal.MaxReorder*c.interval)
}

// forgiveSeam takes back the damage that TS files seem to have where they were joined end to end: their packet
// counters break there, but a jump to a keyframe shows that a new recording begins.
func (c *clock) forgiveSeam(next *Picture) {
	if c.loose && next.Key && next.ArrivedUnixMS == 0 {
		for _, p := range append(c.recent[:], next) {
			if p != nil {
				p.Damage = ""
			}
		}
	}
}

func (c *clock) note(t time.Duration) {
	if !c.seen {
		c.seen, c.origin, c.latest, c.previous = true, t, t, t
	}
	if step := (t - c.previous).Abs(); step > 0 && (c.interval == 0 || step < c.interval) {
		c.interval = step
	}
	if c.gridHz == 0 {
		c.origin = min(c.origin, t)
	}
	c.latest, c.previous = max(c.latest, t), t
}

// flush returns the pictures still held.
func (c *clock) flush() []*Picture {
	if c.gridHz == 0 && c.seen {
		c.findGrid()
	}
	ready := c.held
	c.held = nil
	for _, p := range ready {
		c.convert(p)
	}
	return ready
}

func (c *clock) findGrid() {
	shown := slices.DeleteFunc(slices.Clone(c.held), func(p *Picture) bool { return p.Hidden })
	slices.SortStableFunc(shown, byTime)
	var misfit time.Duration
	if c.gridHz, misfit = fitGrid(shown); misfit <= gridTolerance || len(shown) < 4 {
		return
	}
	// A muxer without edit lists lengthens the first frame to keep it in step with the audio.
	gridHz, misfit := fitGrid(shown[1:])
	origin := shown[1].Time - nearest(shown[2].Time-shown[1].Time, gridHz)
	if misfit <= gridTolerance && (origin-c.origin).Abs() <= maxAudioLead {
		c.gridHz, c.origin, shown[0].Time = gridHz, origin, origin
	}
}

// fitGrid returns the grid that suits the times best, and the spread of their distances from it.
func fitGrid(pictures []*Picture) (gridHz float64, misfit time.Duration) {
	misfit = math.MaxInt64
	for _, hz := range []float64{120, 100, 120 / 1.001, 48, 48 / 1.001, 90} { // every usual frame rate divides one
		var low, high time.Duration
		for _, p := range pictures {
			t := p.Time - pictures[0].Time
			low, high = min(low, t-nearest(t, hz)), max(high, t-nearest(t, hz))
		}
		if high-low < misfit-time.Microsecond {
			gridHz, misfit = hz, high-low
		}
	}
	return gridHz, misfit
}

func (c *clock) convert(p *Picture) *Picture {
	t := p.Time - c.origin
	if c.seen {
		if onGrid := nearest(t, c.gridHz); (t - onGrid).Abs() <= gridTolerance {
			t = onGrid
		}
	}
	p.Time = c.start + t.Round(time.Millisecond)
	if !p.Hidden {
		c.shown.add(p.Time)
	}
	return p
}

func nearest(t time.Duration, gridHz float64) time.Duration {
	ticks := math.Round(t.Seconds() * gridHz)
	return time.Duration(math.Round(ticks/gridHz*1e6)) * time.Microsecond
}

// timeline keeps the two latest of the times it is given, to estimate when the frame after them is due.
type timeline struct {
	count        int
	last, before time.Duration
}

func (l *timeline) add(t time.Duration) {
	switch {
	case l.count == 0 || t > l.last:
		l.count, l.before, l.last = l.count+1, l.last, t
	case t < l.last && (l.count == 1 || t > l.before):
		l.count, l.before = l.count+1, t
	}
}

func (l *timeline) end() time.Duration {
	if l.count < 2 {
		return l.last + defaultInterval.Round(time.Millisecond)
	}
	return l.last + min(l.last-l.before, maxStep)
}
