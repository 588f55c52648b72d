package bus

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nuid"

	"bushel/schemas"
)

// writeHeader tells a writer whose acknowledgement was lost that the stored message is its own.
const writeHeader = "Bushel-Write"

// Message is a stored message. Its Sequence is the revision that a compare-and-set expects.
type Message = jetstream.RawStreamMsg

// Last gives the latest message under a subject, which may have wildcards.
func (b *Bus) Last(ctx context.Context, subject string) (*Message, error) {
	return b.read(ctx, subject, func(ctx context.Context, stream jetstream.Stream) (*Message, error) {
		return stream.GetLastMsgForSubject(ctx, subject)
	})
}

// tip gives the latest message in a subject's whole stream, which takes no search.
func (b *Bus) tip(ctx context.Context, subject string) (*Message, error) {
	return b.read(ctx, subject, func(ctx context.Context, stream jetstream.Stream) (*Message, error) {
		return stream.GetLastMsgForSubject(ctx, ">")
	})
}

// After gives the first message under a filter that was stored after a sequence number.
func (b *Bus) After(ctx context.Context, filter string, sequence uint64) (*Message, error) {
	return b.read(ctx, filter, func(ctx context.Context, stream jetstream.Stream) (*Message, error) {
		return stream.GetMsg(ctx, sequence+1, jetstream.WithGetMsgSubject(filter))
	})
}

func (b *Bus) read(ctx context.Context, subject string, get func(context.Context, jetstream.Stream) (*Message, error)) (*Message, error) {
	stream, err := b.Stream(ctx, schemas.StreamOf(subject))
	if err != nil {
		return nil, err
	}
	return Retry(ctx, b, "read "+subject, func(ctx context.Context) (*Message, error) {
		message, err := get(ctx, stream)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil, ErrNotFound
		}
		return message, err
	})
}

// Swap stores a message if its subject still stands at a revision, 0 being empty, and gives the new revision.
func (b *Bus) Swap(ctx context.Context, message *nats.Msg, revision uint64) (uint64, error) {
	stream, err := b.Stream(ctx, schemas.StreamOf(message.Subject))
	if err != nil {
		return 0, err
	}
	write := nuid.Next()
	message.Header.Set(writeHeader, write)
	return Retry(ctx, b, "store "+message.Subject, func(ctx context.Context) (uint64, error) {
		ack, err := b.js.PublishMsg(ctx, message, jetstream.WithExpectLastSequencePerSubject(revision))
		if err == nil {
			return ack.Sequence, nil
		}
		if !WrongSequence(err) {
			return 0, err
		}
		stored, readErr := stream.GetLastMsgForSubject(ctx, message.Subject)
		if errors.Is(readErr, jetstream.ErrMsgNotFound) {
			stored = &Message{}
		} else if readErr != nil {
			return 0, readErr
		}
		switch {
		case stored.Header.Get(writeHeader) == write:
			return stored.Sequence, nil
		case stored.Sequence == revision:
			return 0, err // a cluster also refuses while another write is on its way, which may yet fail
		}
		return 0, ErrConflict
	})
}

// Has reports whether anything is stored under a subject.
func (b *Bus) Has(ctx context.Context, subject string) (bool, error) {
	_, err := b.Last(ctx, subject)
	return err == nil, Ignore(err, ErrNotFound)
}

// Purge deletes every message under each filter.
func (b *Bus) Purge(ctx context.Context, filters ...string) error {
	for _, filter := range filters {
		stream, err := b.Stream(ctx, schemas.StreamOf(filter))
		if err != nil {
			return err
		}
		_, err = Retry(ctx, b, "delete "+filter, func(ctx context.Context) (any, error) {
			return nil, stream.Purge(ctx, jetstream.WithPurgeSubject(filter))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Ignore gives nil for an expected error, and any other as it is.
func Ignore(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}
