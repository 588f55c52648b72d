package server

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"bushel/internal/listen"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/rs/zerolog"
)

// logger passes on the server's log, and keeps the error that would have ended a process of its own.
type logger struct {
	log   zerolog.Logger
	fatal atomic.Pointer[error]
	open  bool // to anyone, as the user without a password
}

func newLogger(ctx context.Context, options *natsd.Options) *logger {
	return &logger{log: zerolog.Ctx(ctx).With().Str("role", "nats").Logger(), open: options.NoAuthUser != ""}
}

func (l *logger) failure() error {
	if err := l.fatal.Load(); err != nil {
		return *err
	}
	return nil
}

func (l *logger) Fatalf(format string, v ...any) {
	err := fmt.Errorf("NATS server: "+format, v...)
	if strings.HasPrefix(format, "Error listening on port") {
		err = &listen.Error{Name: "nats", Cause: err}
	}
	l.fatal.CompareAndSwap(nil, &err)
}

func (l *logger) Warnf(format string, v ...any) {
	// The server takes no password for a plain one.
	if !l.open || !strings.HasPrefix(format, "Plaintext passwords") {
		l.log.Warn().Msgf(format, v...)
	}
}

func (l *logger) Errorf(format string, v ...any)  { l.log.Error().Msgf(format, v...) }
func (l *logger) Noticef(format string, v ...any) { l.log.Debug().Msgf(format, v...) }
func (l *logger) Debugf(string, ...any)           {}
func (l *logger) Tracef(string, ...any)           {}
