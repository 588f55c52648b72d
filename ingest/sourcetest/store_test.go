package sourcetest

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/protobuf/proto"

	"bushel/ingest/live"
	"bushel/ingest/rtmp"
	"bushel/ingest/segmenter"
	"bushel/schemas"
)

// TestMain lets all the live tests run at once, as they mostly wait.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "32"); err != nil {
		panic(err)
	}
	m.Run()
}

// memoryStore keeps flights by stream, and the log. A sender's key is "s3cret", or absent.
type memoryStore struct {
	sync.Mutex
	flights map[string][][]*schemas.Segment
	open    int
	down    bool
	log     bytes.Buffer
}

func (m *memoryStore) Write(line []byte) (int, error) {
	m.Lock()
	defer m.Unlock()
	return m.log.Write(line)
}

func authorise(_ context.Context, sender rtmp.Sender) (string, error) {
	if sender.Key != "" && sender.Key != "s3cret" {
		return "", fmt.Errorf("%w: unknown key", live.ErrRefused)
	}
	return sender.Name, nil
}

func (m *memoryStore) Open(_ context.Context, stream string) (live.Writer, error) {
	m.Lock()
	defer m.Unlock()
	if m.down {
		return nil, errors.New("down")
	}
	if all := m.flights[stream]; len(all) == 0 || isOver(all[len(all)-1]) {
		m.flights[stream] = append(all, nil)
	}
	m.open++
	return &memoryWriter{m, stream, len(m.flights[stream]) - 1}, nil
}

func isOver(flight []*schemas.Segment) bool { return len(flight) > 0 && flight[len(flight)-1].Last }

type memoryWriter struct {
	*memoryStore
	stream string
	index  int
}

func (f *memoryWriter) Latest() *schemas.Segment {
	if segments := f.flight(f.stream, f.index); len(segments) > 0 {
		return headerOf(segments[len(segments)-1])
	}
	return nil
}

func (f *memoryWriter) Put(_ context.Context, segment *schemas.Segment) error {
	f.Lock()
	defer f.Unlock()
	segments := &f.flights[f.stream][f.index]
	switch {
	case f.down:
		return errors.New("down")
	case isOver(*segments):
		return live.ErrFlightEnded
	}
	*segments = append(*segments, proto.CloneOf(segment))
	return nil
}

func (f *memoryWriter) Close() { f.change(func() { f.open-- }) }

func (m *memoryStore) change(change func()) {
	m.Lock()
	defer m.Unlock()
	change()
}

func (m *memoryStore) flight(stream string, index int) (segments []*schemas.Segment) {
	m.change(func() {
		if index < len(m.flights[stream]) {
			segments = m.flights[stream][index]
		}
	})
	return segments
}

func (m *memoryStore) logged(text string) (found bool) {
	m.change(func() { found = strings.Contains(m.log.String(), text) })
	return found
}

// station is live ingest on a loopback port.
type station struct {
	*memoryStore
	*testing.T
	receiver *live.Receiver
	address  string
	stop     func()
}

func newStation(t *testing.T, limits live.Limits) *station {
	t.Parallel()
	return restart(t, limits, &memoryStore{flights: map[string][][]*schemas.Segment{}})
}

func restart(t *testing.T, limits live.Limits, store *memoryStore) *station {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &station{memoryStore: store, T: t, receiver: live.NewReceiver(zerolog.New(store).WithContext(t.Context()), store, limits), address: listener.Addr().String()}
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- rtmp.Server{Receiver: s.receiver, Authorise: authorise}.Serve(ctx, listener) }()
	s.stop = sync.OnceFunc(func() {
		cancel()
		err := <-served
		if s.receiver.Close(); err != nil || store.open != 0 {
			t.Errorf("serving ended with %v and %d open flights", err, store.open)
		}
		if t.Failed() {
			t.Log(store.log.String())
		}
	})
	t.Cleanup(s.stop)
	return s
}

// publish sends a file as a drone would, and returns when ffmpeg ends. Input is ffmpeg's arguments up to the output's.
func (s *station) publish(input, name string) error {
	arguments := strings.Fields("-v error " + input + " -c copy -f flv rtmp://" + s.address + "/live/" + name)
	if out, err := exec.CommandContext(s.Context(), "ffmpeg", arguments...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

func (s *station) mustPublish(input, name string) {
	s.Helper()
	if err := s.publish(input, name); err != nil {
		s.Fatal(err)
	}
}

func (s *station) await(what string, happened func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waited in vain for %s", what)
		}
	}
}

func (s *station) awaitLog(text string) {
	s.Helper()
	s.await(text, func() bool { return s.logged(text) })
}

func (s *station) awaitFrames(stream string, frames int) {
	s.Helper()
	s.await(fmt.Sprint(frames, " frames"), func() bool { return frameCount(s.flight(stream, 0)) >= frames })
}

// finished waits for a flight to end, and returns it without its empty last segment, as a file would have it.
func (s *station) finished(stream string, index int) []*schemas.Segment {
	s.Helper()
	s.await("the flight's end", func() bool { return isOver(s.flight(stream, index)) })
	segments := s.flight(stream, index)
	checkFlight(s, segments)
	last := proto.CloneOf(segments[len(segments)-2])
	last.Last = true
	return append(segments[:len(segments)-2:len(segments)-2], last)
}

// sofar returns an unfinished flight, checked.
func (s *station) sofar(stream string) []*schemas.Segment {
	s.Helper()
	segments := s.flight(stream, 0)
	checkFlight(s, append(segments[:len(segments):len(segments)], segmenter.Ending(segments[len(segments)-1])))
	return segments
}
