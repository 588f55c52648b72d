package inference

import (
	"image"
	"slices"
	"sync"
)

// keptSessions trades memory against loading a network again for a size of picture that returns.
const keptSessions = 16

// pool holds the sessions of all networks on a device, and evicts those that were used least recently.
type pool struct {
	// running is shared by all runs, but for one that is tried again.
	running sync.RWMutex

	mutex   sync.Mutex
	entries []*entry // the one used last is last
}

type entry struct {
	network *Network
	size    image.Point
	users   int

	mutex   sync.Mutex
	batcher *batcher // nil until it has loaded
}

// use calls run with a network's session. A lack of memory takes many forms in CUDA's libraries, so after any error it
// waits for the other sessions to fall idle, evicts them, and tries once more. It reports whether it evicted any.
func (p *pool) use(network *Network, size image.Point, run func(*batcher) error) (evicted bool, err error) {
	try := func(e *entry) error {
		defer p.release(e)
		batcher, err := e.load()
		if err != nil {
			return err
		}
		return run(batcher)
	}
	p.running.RLock()
	err = try(p.acquire(network, size))
	p.running.RUnlock()
	if err == nil || !network.runtime.Batched {
		return false, err
	}
	p.running.Lock()
	defer p.running.Unlock()
	e := p.acquire(network, size)
	return p.evict(0), try(e)
}

// acquire returns an entry that stays in the pool until it is released.
func (p *pool) acquire(network *Network, size image.Point) *entry {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	e := &entry{network: network, size: size}
	if i := slices.IndexFunc(p.entries, func(e *entry) bool { return e.network == network && e.size == size }); i >= 0 {
		e = p.entries[i]
		p.entries = slices.Delete(p.entries, i, i+1)
	}
	p.entries = append(p.entries, e)
	e.users++
	return e
}

func (p *pool) release(e *entry) {
	p.mutex.Lock()
	e.users--
	p.mutex.Unlock()
	p.evict(keptSessions)
}

// evict closes idle sessions until only so many are left, and reports whether it closed any.
func (p *pool) evict(keep int) (closed bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	excess := len(p.entries) - keep
	p.entries = slices.DeleteFunc(p.entries, func(e *entry) bool {
		if e.users > 0 || excess <= 0 {
			return false
		}
		if excess--; e.batcher != nil {
			e.batcher.close()
			closed = true
		}
		return true
	})
	return closed
}

// load tries again after a failure, whose cause may have passed.
func (e *entry) load() (_ *batcher, err error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.batcher == nil {
		e.batcher, err = e.network.load(e.size)
	}
	return e.batcher, err
}
