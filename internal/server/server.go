// Package server runs a NATS server with JetStream inside the process.
package server

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"bushel/internal/bus"
)

// unlimited lifts the server's own limits on storage, which would stop counts along with video.
const unlimited = 1 << 60

type Server struct {
	nats    *natsd.Server
	storage jetstream.StorageType
	unlock  func() error // of the data folder, if there is one
	login   []nats.Option

	stopFollowing context.CancelFunc // the users' file, if there is one
	following     sync.WaitGroup
}

// InMemory starts a server that has no listener and keeps everything in memory.
func InMemory(ctx context.Context) (*Server, error) {
	// JetStream wants a folder at the start, although streams in memory never use it.
	folder, err := os.MkdirTemp("", "bushel-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	s, err := start(ctx, &natsd.Options{DontListen: true, StoreDir: folder})
	if err == nil {
		s.storage = jetstream.MemoryStorage
	}
	return s, err
}

func complete(options *natsd.Options) *natsd.Options {
	options.JetStream, options.NoSigs = true, true
	options.JetStreamMaxMemory, options.JetStreamMaxStore = unlimited, unlimited
	return options
}

func start(ctx context.Context, options *natsd.Options) (*Server, error) {
	s, err := natsd.NewServer(complete(options))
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
	return &Server{nats: s}, nil
}

// Connect opens a bus to the server without a socket, and prepares its streams.
func (s *Server) Connect(ctx context.Context) (*bus.Bus, error) {
	b, err := bus.Connect(ctx, "", bus.Options{NATS: append([]nats.Option{nats.InProcessServer(s.nats)}, s.login...), Storage: s.storage})
	if err != nil {
		return nil, err
	}
	if err := b.Prepare(ctx); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (s *Server) Close() {
	if s.stopFollowing != nil {
		s.stopFollowing()
		s.following.Wait()
	}
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
	if s.unlock != nil {
		_ = s.unlock() // the lock ends with the process anyway
	}
}
