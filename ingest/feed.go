package ingest

import (
	"cmp"
	"time"

	"bushel/internal/media/nal"
	"bushel/schemas"
)

// feed takes one unbroken source, a file or a connection, through parser and clock to a flight's segmenter.
type feed struct {
	segmenter *segmenter
	parser    *nal.Parser
	clock     clock
	maxPixels int

	pictures int // so far
	started  bool
	early    []*picture // before the first keyframe
	waited   extent     // of early
	opening  *picture   // the first keyframe, while the pictures that lead it are dropped
	damage   string     // for the next picture
}

// newFeed continues the segmenter's flight, which must have nothing pending.
func newFeed(s *segmenter, codec schemas.Codec, c clock, maxPixels int) *feed {
	s.codec, c.start = codec, time.Duration(s.next.GetStartMs())*time.Millisecond
	return &feed{segmenter: s, parser: nal.NewParser(codec), clock: c, maxPixels: maxPixels}
}

// push takes one packet's NAL units and what else is known of it, and returns the segments that it completes.
func (f *feed) push(units [][]byte, p picture) ([]*schemas.Segment, error) {
	f.damage = cmp.Or(f.damage, p.damage)
	parsed := f.parser.Parse(units)
	if parsed == nil {
		return nil, nil
	}
	if err := checkSize(parsed.Size, f.maxPixels); err != nil {
		return nil, err
	}
	p.Picture = *parsed
	f.pictures++
	if f.opening != nil && !p.Key && p.time < f.opening.time {
		return nil, nil // it refers to pictures from before the source began
	}
	p.damage, f.damage, f.opening = f.damage, "", nil
	switch {
	case f.started:
		return f.pass(&p), nil
	case p.Key:
		if !p.IDR {
			f.opening = &picture{time: p.time}
		}
		for _, undecodable := range f.early {
			p.damage = cmp.Or(p.damage, undecodable.damage)
		}
		f.started, f.early = true, nil
		return f.pass(&p), nil
	}
	f.early = append(f.early, &p)
	if f.waited.add(&p); f.waited.last-f.waited.first <= maxGOP && !f.waited.isFull(1) {
		return nil, nil
	}
	return f.startWithoutKey(), nil
}

// startWithoutKey gives up waiting: some cameras refresh the picture piece by piece and never send a keyframe.
func (f *feed) startWithoutKey() (done []*schemas.Segment) {
	for _, p := range f.early {
		done = append(done, f.pass(p)...)
	}
	f.started, f.early = true, nil
	return done
}

func (f *feed) pass(p *picture) []*schemas.Segment { return f.segment(f.clock.push(p)) }

func (f *feed) segment(pictures []*picture) (done []*schemas.Segment) {
	for _, p := range pictures {
		done = append(done, f.segmenter.push(p)...)
	}
	return done
}

// end returns the rest of the source's segments; damage says why it ended early, if it did.
func (f *feed) end(damage string) []*schemas.Segment {
	done := f.startWithoutKey()
	done = append(done, f.segment(f.clock.flush())...)
	done = append(done, f.segmenter.flush()...)
	if len(done) > 0 {
		last := done[len(done)-1]
		last.Damage = cmp.Or(damage, last.Damage, f.damage)
	}
	return done
}
