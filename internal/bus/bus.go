// Package bus is the transport: a connection to NATS JetStream whose requests outlast restarts of the server.
//
// Every write is a compare-and-set on its subject. Workers read what they need by subject, and sleep until the
// server announces a change, so a lost or repeated message can delay them but never mislead them.
package bus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nuid"
	"github.com/rs/zerolog"

	"bushel/schemas"
)

// Options says how to use a server. The zero value suits a worker.
type Options struct {
	// NATS is applied after the bus's own connection options.
	NATS []nats.Option
	// Replicas of the streams that this process creates; 0 takes 3 in a cluster, and otherwise 1.
	Replicas int
	// Patience is how long an operation retries while the server is away; 0 is for ever.
	Patience time.Duration
	// SlowLink gives each request longer before it is repeated, so that an upload from a farm sends its video once.
	SlowLink bool
	// Startup is how long Connect waits for a server that is not listening yet.
	Startup time.Duration
	// Storage of the streams that this process creates; the default is files.
	Storage jetstream.StorageType
}

// Bus is one process's connection. It is safe for concurrent use.
type Bus struct {
	conn    *nats.Conn
	js      jetstream.JetStream
	options Options
	streams sync.Map // schemas.Stream to jetstream.Stream
	worker  string
	space   atomic.Pointer[time.Time] // when there was last free space for video
}

// Connect reaches the servers at a comma-separated list of URLs, and reconnects for as long as the bus is open.
func Connect(ctx context.Context, urls string, options Options) (*Bus, error) {
	if err := checkURLs(urls); err != nil {
		return nil, err
	}
	log := zerolog.Ctx(ctx)
	ping := 5 * time.Second // so that a worker soon leaves a server that hangs
	if options.SlowLink {
		ping = nats.DefaultPingInterval
	}
	conn, err := dial(ctx, urls, options.Startup, append([]nats.Option{
		nats.Name("bushel"),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.PingInterval(ping),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { log.Warn().Err(err).Msg("lost the NATS server") }),
		nats.ReconnectHandler(func(*nats.Conn) { log.Info().Msg("reached the NATS server again") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn().Err(err).Msg("NATS") }),
	}, options.NATS...))
	if err != nil {
		return nil, explain(err)
	}
	if enabled, _ := conn.ConnectedServerJetStream(); !enabled {
		conn.Close()
		return nil, errors.New("the NATS server runs without JetStream: enable it")
	}
	if options.Replicas == 0 {
		options.Replicas = 1
		if conn.ConnectedClusterName() != "" {
			options.Replicas = 3
		}
	}
	js, err := jetstream.New(conn)
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &Bus{conn: conn, js: js, options: options, worker: fmt.Sprintf("%d-%s", time.Now().UnixMilli(), nuid.Next())}, nil
}

func dial(ctx context.Context, urls string, patience time.Duration, options []nats.Option) (*nats.Conn, error) {
	for deadline := time.Now().Add(patience); ; {
		conn, err := nats.Connect(urls, options...)
		away := errors.Is(err, nats.ErrNoServers) || errors.As(err, new(*net.OpError)) || errors.Is(err, io.EOF)
		if !away || time.Now().After(deadline) || Sleep(ctx, retryPause) != nil {
			return conn, err
		}
	}
}

// Close sends what is still buffered, and disconnects.
func (b *Bus) Close() { b.conn.Close() }

// Conn gives the connection, for subjects outside the streams.
func (b *Bus) Conn() *nats.Conn { return b.conn }

// JetStream gives the client of the streams. Send its requests through Retry.
func (b *Bus) JetStream() jetstream.JetStream { return b.js }

// Worker names this process among those of its role. Names sort by the time that their processes started.
func (b *Bus) Worker() string { return b.worker }

// WithRun adds a run's names to the context's logger.
func WithRun(ctx context.Context, run schemas.RunKey) context.Context {
	return zerolog.Ctx(ctx).With().Str("orchard", run.Flight.Orchard).Str("flight", run.Flight.ID).Int("run", run.Number).
		Logger().WithContext(ctx)
}

// Linger gives a context that ends a while after its parent, for work that should finish when a process is told to stop.
func Linger(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return lingering, func() { stop(); cancel() }
}

// Sleep waits for a while, or until the context ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
