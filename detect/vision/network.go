package vision

import (
	"fmt"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
	"google.golang.org/protobuf/proto"

	"bushel/internal/onnx"
)

// tensor is a shape and its values.
type tensor struct {
	shape  []int64
	values []float32
}

// exchange is the input and output of one run.
type exchange struct {
	in  pictures
	out tensor
	// patches is the input rearranged, for a network that asks for that.
	patches []byte

	// A network with a shortlist gives one list, [1, found, columns], of the cells that score above minScore in any of
	// the pictures, and says which cells of each picture it kept.
	minScore float32
	kept     []bool
}

// network is an ONNX session that takes pictures. It is safe for concurrent use.
type network struct {
	session     *ort.DynamicAdvancedSession
	shortlisted bool
	patched     bool

	mutex sync.Mutex
	spare []*exchange
}

// newNetwork changes the model.
func newNetwork(model *onnx.Model, on device) (*network, error) {
	model.TakeBytes()
	file, err := proto.Marshal(model)
	if err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	if err := on.configure(options, file); err != nil {
		return nil, err
	}
	// On x86 without VNNI the fastest int8 instruction saturates on such weights, which costs a detector 0.06 of
	// its F1. The exact one takes half as long again.
	if model.WideWeights() {
		if err := options.AddSessionConfigEntry("session.x64quantprecision", "1"); err != nil {
			return nil, err
		}
	}
	inputs, outputs := model.Names()
	session, err := ort.NewDynamicAdvancedSessionWithONNXData(file, inputs, outputs, options)
	if err != nil {
		return nil, err
	}
	return &network{session: session, shortlisted: len(outputs) > 1, patched: model.InputShape()[3] == onnx.PatchBytes}, nil
}

func (n *network) close() { _ = n.session.Destroy() }

func (n *network) borrow() *exchange {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if len(n.spare) == 0 {
		return &exchange{}
	}
	e := n.spare[len(n.spare)-1]
	n.spare = n.spare[:len(n.spare)-1]
	return e
}

func (n *network) giveBack(e *exchange) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.spare = append(n.spare, e)
}

func (n *network) run(e *exchange) error {
	shape, pixels := ort.NewShape(int64(e.in.count), int64(e.in.height), int64(e.in.width), 3), e.in.pixels
	if n.patched {
		shape, e.patches = e.in.patches(e.patches)
		pixels = e.patches
	}
	in, err := ort.NewTensor(shape, pixels)
	if err != nil {
		return err
	}
	defer destroy(in)
	inputs, outputs := []ort.Value{in}, []ort.Value{nil}
	if n.shortlisted {
		floor, err := ort.NewTensor(ort.NewShape(1), []float32{e.minScore})
		if err != nil {
			return err
		}
		defer destroy(floor)
		inputs, outputs = append(inputs, floor), append(outputs, nil)
	}
	if err := n.session.Run(inputs, outputs); err != nil {
		return fmt.Errorf("run the network on %v: %w", e.in.shape(), err)
	}
	defer destroy(outputs...)
	out, isFloat := outputs[0].(*ort.Tensor[float32])
	if !isFloat {
		return fmt.Errorf("the model's output %v is not float32", outputs[0].GetShape())
	}
	e.out = tensor{out.GetShape(), out.GetData()}
	if n.shortlisted {
		e.out.shape, e.kept = append([]int64{1}, e.out.shape...), outputs[1].(*ort.Tensor[bool]).GetData()
	}
	return nil
}

func destroy(values ...ort.Value) {
	for _, value := range values {
		_ = value.Destroy()
	}
}
