package bus

import (
	"context"
	"iter"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"bushel/schemas"
)

// PutSegment archives a segment, which must follow the flight's last. It gives ErrConflict if its number is taken,
// and ErrFull if there is no room for video.
func (b *Bus) PutSegment(ctx context.Context, flight schemas.FlightKey, segment *schemas.Segment) error {
	if len(segment.Packets) > 0 {
		if err := b.CheckRoom(ctx); err != nil {
			return err
		}
	}
	// Protobuf merges concatenated messages, so the head alone is the outline, and head and parts are the segment.
	packets, err := proto.Marshal(&schemas.Segment{Packets: segment.Packets})
	if err != nil {
		return err
	}
	head, err := proto.Marshal(OutlineOf(segment))
	if err != nil {
		return err
	}
	return b.putParts(ctx, flight.VideoSubject(segment.Number), head, packets)
}

// OutlineOf gives a segment without its packets.
func OutlineOf(segment *schemas.Segment) *schemas.Segment {
	outline := &schemas.Segment{}
	for field, value := range segment.ProtoReflect().Range {
		outline.ProtoReflect().Set(field, value)
	}
	outline.Packets = nil
	return outline
}

// Segment reads a segment, or gives nil if it is not in the archive.
func (b *Bus) Segment(ctx context.Context, flight schemas.FlightKey, number uint32) (*schemas.Segment, error) {
	return Get[schemas.Segment](ctx, b, flight.VideoSubject(number))
}

// Segments yields the segments that the archive has of a flight so far, in order.
func (b *Bus) Segments(ctx context.Context, flight schemas.FlightKey) iter.Seq2[*schemas.Segment, error] {
	return series[schemas.Segment](ctx, b, flight.VideoSubject, 0)
}

// HasSegment reports whether the archive has a segment. It asks the server's index, whereas reading even an outline
// has the server load megabytes of video around it.
func (b *Bus) HasSegment(ctx context.Context, flight schemas.FlightKey, number uint32) (bool, error) {
	stream, err := b.Stream(ctx, schemas.StreamVideo)
	if err != nil {
		return false, err
	}
	subject := flight.VideoSubject(number)
	return retry(ctx, b, "look for "+subject, func(ctx context.Context) (bool, error) {
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(subject))
		return err == nil && len(info.State.Subjects) > 0, err
	})
}

// Outline reads a segment without its packets, or gives nil if it is not in the archive.
func (b *Bus) Outline(ctx context.Context, flight schemas.FlightKey, number uint32) (*schemas.Segment, error) {
	return outlineIn(b.last(ctx, flight.VideoSubject(number)))
}

// FirstOutline reads the earliest segment that the archive has of a flight, without its packets, or gives nil.
func (b *Bus) FirstOutline(ctx context.Context, flight schemas.FlightKey) (*schemas.Segment, error) {
	return outlineIn(b.after(ctx, schemas.StreamVideo.Subject(flight, "*"), 0))
}

// LastOutline reads a flight's latest segment without its packets, or gives nil before the first.
func (b *Bus) LastOutline(ctx context.Context, flight schemas.FlightKey) (*schemas.Segment, error) {
	return outlineIn(b.last(ctx, schemas.StreamVideo.Subject(flight, "*")))
}

func outlineIn(head *Message, err error) (*schemas.Segment, error) {
	if err != nil {
		head = &Message{}
	}
	return unmarshal[schemas.Segment](head.Subject, head.Data, err)
}
