// Package coordination divides work among processes: who is alive, who owns what, who leads, and who takes which job.
package coordination

import (
	"bytes"
	"context"
	"crypto/sha256"
	"strings"
	"sync"
	"time"

	"bushel/internal/bus"

	"github.com/nats-io/nats.go"
)

const (
	heartbeat = 500 * time.Millisecond
	// A worker is taken for dead once this many of our own heartbeats have come back since its last. Counting echoes
	// instead of seconds keeps an outage of the server, or of this process, from looking like everyone else's death.
	missedHeartbeats = 8
	// A newcomer listens this long for the others before it takes its share.
	introduction = 200 * time.Millisecond

	hello, alive, goodbye = "hello", "alive", "goodbye"
)

// Members follows which workers of a role are alive. Workers may briefly disagree about it, so a Fence guards what
// they write.
type Members struct {
	bus     *bus.Bus
	subject string
	changed func()

	mutex  sync.Mutex
	missed map[string]int // by the other workers' names
}

// Join enters this process among the workers of a role until leave is called. Changed is called when one comes or goes.
type Join func(ctx context.Context, b *bus.Bus, role string, changed func()) (m *Members, leave func(), err error)

// Alone is the Join of a process that no other can reach, which so has nobody to wait for.
func Alone(_ context.Context, b *bus.Bus, _ string, _ func()) (*Members, func(), error) {
	return &Members{bus: b}, func() {}, nil
}

// ByHeartbeat is the Join of processes that share a server.
func ByHeartbeat(ctx context.Context, b *bus.Bus, role string, changed func()) (*Members, func(), error) {
	m := &Members{bus: b, subject: "bushel.roster." + role + ".", changed: changed, missed: map[string]int{}}
	subscription, err := b.Conn().Subscribe(m.subject+"*", m.hear)
	if err != nil {
		return nil, nil, err
	}
	m.say(hello)
	beating, stop := context.WithCancel(context.WithoutCancel(ctx))
	var beats sync.WaitGroup
	beats.Go(func() {
		for bus.Sleep(beating, heartbeat) == nil {
			m.say(alive)
		}
	})
	_ = bus.Sleep(ctx, introduction) // the caller's next step sees a context that ends
	return m, func() {
		stop()
		beats.Wait()
		_ = subscription.Unsubscribe()
		m.say(goodbye)
	}, nil
}

func (m *Members) say(word string) {
	// Heartbeats that piled up during an outage would come back at once.
	if m.bus.Conn().IsConnected() {
		_ = m.bus.Conn().Publish(m.subject+m.bus.Worker(), []byte(word)) // the next heartbeat makes up for a lost one
	}
}

func (m *Members) hear(message *nats.Msg) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	before := len(m.missed)
	switch worker, word := strings.TrimPrefix(message.Subject, m.subject), string(message.Data); {
	case worker == m.bus.Worker() && word == alive:
		for other := range m.missed {
			if m.missed[other]++; m.missed[other] > missedHeartbeats {
				delete(m.missed, other)
			}
		}
	case worker == m.bus.Worker():
	case word == goodbye:
		delete(m.missed, worker)
	default:
		m.missed[worker] = 0
		if word == hello {
			m.say("welcome") // not `alive`, whose echo would count as a heartbeat
		}
	}
	if len(m.missed) != before {
		m.changed()
	}
}

// Leader reports whether this worker leads, as the one that has been running the longest.
func (m *Members) Leader() bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for other := range m.missed {
		if other < m.bus.Worker() {
			return false
		}
	}
	return true
}

// Owns reports whether a key falls to this worker. By rendezvous hashing, a worker that comes or goes moves only
// its own share.
func (m *Members) Owns(key string) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	mine := sha256.Sum256([]byte(m.bus.Worker() + key))
	for other := range m.missed {
		if theirs := sha256.Sum256([]byte(other + key)); bytes.Compare(theirs[:], mine[:]) > 0 {
			return false
		}
	}
	return true
}
