package broker

import (
	"context"
	"fmt"
	"net"
	"os"
	"strconv"

	"github.com/nats-io/nats-server/v2/server"
	"golang.org/x/sys/unix"
)

// Options describes a server that keeps its streams on disk.
type Options struct {
	// Folder holds the streams. It is created if need be.
	Folder string
	// Listen is HOST:PORT for NATS clients. Port 0 takes a free one.
	Listen string
	// Configure, if set, changes the server's options before it starts.
	Configure func(*server.Options) error
}

// Durable starts a server that syncs each message to disk before it acknowledges it.
func Durable(ctx context.Context, options Options) (*Broker, error) {
	config := &server.Options{StoreDir: options.Folder, SyncAlways: true}
	host, port, err := net.SplitHostPort(options.Listen)
	if err == nil {
		config.Host = host
		config.Port, err = strconv.Atoi(port)
	}
	if err != nil {
		return nil, fmt.Errorf("the NATS address %q is not of the form HOST:PORT", options.Listen)
	}
	if config.Port == 0 {
		config.Port = server.RANDOM_PORT
	}
	if options.Configure != nil {
		if err := options.Configure(config); err != nil {
			return nil, err
		}
	}
	folder, err := lock(options.Folder)
	if err != nil {
		return nil, err
	}
	broker, err := start(ctx, config)
	if err != nil {
		folder.Close()
		return nil, err
	}
	broker.unlock = folder.Close
	return broker, nil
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
		return nil, fmt.Errorf("another bushel is using the data folder %s (%w)", path, err)
	}
	return folder, nil
}

// URL is where clients reach the server.
func (k *Broker) URL() string { return k.server.ClientURL() }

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
