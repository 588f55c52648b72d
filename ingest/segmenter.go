package ingest

import (
	"cmp"
	"math"
	"slices"
	"time"

	"bushel/schemas"
)

const (
	// Shorter segments cut latency and cost more messages. No usual frame rate has a frame within 1 ms of this one.
	minSegment = 910 * time.Millisecond
	// A longer GOP is chained, which ties it to one detector but bounds latency and memory.
	maxGOP = 4210 * time.Millisecond
	// A segment is cut at the first chance after either of these, and at twice them whether there is one or not.
	maxSegmentBytes    = 32 << 20
	maxSegmentPictures = 1000
	// Pictures that must follow a cut in a chain to show that no reordering crosses it. Each adds a frame of latency.
	reorderLookahead = 6

	hiddenFrame = math.MaxUint32
)

// segmenter cuts pictures that bear the flight's times into segments. Its cuts depend on the pictures alone.
type segmenter struct {
	next            *schemas.Segment // an empty one that marks where the next starts; nil at the start of the flight
	codec           schemas.Codec
	rotationDegrees uint32

	pending []*picture // in decoding order
	chained bool       // pending continues the segment before
	shown   timeline
}

// supply says whether more pictures may follow those that are pending.
type supply int

const (
	moreToCome supply = iota
	noMore
)

// push takes the next picture in decoding order, and returns the segments that it completes.
func (s *segmenter) push(p *picture) []*schemas.Segment {
	s.pending = append(s.pending, p)
	return s.cut(moreToCome)
}

// flush returns all that is pending. The picture after it must be one where decoding can start.
func (s *segmenter) flush() []*schemas.Segment {
	done := s.cut(noMore)
	if len(s.pending) > 0 {
		done = append(done, s.emit(s.pending, nil, nil))
	}
	s.pending, s.chained = nil, false
	return done
}

// empty returns the next segment, without pictures.
func (s *segmenter) empty() *schemas.Segment {
	segment := &schemas.Segment{
		Number: s.next.GetNumber(), Codec: s.codec, RotationDegrees: s.rotationDegrees,
		FirstFrame: s.next.GetFirstFrame(), StartMs: s.next.GetStartMs(), EndMs: s.next.GetStartMs(),
	}
	s.next = emptyAfter(segment)
	return segment
}

func (s *segmenter) cut(pictures supply) (done []*schemas.Segment) {
	for {
		var segment *schemas.Segment
		key, link := s.findKey(), s.findLink()
		switch {
		case link > 0 && (key == 0 || link < key):
			segment = s.cutLink(link)
		case key > 0:
			segment = s.cutAtKey(key, pictures)
		}
		if segment == nil {
			return done
		}
		done = append(done, segment)
	}
}

// findKey returns the index of the keyframe that ends the pending segment, or 0.
func (s *segmenter) findKey() int {
	var before extent
	for i, p := range s.pending {
		if i > 0 && p.Key && before.shown && !p.hidden &&
			(s.chained || p.time-before.first >= minSegment || before.isFull(1) || p.Size != s.pending[i-1].Size) {
			return i
		}
		before.add(p)
	}
	return 0
}

// findLink returns the index at which a GOP that is too long is next cut, or 0.
func (s *segmenter) findLink() int {
	key := cmp.Or(s.findKey(), len(s.pending))
	var all, before extent
	for _, p := range s.pending[:key] {
		all.add(p)
	}
	if !s.chained && all.last-all.first <= maxGOP && !all.isFull(1) {
		return 0
	}
	for i, p := range s.pending[:key] {
		if before.isFull(2) {
			return i
		}
		if ahead := s.pending[i:min(key, i+reorderLookahead)]; len(ahead) == reorderLookahead {
			earliest := slices.MinFunc(ahead, byTime).time
			if before.shown && earliest > before.last && earliest-before.first >= minSegment ||
				before.isFull(1) && (!before.shown || earliest > before.last) {
				return i
			}
		}
		before.add(p)
	}
	return 0
}

