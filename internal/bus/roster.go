package bus

import (
	"bytes"
	"context"
	"crypto/sha256"
	"strings"
	"sync"
	"time"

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

// Roster follows which workers of a role are alive. Workers may briefly disagree about it, so a Fence guards what
// they write.
type Roster struct {
	bus     *Bus
	subject string
	changed func()

	mutex  sync.Mutex
	missed map[string]int // by the other workers' names
}

// Join enters this process in a role's roster until leave is called. Changed is called when a worker comes or goes.
func (b *Bus) Join(ctx context.Context, role string, changed func()) (r *Roster, leave func(), err error) {
	r = &Roster{bus: b, subject: "bushel.roster." + role + ".", changed: changed, missed: map[string]int{}}
	if b.Scratch() {
		return r, func() {}, nil
	}
	subscription, err := b.conn.Subscribe(r.subject+"*", r.hear)
	if err != nil {
		return nil, nil, err
	}
	r.say(hello)
	beating, stop := context.WithCancel(context.WithoutCancel(ctx))
	var beats sync.WaitGroup
	beats.Go(func() {
		for Sleep(beating, heartbeat) == nil {
			r.say(alive)
		}
	})
	_ = Sleep(ctx, introduction) // the caller's next step sees a context that ends
	return r, func() {
		stop()
		beats.Wait()
		_ = subscription.Unsubscribe()
		r.say(goodbye)
	}, nil
}

func (r *Roster) say(word string) {
	// Heartbeats that piled up during an outage would come back at once.
	if r.bus.conn.IsConnected() {
		_ = r.bus.conn.Publish(r.subject+r.bus.worker, []byte(word)) // the next heartbeat makes up for a lost one
	}
}

func (r *Roster) hear(message *nats.Msg) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	before := len(r.missed)
	switch worker, word := strings.TrimPrefix(message.Subject, r.subject), string(message.Data); {
	case worker == r.bus.worker && word == alive:
		for other := range r.missed {
			if r.missed[other]++; r.missed[other] > missedHeartbeats {
				delete(r.missed, other)
			}
		}
	case worker == r.bus.worker:
	case word == goodbye:
		delete(r.missed, worker)
	default:
		r.missed[worker] = 0
		if word == hello {
			r.say("welcome") // not `alive`, whose echo would count as a heartbeat
		}
	}
	if len(r.missed) != before {
		r.changed()
	}
}

// Senior reports whether this worker has been running the longest.
func (r *Roster) Senior() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for other := range r.missed {
		if other < r.bus.worker {
			return false
		}
	}
	return true
}

// Owns reports whether a key falls to this worker. By rendezvous hashing, a worker that comes or goes moves only
// its own share.
func (r *Roster) Owns(key string) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	mine := sha256.Sum256([]byte(r.bus.worker + key))
	for other := range r.missed {
		if theirs := sha256.Sum256([]byte(other + key)); bytes.Compare(theirs[:], mine[:]) > 0 {
			return false
		}
	}
	return true
}
