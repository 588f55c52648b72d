package bus

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"
)

// A blob is a value of any size that is written once. It is a head message followed by the parts at
// SUBJECT.HASH.0, SUBJECT.HASH.1 and so on. The head is stored last, so a blob is either whole or absent.
const (
	partsHeader = "Bushel-Parts"
	hashHeader  = "Bushel-Hash"

	// Parts stay this far below the server's max_payload, to leave room for headers.
	headerRoomBytes = 1 << 10
	// Larger parts would hold up other messages on a slow link.
	maxPartBytes = 1 << 20
)

func (b *Bus) partBytes() int { return min(int(b.conn.MaxPayload()), maxPartBytes) - headerRoomBytes }

// PutBlob stores a value of any size. The first value under a subject stays: a later one gets ErrConflict.
func (b *Bus) PutBlob(ctx context.Context, subject string, value []byte) error {
	if len(value) <= b.partBytes() {
		return b.putParts(ctx, subject, value, nil)
	}
	return b.putParts(ctx, subject, nil, value)
}

func (b *Bus) putParts(ctx context.Context, subject string, head, rest []byte) error {
	message := &nats.Msg{Subject: subject, Data: head, Header: nats.Header{}}
	if len(rest) > 0 {
		// Writers that race with other bytes, or cut them elsewhere, must not mix their parts.
		size := b.partBytes()
		hash, parts := fmt.Sprintf("%.8x-%d", sha256.Sum256(rest), size), 0
		for data := range slices.Chunk(rest, size) {
			part := &nats.Msg{Subject: partSubject(subject, hash, parts), Data: data, Header: nats.Header{}}
			if _, err := b.swap(ctx, part, 0); Ignore(err, ErrConflict) != nil {
				return err
			}
			parts++
		}
		message.Header.Set(hashHeader, hash)
		message.Header.Set(partsHeader, strconv.Itoa(parts))
	}
	_, err := b.swap(ctx, message, 0)
	return err
}

func partSubject(subject, hash string, part int) string {
	return fmt.Sprintf("%s.%s.%d", subject, hash, part)
}

// Blob reads a value that PutBlob stored. With wildcards, it gives the latest that matches.
func (b *Bus) Blob(ctx context.Context, subject string) ([]byte, error) {
	head, err := b.last(ctx, subject)
	if err != nil {
		return nil, err
	}
	return b.Whole(ctx, head)
}

// Whole gives the value that a message is the head of.
func (b *Bus) Whole(ctx context.Context, head *Message) ([]byte, error) {
	parts, _ := strconv.Atoi(head.Header.Get(partsHeader))
	pieces := [][]byte{head.Data}
	for i := range parts {
		part, err := b.last(ctx, partSubject(head.Subject, head.Header.Get(hashHeader), i))
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, part.Data)
	}
	return slices.Concat(pieces...), nil
}

// Drop deletes blobs.
func (b *Bus) Drop(ctx context.Context, subjects ...string) error {
	var filters []string
	for _, subject := range subjects {
		filters = append(filters, subject, subject+".>")
	}
	return b.Purge(ctx, filters...)
}

// Put stores a protobuf message of any size, unless its subject holds one already.
func (b *Bus) Put(ctx context.Context, subject string, message proto.Message) error {
	value, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	return Ignore(b.PutBlob(ctx, subject, value), ErrConflict)
}

// pointerTo constrains a type parameter to the pointer to a protobuf message.
type pointerTo[T any] interface {
	*T
	proto.Message
}

// Get reads a message that Put stored, or gives nil if there is none. With wildcards, it gives the latest that matches.
func Get[T any, P pointerTo[T]](ctx context.Context, b *Bus, subject string) (*T, error) {
	value, err := b.Blob(ctx, subject)
	return unmarshal[T, P](subject, value, err)
}

func unmarshal[T any, P pointerTo[T]](subject string, value []byte, err error) (*T, error) {
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	message := new(T)
	if err := proto.Unmarshal(value, P(message)); err != nil {
		return nil, fmt.Errorf("read %s: %w", subject, err)
	}
	return message, nil
}
