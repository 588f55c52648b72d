// Package fleettest runs bushel and stock NATS servers as real processes on loopback, for tests and benchmarks.
package fleettest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bushel/app/flights"
	"bushel/internal/bus"
	"bushel/internal/server/servertest"
	"bushel/internal/store"
	"bushel/schemas"
)

// Programs is a folder that holds bushel and nats-server.
type Programs string

// Build builds the programs into a folder.
func Build(folder string) (Programs, error) {
	out, err := exec.Command("go", "build", "-o", folder, "bushel/cmd/bushel", "github.com/nats-io/nats-server/v2").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return Programs(folder), nil
}

// Path gives the path of bushel or nats-server.
func (p Programs) Path(name string) string { return filepath.Join(string(p), name) }

// Try runs bushel with --json, reads its output into result unless that is nil, and gives its complaint if it fails.
func (p Programs) Try(t testing.TB, result any, args ...string) error {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, p.Path("bushel"), append(args, "--json")...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if result != nil && (err == nil || len(out) > 0) {
		servertest.Must(t, json.Unmarshal(out, result))
	}
	if err != nil {
		return fmt.Errorf("bushel %s: %w: %s", args[0], err, &complaint)
	}
	return nil
}

// FreeAddress gives a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servertest.Must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// Fleet is a running installation.
type Fleet struct {
	// Servers are the NATS servers, or bushel serve.
	Servers []*Process
	// Bus is the test's own connection.
	Bus *bus.Bus
	URL string

	t        testing.TB
	programs Programs
}

// Cluster starts stock NATS servers that sync every write: one alone, or several as a cluster. It starts no role.
func (p Programs) Cluster(t testing.TB, nodes int) *Fleet {
	f := &Fleet{t: t, programs: p}
	var urls, routes []string
	for range nodes {
		urls, routes = append(urls, FreeAddress(t)), append(routes, FreeAddress(t))
	}
	for i := range nodes {
		name, folder := fmt.Sprint("nats-", i), t.TempDir()
		config := fmt.Sprintf("server_name: %s\nlisten: %q\njetstream {store_dir: %q, sync_interval: always}\n", name, urls[i], folder)
		if nodes > 1 {
			config += fmt.Sprintf("cluster {name: bushel, listen: %q, routes: [nats://%s]}\n", routes[i], strings.Join(routes, ", nats://"))
		}
		path := filepath.Join(folder, "nats.conf")
		servertest.Must(t, os.WriteFile(path, []byte(config), 0o600))
		f.Servers = append(f.Servers, Launch(t, name, p.Path("nats-server"), "--config", path))
	}
	f.connect(strings.Join(urls, ","))
	return f
}

// Serve starts bushel serve on a data folder, and gives its RTMP address too.
func (p Programs) Serve(t testing.TB, folder string, args ...string) (f *Fleet, rtmp string) {
	url, rtmp := FreeAddress(t), FreeAddress(t)
	serve := Launch(t, "serve", append([]string{p.Path("bushel"), "serve", "--data", folder, "--nats-listen", url, "--rtmp-listen", rtmp, "--http-listen", ""}, args...)...)
	serve.Await(`"ready"`)
	f = &Fleet{t: t, programs: p, Servers: []*Process{serve}}
	f.connect(url)
	return f, rtmp
}

func (f *Fleet) connect(url string) {
	var err error
	f.URL = url
	f.Bus, err = bus.Connect(f.t.Context(), url, bus.Options{Startup: time.Minute, Patience: 2 * time.Minute})
	servertest.Must(f.t, err)
	f.t.Cleanup(f.Bus.Close)
	servertest.Must(f.t, f.Bus.Prepare(f.t.Context()))
}

// Start starts a command against the fleet, such as a role.
func (f *Fleet) Start(command string, args ...string) *Process {
	return Launch(f.t, command, append([]string{f.programs.Path("bushel"), command, "--nats", f.URL}, args...)...)
}

