// Package servertest gives tests a real NATS server.
package servertest

import (
	"context"
	"errors"
	"testing"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"

	"bushel/internal/bus"
	"bushel/internal/server"
)

// Start runs a durable server on loopback until the test ends. It does not wait for the disk.
func Start(t testing.TB) *server.Server {
	t.Helper()
	k, err := server.Durable(t.Context(), server.Options{
		Folder: t.TempDir(), Listen: "127.0.0.1:0",
		Configure: func(options *natsd.Options) error {
			options.SyncAlways = false
			return nil
		},
	})
	Must(t, err)
	t.Cleanup(k.Close)
	return k
}

// Connect opens a bus, as one more process would, until the test ends.
func Connect(t testing.TB, k *server.Server) *bus.Bus {
	t.Helper()
	b, err := k.Connect(t.Context())
	Must(t, err)
	t.Cleanup(b.Close)
	return b
}

// Run runs a worker until the test ends or stop is called, and fails the test if the worker does.
func Run(t testing.TB, worker func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := worker(ctx); err != nil && !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	}()
	stop = func() {
		cancel()
		<-done
	}
	t.Cleanup(stop)
	return stop
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually polls a condition, and fails the test if it has not come true within two minutes.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !condition(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
