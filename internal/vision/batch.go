package vision

import (
	"slices"
	"sync"
)

// batcher runs the pictures of concurrent callers together. Nobody waits for a batch to fill: whoever finds the
// network free takes along the pictures that queued while it was busy.
type batcher struct {
	network *network
	size    int

	queueMutex sync.Mutex
	queue      []*request

	runMutex sync.Mutex
	batch    exchange
}

type request struct {
	*exchange
	done bool
	err  error
}

func (b *batcher) run(e *exchange) error {
	if b.size == 1 {
		return b.network.run(e)
	}
	mine := &request{exchange: e}
	b.queueMutex.Lock()
	b.queue = append(b.queue, mine)
	b.queueMutex.Unlock()

	b.runMutex.Lock()
	defer b.runMutex.Unlock()
	if !mine.done {
		b.runTogether(b.takeAlike(mine))
	}
	return mine.err
}

// takeAlike removes from the queue the given request and as many of its shape as fit in a batch.
func (b *batcher) takeAlike(first *request) []*request {
	b.queueMutex.Lock()
	defer b.queueMutex.Unlock()
	taken := []*request{first}
	b.queue = slices.DeleteFunc(b.queue, func(r *request) bool {
		if r != first && len(taken) < b.size && slices.Equal(r.in.shape, first.in.shape) {
			taken = append(taken, r)
			return true
		}
		return r == first
	})
	return taken
}

func (b *batcher) runTogether(requests []*request) {
	one := requests[0].in
	b.batch.in.resize(append([]int64{int64(b.size)}, one.shape[1:]...)...)
	for i, r := range requests {
		copy(b.batch.in.values[i*len(one.values):], r.in.values)
	}
	err := b.network.run(&b.batch)
	for i, r := range requests {
		if r.done, r.err = true, err; err == nil {
			r.out.resize(append([]int64{1}, b.batch.out.shape[1:]...)...)
			copy(r.out.values, b.batch.out.values[i*len(r.out.values):])
		}
	}
}
