package vision

import (
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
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
		if r != first && len(taken) < b.size && r.in.height == first.in.height && r.in.width == first.in.width {
			taken = append(taken, r)
			return true
		}
		return r == first
	})
	return taken
}

func (b *batcher) runTogether(requests []*request) {
	one := requests[0]
	b.batch.in.resize(b.size, one.in.height, one.in.width)
	b.batch.minScore = one.minScore
	for i, r := range requests {
		copy(b.batch.in.pixels[i*len(one.in.pixels):], r.in.pixels)
		b.batch.minScore = min(b.batch.minScore, r.minScore)
	}
	err := b.network.run(&b.batch)
	rest := b.batch.out.values
	for i, r := range requests {
		if r.done, r.err = true, err; err == nil {
			shape := b.shareOf(i)
			size := ort.Shape(shape).FlattenedSize()
			r.out, rest = tensor{shape, rest[:size]}, rest[size:]
		}
	}
}

// shareOf returns the shape of one picture's part of the batch's output.
func (b *batcher) shareOf(place int) []int64 {
	shape := append([]int64{1}, b.batch.out.shape[1:]...)
	if b.network.shortlisted {
		shape[1] = 0
		cells := len(b.batch.kept) / b.size
		for _, kept := range b.batch.kept[place*cells:][:cells] {
			if kept {
				shape[1]++
			}
		}
	}
	return shape
}
