package inference

import (
	"cmp"
	"image"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"bushel/internal/onnx"
)

// batchPixels and maxBatch size a GPU's batch. More is faster under full load, and slower for a single flight, since
// a batch is always padded: a GPU picks its arithmetic by the shape, and a result must not depend on the load.
const batchPixels, maxBatch = 8 << 20, 32

// Tensor is a shape and its values.
type Tensor struct {
	Shape  []int64
	Values []float32
}

// Request is the input and output of one run.
type Request struct {
	Input Input
	// A model with onnx.Shortlist gives one list, [1, found, columns], of the cells that score above MinScore.
	MinScore float32
	Output   Tensor

	patches []byte // the input rearranged, for a model that asks for that
	kept    []bool // which cells of each picture are on the shortlist
}

// Network is a model that runs on a Runtime. It is safe for concurrent use.
type Network struct {
	runtime *Runtime
	model   *onnx.Model
	device  device

	mutex sync.Mutex
	spare []*Request // a sync.Pool would drop their megabytes as garbage
}

// NewNetwork takes a model over, and loads it when it first runs.
func (r *Runtime) NewNetwork(model *onnx.Model) *Network {
	return &Network{runtime: r, model: model, device: device{gpu: r.device.gpu, index: r.device.index}}
}

// NewHalfNetwork is NewNetwork for a model whose convolutions may run in 16-bit floats.
func (r *Runtime) NewHalfNetwork(model *onnx.Model) *Network {
	if !r.device.tensorRT { // which chooses each layer's precision itself
		model.Halve()
	}
	return &Network{runtime: r, model: model, device: r.device}
}

// Borrow returns a Request whose memory may have served before.
func (n *Network) Borrow() *Request {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if len(n.spare) == 0 {
		return &Request{}
	}
	r := n.spare[len(n.spare)-1]
	n.spare = n.spare[:len(n.spare)-1]
	return r
}

// Return ends a caller's use of a Request.
func (n *Network) Return(r *Request) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.spare = append(n.spare, r)
}

// Run sets a request's Output. It takes one picture, or as many as the model does.
func (n *Network) Run(r *Request) error {
	var size image.Point
	if n.runtime.Batched {
		// A GPU's session plans its convolutions afresh whenever the size changes, which takes far longer than running them.
		size = image.Pt(r.Input.width, r.Input.height)
	}
	evicted, err := n.runtime.sessions.use(n, size, func(b *batcher) error { return b.run(r) })
	if evicted && err == nil {
		n.runtime.Warn("memory ran short, and networks are unloaded to make room")
	}
	return err
}

// Check says whether the device can load the model for pictures of a size, and keeps nothing.
func (n *Network) Check(size image.Point) error {
	b, err := n.load(size)
	if err == nil {
		b.close()
	}
	return err
}

// load makes a session for pictures of one size, or of any if that is zero.
func (n *Network) load(size image.Point) (*batcher, error) {
	model, count := proto.CloneOf(n.model), max(int(n.model.InputShape()[0]), 0)
	if size.X > 0 {
		count = cmp.Or(count, min(max(batchPixels/(size.X*size.Y), 1), maxBatch))
		model.FixInput([]int64{int64(count), 3, int64(size.Y), int64(size.X)})
	}
	session, err := newSession(model, n.device)
	if err != nil {
		return nil, err
	}
	if len(session.onCPU) > 0 {
		n.runtime.Warn("the model is slowed by copies to and from the CPU, which runs its " + strings.Join(session.onCPU, ", "))
	}
	b := &batcher{session: session, size: count, gpu: n.runtime.gpu}
	if b.gpu != nil {
		if b.batch.Input.pixels, err = b.gpu.NewPinned(3 * count * size.X * size.Y); err != nil {
			b.close()
			return nil, err
		}
		b.pinned = b.batch.Input.pixels
	}
	return b, nil
}
