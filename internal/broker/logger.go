package broker

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/rs/zerolog"
)

// logger passes on the server's log, and keeps the error that would have ended a process of its own.
type logger struct {
	log   zerolog.Logger
	fatal atomic.Pointer[error]
}

func newLogger(ctx context.Context) *logger {
	return &logger{log: zerolog.Ctx(ctx).With().Str("role", "nats").Logger()}
}

func (l *logger) failure() error {
	if err := l.fatal.Load(); err != nil {
		return *err
	}
	return nil
}

func (l *logger) Fatalf(format string, v ...any) {
	err := fmt.Errorf("NATS server: "+format, v...)
	l.fatal.CompareAndSwap(nil, &err)
}

func (l *logger) Errorf(format string, v ...any)  { l.log.Error().Msgf(format, v...) }
func (l *logger) Warnf(format string, v ...any)   { l.log.Warn().Msgf(format, v...) }
func (l *logger) Noticef(format string, v ...any) { l.log.Debug().Msgf(format, v...) }
func (l *logger) Debugf(string, ...any)           {}
func (l *logger) Tracef(string, ...any)           {}
