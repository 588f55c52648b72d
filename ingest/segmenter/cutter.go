package segmenter

import (
	"cmp"
	"math"
	"slices"
	"time"

	"bushel/internal/media/nal"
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

// cutter cuts pictures that bear the flight's times into segments. Its cuts depend on the pictures alone.
type cutter struct {
	next            *schemas.Segment // an empty one that marks where the next starts; nil at the start of the flight
	codec           schemas.Codec
	rotationDegrees uint32

	pending []*Picture // in decoding order
	chained bool       // pending continues the segment before
	shown   timeline
	done    []*schemas.Segment
}

// supply says whether more pictures may follow those that are pending.
type supply int

const (
	moreToCome supply = iota
	noMore
)

// push takes the next pictures in decoding order.
func (c *cutter) push(pictures ...*Picture) {
	for _, p := range pictures {
		c.pending = append(c.pending, p)
		c.cut(moreToCome)
	}
}

// flush cuts all that is pending. The picture after it must be one where decoding can start.
func (c *cutter) flush() {
	if c.cut(noMore); len(c.pending) > 0 {
		c.emit(c.pending, nil, nil)
	}
	c.pending, c.chained = nil, false
}

// emitEmpty makes the next segment, without pictures.
func (c *cutter) emitEmpty() *schemas.Segment {
	segment := &schemas.Segment{
		Number: c.next.GetNumber(), Codec: c.codec, RotationDegrees: c.rotationDegrees,
		FirstFrame: c.next.GetFirstFrame(), StartMs: c.next.GetStartMs(), EndMs: c.next.GetStartMs(),
	}
	c.next, c.done = EmptyAfter(segment), append(c.done, segment)
	return segment
}

func (c *cutter) cut(pictures supply) {
	for {
		key := c.findKey()
		if link := c.findLink(cmp.Or(key, len(c.pending))); link > 0 {
			c.cutLink(link)
		} else if key == 0 || !c.cutAtKey(key, pictures) {
			return
		}
	}
}

// findKey returns the index of the keyframe that ends the pending segment, or 0.
func (c *cutter) findKey() int {
	var before extent
	for i, p := range c.pending {
		if i > 0 && p.Key && before.shown && !p.Hidden &&
			(c.chained || p.Time-before.first >= minSegment || before.isFull(1) || p.Size != c.pending[i-1].Size) {
			return i
		}
		before.add(p)
	}
	return 0
}

// findLink returns the index at which a GOP that is too long is next cut, which is before key, or 0.
func (c *cutter) findLink(key int) int {
	var all, before extent
	for _, p := range c.pending[:key] {
		all.add(p)
	}
	if !c.chained && !all.isTooLong() {
		return 0
	}
	for i, p := range c.pending[:key] {
		if before.isFull(2) {
			return i
		}
		if ahead := c.pending[i:min(key, i+reorderLookahead)]; len(ahead) == reorderLookahead {
			earliest := slices.MinFunc(ahead, byTime).Time
			if before.shown && earliest > before.last && earliest-before.first >= minSegment ||
				before.isFull(1) && (!before.shown || earliest > before.last) {
				return i
			}
		}
		before.add(p)
	}
	return 0
}

func (c *cutter) cutLink(at int) {
	following := slices.MinFunc(c.pending[at:min(len(c.pending), at+reorderLookahead)], byTime)
	c.emit(c.pending[:at], nil, following).Continued = true
	c.pending, c.chained = slices.Clone(c.pending[at:]), true
}

// cutAtKey returns false while the keyframe's leading pictures, which are decoded after it but shown before, may still come.
func (c *cutter) cutAtKey(at int, pictures supply) bool {
	key, end := c.pending[at], at+1
	for end < len(c.pending) && end-at <= nal.MaxReorder && !c.pending[end].Key && c.pending[end].Time < key.Time {
		end++
	}
	still := c.codec == schemas.Codec_CODEC_JPEG || c.codec == schemas.Codec_CODEC_PNG
	if end == len(c.pending) && pictures == moreToCome && !still {
		return false
	}
	if end > at+1 {
		c.emit(c.pending[:end], key, key)
	} else {
		c.emit(c.pending[:at], nil, key)
	}
	c.pending, c.chained = append([]*Picture{key}, c.pending[end:]...), false
	return true
}

// emit makes the next segment. Of its pictures, carried belongs to the segment after, whose first frame is following.
func (c *cutter) emit(pictures []*Picture, carried, following *Picture) *schemas.Segment {
	segment := c.emitEmpty()
	segment.Chained = c.chained
	var owned []int
	for i, p := range pictures {
		packet := &schemas.Packet{Data: p.Data, Key: p.Key, Hidden: p.Hidden, Frame: hiddenFrame, FocalMm: p.FocalMM}
		if i == 0 {
			packet.Data = p.Standalone()
		}
		segment.Packets = append(segment.Packets, packet)
		if p != carried {
			segment.Damage = cmp.Or(segment.Damage, p.Damage)
			if !p.Hidden {
				owned = append(owned, i)
			}
		}
	}
	slices.SortStableFunc(owned, func(a, b int) int { return byTime(pictures[a], pictures[b]) })
	earliest := time.Duration(segment.StartMs) * time.Millisecond
	for _, i := range owned {
		t := max(pictures[i].Time, earliest) // times rise even where the source's repeat
		if segment.Frames == 0 {
			segment.StartMs, segment.ArrivedUnixMs = t.Milliseconds(), pictures[i].ArrivedUnixMS
		}
		segment.Packets[i].Frame, segment.Packets[i].TimeMs = segment.FirstFrame+segment.Frames, t.Milliseconds()
		segment.Frames++
		c.shown.add(t)
		earliest = t + time.Millisecond
	}
	switch {
	case segment.Frames == 0:
	case following != nil:
		segment.EndMs = max(following.Time, earliest).Milliseconds()
	default:
		segment.EndMs = c.shown.end().Milliseconds()
	}
	c.next = EmptyAfter(segment)
	if i := slices.Index(pictures, carried); i >= 0 {
		segment.Packets[i].Frame, segment.Packets[i].TimeMs = c.next.FirstFrame, c.next.StartMs
	}
	return segment
}

func byTime(a, b *Picture) int { return cmp.Compare(a.Time, b.Time) }

// extent measures a run of pictures.
type extent struct {
	pictures, bytes int
	shown           bool
	first, last     time.Duration // of those shown
}

func (e *extent) add(p *Picture) {
	e.pictures, e.bytes = e.pictures+1, e.bytes+len(p.Data)
	if p.Hidden {
		return
	}
	if !e.shown {
		e.shown, e.first, e.last = true, p.Time, p.Time
	}
	e.first, e.last = min(e.first, p.Time), max(e.last, p.Time)
}

func (e *extent) isFull(times int) bool {
	return e.bytes >= times*maxSegmentBytes || e.pictures >= times*maxSegmentPictures
}

func (e *extent) isTooLong() bool { return e.last-e.first > maxGOP || e.isFull(1) }
