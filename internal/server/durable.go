package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"golang.org/x/sys/unix"

	"bushel/internal/bus"
	"bushel/internal/server/access"
)

// ErrInUse refuses a second server on one folder.
var ErrInUse = errors.New("another bushel is using the data folder")

// Options describes a server that keeps its streams on disk.
type Options struct {
	// Folder holds the streams. It is created if need be.
	Folder string
	// Listen and MQTTListen are HOST:PORT for NATS and MQTT clients, or empty for none. Port 0 takes a free one.
	Listen, MQTTListen string
	// UsersFile and Users say who may connect. Without either anyone may, and so only on loopback.
	UsersFile string
	Users     []access.User
	TLS       TLS
	// Configure, if set, changes the server's options before it starts.
	Configure func(*natsd.Options) error
}

// Durable starts a server that syncs each message to disk before it acknowledges it.
func Durable(ctx context.Context, options Options) (*Server, error) {
	self := access.User{Name: "serve-" + rand.Text(), Role: access.Operator}
	login := nats.UserInfo(self.Name, self.NewPassword())
	users, _ := os.ReadFile(options.UsersFile) // config reports a failure
	config, err := options.config(self)
	if err != nil {
		return nil, err
	}
	folder, err := lock(options.Folder)
	if err != nil {
		return nil, err
	}
	s, err := start(ctx, config)
	if err != nil {
		folder.Close()
		return nil, err
	}
	s.unlock = folder.Close
	if options.locked() {
		s.login = []nats.Option{login}
	}
	if options.UsersFile != "" {
		ctx, s.stopFollowing = context.WithCancel(ctx)
		s.following.Go(func() { s.followUsers(ctx, options, self, users) })
	}
	return s, nil
}

// lock keeps a second server, which would corrupt the streams, out of a folder until the result is closed.
func lock(path string) (*os.File, error) {
	if err := os.MkdirAll(path, 0o750); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		folder.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			return nil, fmt.Errorf("%w %s", ErrInUse, path)
		}
		return nil, fmt.Errorf("lock the data folder %s: %w", path, err)
	}
	return folder, nil
}

// URL is where clients reach the server.
func (s *Server) URL() string { return s.nats.ClientURL() }

// CheckDisk fails if a folder's disk has fewer than so many bytes free.
func CheckDisk(folder string, reserveBytes uint64) error {
	var disk unix.Statfs_t
	if err := unix.Statfs(folder, &disk); err != nil {
		return fmt.Errorf("the data folder cannot be read: %w", err)
	}
	if free := disk.Bavail * uint64(disk.Bsize); free < reserveBytes {
		return fmt.Errorf("its disk has %d MB free, and keeps %d MB in reserve", free/1e6, reserveBytes/1e6)
	}
	return nil
}

// Use runs a durable server, and a bus to it, for as long as use does.
func Use(ctx context.Context, options Options, use func(*Server, *bus.Bus) error) error {
	s, err := Durable(ctx, options)
	if err != nil {
		return err
	}
	defer s.Close()
	b, err := s.Connect(ctx)
	if err != nil {
		return err
	}
	defer b.Close()
	return use(s, b)
}