func (s *segmenter) cutLink(at int) *schemas.Segment {
	following := slices.MinFunc(s.pending[at:min(len(s.pending), at+reorderLookahead)], byTime)
	segment := s.emit(s.pending[:at], nil, following)
	segment.Continued = true
	s.pending, s.chained = slices.Clone(s.pending[at:]), true
	return segment
}

// cutAtKey returns nil while the keyframe's leading pictures, which are decoded after it but shown before, may still come.
func (s *segmenter) cutAtKey(at int, pictures supply) *schemas.Segment {
	key, end := s.pending[at], at+1
	for end < len(s.pending) && end-at <= maxReorder && !s.pending[end].Key && s.pending[end].time < key.time {
		end++
	}
	still := s.codec == schemas.Codec_CODEC_JPEG || s.codec == schemas.Codec_CODEC_PNG
	if end == len(s.pending) && pictures == moreToCome && !still {
		return nil
	}
	var segment *schemas.Segment
	if end > at+1 {
		segment = s.emit(s.pending[:end], key, key)
	} else {
		segment = s.emit(s.pending[:at], nil, key)
	}
	s.pending, s.chained = append([]*picture{key}, s.pending[end:]...), false
	return segment
}

// emit makes the next segment. Of its pictures, carried belongs to the segment after, whose first frame is following.
func (s *segmenter) emit(pictures []*picture, carried, following *picture) *schemas.Segment {
	segment := s.empty()
	segment.Chained = s.chained
	var owned []int
	for i, p := range pictures {
		packet := &schemas.Packet{Data: p.Data, Key: p.Key, Hidden: p.hidden, Frame: hiddenFrame, FocalMm: p.focalMM}
		if i == 0 {
			packet.Data = p.Standalone()
		}
		segment.Packets = append(segment.Packets, packet)
		if p != carried {
			segment.Damage = cmp.Or(segment.Damage, p.damage)
			if !p.hidden {
				owned = append(owned, i)
			}
		}
	}
	slices.SortStableFunc(owned, func(a, b int) int { return byTime(pictures[a], pictures[b]) })
	earliest := time.Duration(segment.StartMs) * time.Millisecond
	for _, i := range owned {
		t := max(pictures[i].time, earliest) // times rise even where the source's repeat
		if segment.Frames == 0 {
			segment.StartMs, segment.ArrivedUnixMs = t.Milliseconds(), pictures[i].arrivedUnixMS
		}
		segment.Packets[i].Frame, segment.Packets[i].TimeMs = segment.FirstFrame+segment.Frames, t.Milliseconds()
		segment.Frames++
		s.shown.add(t)
		earliest = t + time.Millisecond
	}
	switch {
	case segment.Frames == 0:
	case following != nil:
		segment.EndMs = max(following.time, earliest).Milliseconds()
	default:
		segment.EndMs = s.shown.end().Milliseconds()
	}
	s.next = emptyAfter(segment)
	if i := slices.Index(pictures, carried); i >= 0 {
		segment.Packets[i].Frame, segment.Packets[i].TimeMs = s.next.FirstFrame, s.next.StartMs
	}
	return segment
}

func byTime(a, b *picture) int { return cmp.Compare(a.time, b.time) }

// extent measures a run of pictures.
type extent struct {
	pictures, bytes int
	shown           bool
	first, last     time.Duration // of those shown
}

func (e *extent) add(p *picture) {
	e.pictures, e.bytes = e.pictures+1, e.bytes+len(p.Data)
	if p.hidden {
		return
	}
	if !e.shown {
		e.shown, e.first, e.last = true, p.time, p.time
	}
	e.first, e.last = min(e.first, p.time), max(e.last, p.time)
}

func (e *extent) isFull(times int) bool {
	return e.bytes >= times*maxSegmentBytes || e.pictures >= times*maxSegmentPictures
}
