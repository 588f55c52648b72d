// Package segmenter cuts compressed pictures into segments without decoding them. The same pictures give the same
// segments, whichever container or protocol brought them.
package segmenter

import (
	"cmp"
	"fmt"
	"image"
	"time"

	"bushel/internal/media/nal"
	"bushel/schemas"
)

// StillInterval is the time between stills, which carry no usable one. It is long enough that each is a sampled frame.
const StillInterval = 200 * time.Millisecond

// maxPictureBytes bounds a picture that is put together from many packets.
const maxPictureBytes = 32 << 20

// Picture is a compressed picture on its way into a segment.
type Picture struct {
	nal.Picture
	// Time is the presentation time: the source's before the clock, and the flight's, in whole milliseconds, after it.
	Time          time.Duration
	Hidden        bool
	Damage        string
	ArrivedUnixMS int64
	FocalMM       float32 // for 35 mm film; 0 if unknown
}

// Format is what the pictures of a source, such as a file or a connection, have in common.
type Format struct {
	Codec           schemas.Codec
	RotationDegrees uint32
	ParameterSets   [][]byte
	LooseClock      bool // its times may jump
	MaxPixels       int
}

// Segmenter makes one flight of sources that follow one another. Its zero value is at the flight's start.
type Segmenter struct {
	cutter
	// The rest is the current source's.
	parser    *nal.Parser
	clock     clock
	maxPixels int
	stills    int
	started   bool
	held      *Picture   // until the next begins, since some senders give each slice a packet
	early     []*Picture // before the first keyframe
	waited    extent     // of early
	opening   *Picture   // the first keyframe, while the pictures that lead it are dropped
	damage    string     // for the next picture
}

// Start begins a source of video where the one before, which must have ended, left off.
func (s *Segmenter) Start(format Format) {
	*s = Segmenter{cutter: s.cutter, parser: nal.NewParser(format.Codec), maxPixels: format.MaxPixels}
	s.codec, s.rotationDegrees = format.Codec, format.RotationDegrees
	s.clock = clock{loose: format.LooseClock, start: time.Duration(s.next.GetStartMs()) * time.Millisecond}
	s.parser.Parse(format.ParameterSets)
}

// Push takes one packet's NAL units and what else is known of it, and reports whether they began a picture.
func (s *Segmenter) Push(units [][]byte, p Picture) (isPicture bool, err error) {
	s.Damaged(p.Damage)
	// Live senders may stamp each slice as it leaves. After a loss, only the time tells whose slice it is.
	if s.held != nil && (p.Time == s.held.Time || s.clock.loose && s.damage == "") {
		if rest := nal.Continuation(s.codec, units); len(s.held.Data)+len(rest) > maxPictureBytes && rest != nil {
			return false, fmt.Errorf("a picture is past the limit of %d MB", maxPictureBytes>>20)
		} else if rest != nil {
			s.held.Data = append(s.held.Data, rest...)
			s.held.Damage, s.damage = cmp.Or(s.held.Damage, s.damage), ""
			return false, nil
		}
	}
	parsed := s.parser.Parse(units)
	if parsed == nil {
		return false, nil
	}
	if err := CheckSize(parsed.Size, s.maxPixels); err != nil {
		return false, err
	}
	s.release()
	p.Picture, p.Damage, s.damage, s.held = *parsed, s.damage, "", &p
	return true, nil
}

// release hands on the held picture, which is whole.
func (s *Segmenter) release() {
	p := s.held
	if s.held = nil; p == nil {
		return
	}
	if s.opening != nil && !p.Key && p.Time < s.opening.Time {
		s.damage = cmp.Or(p.Damage, s.damage)
		return // it refers to pictures from before the source began
	}
	switch s.opening = nil; {
	case s.started:
		s.push(s.clock.push(p)...)
	case p.Key:
		if !p.IDR {
			s.opening = &Picture{Time: p.Time}
		}
		for _, undecodable := range s.early {
			p.Damage = cmp.Or(p.Damage, undecodable.Damage)
		}
		s.early = []*Picture{p}
		s.stopWaiting()
	default: // some cameras refresh the picture piece by piece and never send a keyframe
		s.early = append(s.early, p)
		if s.waited.add(p); s.waited.isTooLong() {
			s.stopWaiting()
		}
	}
}

func (s *Segmenter) stopWaiting() {
	for _, p := range s.early {
		s.push(s.clock.push(p)...)
	}
	s.started, s.early = true, nil
}

// PushStill takes the next picture of a flight of stills, which needs no Start.
func (s *Segmenter) PushStill(format Format, p *Picture) {
	if format.Codec != s.codec || format.RotationDegrees != s.rotationDegrees {
		s.flush()
		s.codec, s.rotationDegrees = format.Codec, format.RotationDegrees
	}
	p.HasSets, p.Key, p.Time, p.Damage = true, true, time.Duration(s.stills)*StillInterval, s.damage
	s.stills, s.damage = s.stills+1, ""
	s.push(p)
}

// Damaged notes damage for the segment of the next picture or, if none comes, for the source's last.
func (s *Segmenter) Damaged(damage string) { s.damage = cmp.Or(s.damage, damage) }

// Gap makes an empty segment that stands for a source without a readable picture.
func (s *Segmenter) Gap(damage string) { s.emitEmpty().Damage = damage }

// End completes the source's segments; damage says why it ended early, if it did.
func (s *Segmenter) End(damage string) {
	s.release()
	s.stopWaiting()
	s.push(s.clock.flush()...)
	if s.flush(); len(s.done) > 0 {
		last := s.done[len(s.done)-1]
		last.Damage = cmp.Or(damage, last.Damage, s.damage)
	}
}

// Take returns the segments completed since it was last called.
func (s *Segmenter) Take() (done []*schemas.Segment) {
	done, s.done = s.done, nil
	return done
}

// Frames counts those of all completed segments.
func (s *Segmenter) Frames() uint32 { return s.next.GetFirstFrame() }

func CheckSize(size image.Point, maxPixels int) error {
	if float64(size.X)*float64(size.Y) > float64(maxPixels) {
		return fmt.Errorf("the frame size, %dx%d, is past the limit of %.1f megapixels", size.X, size.Y, float64(maxPixels)/1e6)
	}
	return nil
}
