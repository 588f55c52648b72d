// Package store keeps values on the bus: blobs that are written once, JSON records that change by compare-and-set,
// and, made of those, flights with their video, networks and results.
package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"bushel/internal/bus"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"
)

// A blob is a value of any size that is written once. It is a head message followed by the parts at
// SUBJECT.HASH.0, SUBJECT.HASH.1 and so on. The head is stored last, so a blob is either whole or absent.
const (
	partsHeader = "Bushel-Parts"
	hashHeader  = "Bushel-Hash"

	// Parts stay this far below the server's max_payload, to leave room for headers.
	headerBytes = 1 << 10
	// Larger parts would hold up other messages on a slow link.
	maxPartBytes = 1 << 20
)

func partBytes(b *bus.Bus) int { return min(int(b.Conn().MaxPayload()), maxPartBytes) - headerBytes }

// PutBlob stores a value of any size. The first value under a subject stays: a later one gets ErrConflict.
func PutBlob(ctx context.Context, b *bus.Bus, subject string, value []byte) error {
	if len(value) <= partBytes(b) {
		return putParts(ctx, b, subject, value, nil)
	}
	return putParts(ctx, b, subject, nil, value)
}

func putParts(ctx context.Context, b *bus.Bus, subject string, head, rest []byte) error {
	message := &nats.Msg{Subject: subject, Data: head, Header: nats.Header{}}
	if len(rest) > 0 {
		// Writers that race with other bytes, or cut them elsewhere, must not mix their parts.
		size := partBytes(b)
		hash, parts := fmt.Sprintf("%.8x-%d", sha256.Sum256(rest), size), 0
		for data := range slices.Chunk(rest, size) {
			part := &nats.Msg{Subject: partSubject(subject, hash, parts), Data: data, Header: nats.Header{}}
			if _, err := b.Swap(ctx, part, 0); bus.Ignore(err, bus.ErrConflict) != nil {
				return err
			}
			parts++
		}
		message.Header.Set(hashHeader, hash)
		message.Header.Set(partsHeader, strconv.Itoa(parts))
	}
	_, err := b.Swap(ctx, message, 0)
	return err
}

func partSubject(subject, hash string, part int) string {
	return fmt.Sprintf("%s.%s.%d", subject, hash, part)
}

// Blob reads a value that PutBlob stored. With wildcards, it gives the latest that matches.
func Blob(ctx context.Context, b *bus.Bus, subject string) ([]byte, error) {
	head, err := b.Last(ctx, subject)
	if err != nil {
		return nil, err
	}
	return Whole(ctx, b, head)
}

// Whole gives the value that a message is the head of.
func Whole(ctx context.Context, b *bus.Bus, head *bus.Message) ([]byte, error) {
	parts, _ := strconv.Atoi(head.Header.Get(partsHeader))
	pieces := [][]byte{head.Data}
	for i := range parts {
		part, err := b.Last(ctx, partSubject(head.Subject, head.Header.Get(hashHeader), i))
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, part.Data)
	}
	return slices.Concat(pieces...), nil
}

// Drop deletes blobs. An empty subject is none.
func Drop(ctx context.Context, b *bus.Bus, subjects ...string) error {
	var filters []string
	for _, subject := range subjects {
		if subject != "" {
			filters = append(filters, subject, subject+".>")
		}
	}
	return b.Purge(ctx, filters...)
}

// Put stores a protobuf message of any size, unless its subject holds one already.
func Put(ctx context.Context, b *bus.Bus, subject string, message proto.Message) error {
	value, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	return bus.Ignore(PutBlob(ctx, b, subject, value), bus.ErrConflict)
}

// pointerTo constrains a type parameter to the pointer to a protobuf message.
type pointerTo[T any] interface {
	*T
	proto.Message
}

// Get reads a message that Put stored, or gives nil if there is none. With wildcards, it gives the latest that matches.
func Get[T any, P pointerTo[T]](ctx context.Context, b *bus.Bus, subject string) (*T, error) {
	value, err := Blob(ctx, b, subject)
	return unmarshal[T, P](subject, value, err)
}

func unmarshal[T any, P pointerTo[T]](subject string, value []byte, err error) (*T, error) {
	if errors.Is(err, bus.ErrNotFound) {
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
