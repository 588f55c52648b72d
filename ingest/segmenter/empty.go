package segmenter

import (
	"fmt"
	"time"

	"bushel/schemas"
)

// Ending returns the empty segment that ends a flight after its latest one, which is nil if there is none.
func Ending(latest *schemas.Segment) *schemas.Segment {
	ending := EmptyAfter(latest)
	ending.Last = true
	return ending
}

// EmptyAfter returns a segment without pictures or length. It closes the chain, if the one before left one open.
func EmptyAfter(before *schemas.Segment) *schemas.Segment {
	if before == nil {
		return &schemas.Segment{}
	}
	empty := &schemas.Segment{
		Number: before.Number + 1, Codec: before.Codec, RotationDegrees: before.RotationDegrees,
		FirstFrame: before.FirstFrame + before.Frames, StartMs: before.EndMs, EndMs: before.EndMs, Chained: before.Continued,
	}
	if before.ArrivedUnixMs != 0 {
		empty.ArrivedUnixMs = before.ArrivedUnixMs + before.EndMs - before.StartMs
	}
	return empty
}

// DescribeOutage is the damage of live video that follows, or stands for, a time without any.
func DescribeOutage(length time.Duration) string {
	return fmt.Sprintf("the stream was interrupted for %.1f s", length.Seconds())
}
