package store

import (
	"context"
	"iter"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"bushel/internal/bus"
	"bushel/schemas"
)

// PutSegment archives a segment, which must follow the flight's last. It gives ErrConflict if its number is taken,
// and ErrFull if there is no free space for video.
func PutSegment(ctx context.Context, b *bus.Bus, flight schemas.FlightKey, segment *schemas.Segment) error {
	if len(segment.Packets) > 0 {
		if err := b.CheckSpace(ctx); err != nil {
			return err
		}
	}
	// Protobuf merges concatenated messages, so the head alone is the header, and head and parts are the segment.
	packets, err := proto.Marshal(&schemas.Segment{Packets: segment.Packets})
	if err != nil {
		return err
	}
	head, err := proto.Marshal(HeaderOf(segment))
	if err != nil {
		return err
	}
	return putParts(ctx, b, flight.VideoSubject(segment.Number), head, packets)
}

// HeaderOf gives a segment without its packets.
func HeaderOf(segment *schemas.Segment) *schemas.Segment {
	header := &schemas.Segment{}
	for field, value := range segment.ProtoReflect().Range {
		header.ProtoReflect().Set(field, value)
	}
	header.Packets = nil
	return header
}

// Segment reads a segment, or gives nil if it is not in the archive.
func Segment(ctx context.Context, b *bus.Bus, flight schemas.FlightKey, number uint32) (*schemas.Segment, error) {
	return Get[schemas.Segment](ctx, b, flight.VideoSubject(number))
}

// Segments yields the segments that the archive has of a flight so far, in order.
func Segments(ctx context.Context, b *bus.Bus, flight schemas.FlightKey) iter.Seq2[*schemas.Segment, error] {
	return series[schemas.Segment](ctx, b, flight.VideoSubject, 0)
}

// HasSegment reports whether the archive has a segment. It asks the server's index, whereas reading even a header
// has the server load megabytes of video around it.
func HasSegment(ctx context.Context, b *bus.Bus, flight schemas.FlightKey, number uint32) (bool, error) {
	stream, err := b.Stream(ctx, schemas.StreamVideo)
	if err != nil {
		return false, err
	}
	subject := flight.VideoSubject(number)
	return bus.Retry(ctx, b, "look for "+subject, func(ctx context.Context) (bool, error) {
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(subject))
		return err == nil && len(info.State.Subjects) > 0, err
	})
}

// Header reads a segment without its packets, or gives nil if it is not in the archive.
func Header(ctx context.Context, b *bus.Bus, flight schemas.FlightKey, number uint32) (*schemas.Segment, error) {
	return headerIn(b.Last(ctx, flight.VideoSubject(number)))
}

// FirstHeader reads the earliest segment that the archive has of a flight, without its packets, or gives nil.
func FirstHeader(ctx context.Context, b *bus.Bus, flight schemas.FlightKey) (*schemas.Segment, error) {
	return headerIn(b.After(ctx, schemas.StreamVideo.Subject(flight, "*"), 0))
}

// LastHeader reads a flight's latest segment without its packets, or gives nil before the first.
func LastHeader(ctx context.Context, b *bus.Bus, flight schemas.FlightKey) (*schemas.Segment, error) {
	return headerIn(b.Last(ctx, schemas.StreamVideo.Subject(flight, "*")))
}

func headerIn(head *bus.Message, err error) (*schemas.Segment, error) {
	if err != nil {
		head = &bus.Message{}
	}
	return unmarshal[schemas.Segment](head.Subject, head.Data, err)
}
