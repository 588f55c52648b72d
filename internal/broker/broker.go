// Package broker runs a NATS server with JetStream inside the process.
package broker

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"bushel/internal/bus"
)

// unlimited lifts the server's own limits on storage, which would stop counts along with video.
const unlimited = 1 << 60

// Broker is a running server.
type Broker struct {
	server  *server.Server
	scratch bool
	unlock  func() error // of the data folder, if there is one
	login   []nats.Option

	stopFollowing context.CancelFunc // the users' file, if there is one
	following     sync.WaitGroup
}

// Scratch starts a server that has no listener and keeps everything in memory.
func Scratch(ctx context.Context) (*Broker, error) {
	// JetStream wants a folder at the start, although streams in memory never use it.
	folder, err := os.MkdirTemp("", "bushel-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	broker, err := start(ctx, &server.Options{DontListen: true, StoreDir: folder})
	if err == nil {
		broker.scratch = true
	}
	return broker, err
}

func complete(options *server.Options) *server.Options {
	options.JetStream, options.NoSigs = true, true
	options.JetStreamMaxMemory, options.JetStreamMaxStore = unlimited, unlimited
	return options
}

func start(ctx context.Context, options *server.Options) (*Broker, error) {
	s, err := server.NewServer(complete(options))
	if err != nil {
		return nil, err
	}
	log := newLogger(ctx, options)
	s.SetLogger(log, false, false)
	s.Start()
	if err = log.failure(); err == nil && !s.ReadyForConnections(10*time.Second) {
		err = errors.New("the NATS server did not start")
	}
	if err != nil {
		s.Shutdown()
		return nil, err
	}
	return &Broker{server: s}, nil
}

// Connect opens a bus to the server without a socket, and prepares its streams.
func (k *Broker) Connect(ctx context.Context) (*bus.Bus, error) {
	b, err := bus.Connect(ctx, "", bus.Options{NATS: append([]nats.Option{nats.InProcessServer(k.server)}, k.login...), Scratch: k.scratch})
	if err != nil {
		return nil, err
	}
	if err := b.Prepare(ctx); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Close stops the server.
func (k *Broker) Close() {
	if k.stopFollowing != nil {
		k.stopFollowing()
		k.following.Wait()
	}
	k.server.Shutdown()
	k.server.WaitForShutdown()
	if k.unlock != nil {
		_ = k.unlock() // the lock ends with the process anyway
	}
}
