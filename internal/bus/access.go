package bus

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"bushel/schemas"
)

// maxReaders bounds the consumers that an orchard's analysts can have the server keep.
const maxReaders = 1000

// The errors of reaching a server, and of being refused by it.
var (
	ErrBadURL      = errors.New("the NATS address must be nats://HOST:PORT, or several separated by commas")
	ErrUnreachable = errors.New("cannot reach NATS")
	ErrTLS         = errors.New("TLS with NATS failed")
	ErrDenied      = errors.New("this NATS user is not allowed to")
)

// checkURLs refuses addresses that the client library would quote in an error, password and all.
func checkURLs(urls string) error {
	for address := range strings.SplitSeq(urls, ",") {
		if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
			address = "nats://" + address
		}
		if parsed, err := url.Parse(address); err != nil || strings.Contains(address, "@") && parsed.User == nil ||
			strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") {
			return ErrBadURL
		}
	}
	return nil
}

// explain names the kind of a failure to connect.
func explain(err error) error {
	switch {
	case errors.Is(err, nats.ErrAuthorization):
		return fmt.Errorf("NATS refused the credentials: %w", err)
	case errors.Is(err, nats.ErrTLS) || strings.Contains(err.Error(), "tls: "):
		return fmt.Errorf("%w: %w", ErrTLS, err)
	}
	return fmt.Errorf("%w: %w", ErrUnreachable, err)
}

// denied reports whether the server has refused a request, which it does apart from the request and without an answer.
func (b *Bus) denied() bool { return errors.Is(b.conn.LastError(), nats.ErrPermissionViolation) }

// MirrorCounts makes sure of an orchard's own stream of counts. A server without users has no analysts to need it.
func (b *Bus) MirrorCounts(ctx context.Context, orchard string) error {
	if !b.conn.AuthRequired() {
		return nil
	}
	name := schemas.OrchardCounts(orchard)
	_, err := Retry(ctx, b, "open stream "+name, func(ctx context.Context) (jetstream.Stream, error) {
		stream, err := b.js.Stream(ctx, name)
		if !errors.Is(err, jetstream.ErrStreamNotFound) {
			return stream, err
		}
		return b.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: name, Replicas: b.options.Replicas, AllowDirect: true, MaxConsumers: maxReaders,
			Mirror: &jetstream.StreamSource{Name: string(schemas.StreamCounts), FilterSubject: schemas.StreamCounts.Subject(orchard, ">")},
		})
	})
	return err
}

// Counts opens a stream that holds the counts of an orchard, or of "*", and that an analyst of it can read.
// For an analyst, it waits until the orchard exists.
func (b *Bus) Counts(ctx context.Context, orchard string) (jetstream.Stream, error) {
	if orchard == "*" || !b.conn.AuthRequired() {
		return b.Stream(ctx, schemas.StreamCounts)
	}
	name := schemas.OrchardCounts(orchard)
	for {
		stream, err := Retry(ctx, b, "open stream "+name, func(ctx context.Context) (jetstream.Stream, error) {
			stream, err := b.js.Stream(ctx, name)
			return stream, Ignore(err, jetstream.ErrStreamNotFound)
		})
		if stream != nil || err != nil {
			return stream, err
		}
		if !b.denied() {
			if stream, err := b.Stream(ctx, schemas.StreamCounts); !errors.Is(err, ErrDenied) {
				return stream, err
			}
		}
		if err := Sleep(ctx, recheck); err != nil {
			return nil, err
		}
	}
}