// Ingest starts an ingest, and gives its RTMP address too.
func (f *Fleet) Ingest(args ...string) (p *Process, rtmp string) {
	rtmp = FreeAddress(f.t)
	p = f.Start("ingest", append(args, "--rtmp-listen", rtmp)...)
	p.Await(`"ready"`)
	return p, rtmp
}

// Drone publishes a video at a multiple of its own speed.
func (f *Fleet) Drone(rtmp, name, video string, speed float64, inputOptions ...string) *Process {
	command := append([]string{"ffmpeg", "-nostdin", "-v", "error", "-readrate", fmt.Sprint(speed)}, inputOptions...)
	return Launch(f.t, "drone "+name, append(command, "-i", video, "-c", "copy", "-f", "flv", "rtmp://"+rtmp+"/live/"+name)...)
}

// Try runs a command against the fleet, as Programs.Try does.
func (f *Fleet) Try(result any, args ...string) error {
	f.t.Helper()
	return f.programs.Try(f.t, result, append(args, "--nats", f.URL)...)
}

// Run is Try for a command that must succeed.
func (f *Fleet) Run(result any, args ...string) {
	f.t.Helper()
	servertest.Must(f.t, f.Try(result, args...))
}

// Key names a flight of the default orchard.
func Key(id string) schemas.FlightKey {
	return schemas.FlightKey{Orchard: schemas.DefaultOrchard, ID: id}
}

// Count gives a flight's published count, which is empty before the first.
func (f *Fleet) Count(id string) schemas.FlightCount {
	count, _, err := store.Load[schemas.FlightCount](f.t.Context(), f.Bus, Key(id).CountSubject())
	servertest.Must(f.t, err)
	if count == nil {
		return schemas.FlightCount{}
	}
	return *count
}

// Stored gives how many messages a stream has ever taken.
func (f *Fleet) Stored(name schemas.Stream) (messages uint64) {
	stream, err := f.Bus.Stream(f.t.Context(), name)
	servertest.Must(f.t, err)
	servertest.Eventually(f.t, "the stream answers", func() bool {
		ctx, cancel := context.WithTimeout(f.t.Context(), time.Second)
		defer cancel()
		info, err := stream.Info(ctx)
		if err == nil {
			messages = info.State.LastSeq
		}
		return err == nil
	})
	return messages
}

// Settle waits until every run has ended and its flight's count says so, for as long as the counts keep moving.
func (f *Fleet) Settle() (statuses []flights.Status) {
	f.t.Helper()
	for settled := false; !settled; {
		before := f.Stored(schemas.StreamFruit)
		servertest.Eventually(f.t, "the runs advance", func() bool {
			time.Sleep(200 * time.Millisecond)
			statuses, settled = f.Status()
			return settled || f.Stored(schemas.StreamFruit) > before
		})
	}
	return statuses
}

// Status lists the flights, and reports whether all is counted and published.
func (f *Fleet) Status() (statuses []flights.Status, settled bool) {
	all, err := store.Flights(f.t.Context(), f.Bus, flights.AnyOrchard)
	servertest.Must(f.t, err)
	statuses, err = flights.StatusOf(f.t.Context(), f.Bus, all)
	servertest.Must(f.t, err)
	settled = true
	for i, status := range statuses {
		settled = settled && status.State.Settled() && status.Run == all[i].Current
		for _, run := range status.Runs {
			settled = settled && run.State.Settled()
		}
	}
	return statuses, settled
}

// Tracks exports a run's tracks.
func (f *Fleet) Tracks(id string, run int) string {
	f.t.Helper()
	path := filepath.Join(f.t.TempDir(), "tracks.txt")
	f.Run(nil, "export", id, "--run", fmt.Sprint(run), "--tracks", path)
	tracks, err := os.ReadFile(path)
	servertest.Must(f.t, err)
	return string(tracks)
}
