package bus

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
)

// The errors that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("another process wrote first")
	ErrFull     = errors.New("the archive is full")
)

const (
	// A request that died with the server is repeated after firstTimeout. The timeout then doubles, for slow links.
	firstTimeout = 2 * time.Second
	maxTimeout   = 32 * time.Second
	// A part of a blob takes this long at 0.7 Mbit/s.
	slowTimeout = 12 * time.Second
	retryPause  = 100 * time.Millisecond
)

// The server's error codes that nats.go does not name.
const (
	codeAccountFull   jetstream.ErrorCode = 10002
	codeServerFull    jetstream.ErrorCode = 10023
	codeStorageFull   jetstream.ErrorCode = 10047
	codeInvalidStream jetstream.ErrorCode = 10052
	codeSubjectsTaken jetstream.ErrorCode = 10065
	codeNotClustered  jetstream.ErrorCode = 10074
	codeStoreFailed   jetstream.ErrorCode = 10077
)

// Retry repeats a request through restarts and elections, until it has an answer that repeating cannot change.
func Retry[T any](ctx context.Context, b *Bus, what string, request func(context.Context) (T, error)) (T, error) {
	start, timeout := time.Now(), firstTimeout
	if b.options.SlowLink {
		timeout = slowTimeout
	}
	warned := start
	for {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		result, err := request(attempt)
		cancel()
		switch {
		case err == nil:
			return result, nil
		case ctx.Err() != nil:
			return result, ctx.Err()
		case full(err):
			return result, fmt.Errorf("%w: give the NATS server more storage, or free some with `bushel prune` (%w)", ErrFull, err)
		case final(err), b.options.Patience > 0 && time.Since(start) > b.options.Patience:
			return result, fmt.Errorf("%s: %w", what, err)
		case errors.Is(err, context.DeadlineExceeded) && b.denied():
			return result, fmt.Errorf("%s: %w", what, ErrDenied)
		case errors.Is(err, context.DeadlineExceeded) && b.conn.IsConnected():
			timeout = min(2*timeout, maxTimeout)
		}
		if time.Since(warned) > 5*time.Second {
			warned = time.Now()
			zerolog.Ctx(ctx).Warn().Err(err).Msg("still trying to " + what)
		}
		if err := Sleep(ctx, retryPause); err != nil {
			return result, err
		}
	}
}

func final(err error) bool {
	switch code(err) {
	case codeInvalidStream, codeSubjectsTaken, codeNotClustered, jetstream.JSErrCodeJetStreamNotEnabledForAccount:
		return true
	}
	return errors.Is(err, ErrNotFound) || errors.Is(err, ErrConflict) || errors.Is(err, nats.ErrConnectionClosed) ||
		errors.Is(err, nats.ErrMaxPayload) || errors.Is(err, nats.ErrBadSubject)
}

func full(err error) bool {
	switch code(err) {
	case codeAccountFull, codeServerFull, codeStorageFull:
		return true
	case codeStoreFailed:
		return strings.Contains(err.Error(), "maximum") || strings.Contains(err.Error(), "no space")
	}
	return false
}

// WrongSequence reports whether the server refused a write because its subject stood at another revision.
func WrongSequence(err error) bool {
	return code(err) == jetstream.JSErrCodeStreamWrongLastSequence || code(err) == jetstream.JSErrCodeStreamWrongLastSequenceConstant
}

func code(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}
