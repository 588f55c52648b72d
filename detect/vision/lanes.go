package vision

import (
	"cmp"
	"image"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"bushel/internal/onnx"
)

const (
	// batchPixels and maxBatch size a GPU's batch. More is faster under full load, and slower for a single flight, since
	// a batch is always padded: a GPU picks its arithmetic by the shape, and a result must not depend on the load.
	batchPixels, maxBatch = 8 << 20, 32
	// keptLanes trades the GPU's memory against loading a network again for a size that returns.
	keptLanes = 16
)

// lanes runs a detector on a GPU, with a session for each size of picture. One session would plan its convolutions
// afresh whenever the size changed, which takes far longer than running them.
type lanes struct {
	device device
	model  *onnx.Model
	// batch is the only number of pictures that the model takes, or 0 if it takes any.
	batch int

	mutex sync.Mutex
	open  []*lane // the one used last is last
}

type lane struct {
	size  image.Point
	users int

	load    sync.Once
	batcher *batcher
	err     error
}

func (l *lanes) run(e *exchange) error {
	lane := l.enter(image.Pt(e.in.width, e.in.height))
	defer l.leave(lane)
	lane.load.Do(func() { lane.batcher, lane.err = l.newBatcher(lane.size) })
	if lane.err != nil {
		return lane.err
	}
	return lane.batcher.run(e)
}

func (l *lanes) newBatcher(size image.Point) (*batcher, error) {
	count := cmp.Or(l.batch, min(max(batchPixels/(size.X*size.Y), 1), maxBatch))
	model := proto.CloneOf(l.model)
	model.FixInput([]int64{int64(count), 3, int64(size.Y), int64(size.X)})
	network, err := newNetwork(model, l.device)
	if err != nil {
		return nil, err
	}
	return &batcher{network: network, size: count}, nil
}

func (l *lanes) enter(size image.Point) *lane {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	entered := &lane{size: size}
	if i := slices.IndexFunc(l.open, func(open *lane) bool { return open.size == size }); i >= 0 {
		entered = l.open[i]
		l.open = slices.Delete(l.open, i, i+1)
	}
	l.open = append(l.open, entered)
	entered.users++
	return entered
}

// leave closes the idle lanes that are too many, and those that failed to load, which may succeed later.
func (l *lanes) leave(left *lane) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	left.users--
	excess := len(l.open) - keptLanes
	l.open = slices.DeleteFunc(l.open, func(open *lane) bool {
		if open.users > 0 || excess <= 0 && open.err == nil {
			return false
		}
		open.close()
		excess--
		return true
	})
}

func (l *lanes) close() {
	for _, open := range l.open {
		open.close()
	}
}

func (l *lane) close() {
	if l.batcher != nil {
		l.batcher.network.close()
	}
}
