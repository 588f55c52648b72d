package inference

import (
	"slices"
	"sync"

	"bushel/internal/cuda"

	ort "github.com/yalue/onnxruntime_go"
)

// batcher runs the pictures of concurrent callers together. Nobody waits for a batch to fill: whoever finds the
// network free takes along the pictures that queued while it was busy.
type batcher struct {
	session *session
	size    int

	queueMutex sync.Mutex
	queue      []*queued

	runMutex sync.Mutex
	batch    Request
	gpu      *cuda.GPU // or nil
	pinned   []byte    // the batch's pixels, on a GPU
}

type queued struct {
	*Request
	done bool
	err  error
}

func (b *batcher) run(r *Request) error {
	if r.Input.count >= b.size {
		if b.gpu != nil && b.size > 1 { // each concurrent run would take memory, and keep it
			b.runMutex.Lock()
			defer b.runMutex.Unlock()
		}
		return b.session.run(r)
	}
	mine := &queued{Request: r}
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
func (b *batcher) takeAlike(first *queued) []*queued {
	b.queueMutex.Lock()
	defer b.queueMutex.Unlock()
	taken := []*queued{first}
	b.queue = slices.DeleteFunc(b.queue, func(r *queued) bool {
		if r != first && len(taken) < b.size && r.Input.height == first.Input.height && r.Input.width == first.Input.width {
			taken = append(taken, r)
			return true
		}
		return r == first
	})
	return taken
}

func (b *batcher) runTogether(requests []*queued) {
	one := requests[0]
	b.batch.Input.Resize(b.size, one.Input.height, one.Input.width)
	b.batch.MinScore = one.MinScore
	for i, r := range requests {
		copy(b.batch.Input.pixels[i*len(one.Input.pixels):], r.Input.pixels)
		b.batch.MinScore = min(b.batch.MinScore, r.MinScore)
	}
	err := b.session.run(&b.batch)
	rest := b.batch.Output.Values
	for i, r := range requests {
		if r.done, r.err = true, err; err == nil {
			shape := b.shareOf(i)
			size := ort.Shape(shape).FlattenedSize()
			r.Output, rest = Tensor{shape, rest[:size]}, rest[size:]
		}
	}
}

// shareOf returns the shape of one picture's part of the batch's output.
func (b *batcher) shareOf(place int) []int64 {
	shape := append([]int64{1}, b.batch.Output.Shape[1:]...)
	if b.session.shortlisted {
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

func (b *batcher) close() {
	_ = b.session.Destroy()
	b.gpu.FreePinned(b.pinned)
}
