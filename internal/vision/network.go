package vision

import (
	"fmt"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// tensor is a shape and its values, in memory that is reused from one run to the next.
type tensor struct {
	shape  []int64
	values []float32
}

func (t *tensor) resize(shape ...int64) {
	t.shape = append(t.shape[:0], shape...)
	size := int(ort.Shape(shape).FlattenedSize())
	t.values = slices.Grow(t.values[:0], size)[:size]
}

// exchange is the input and output of one run.
type exchange struct{ in, out tensor }

// network is an ONNX session with one image input and one output. It is safe for concurrent use.
type network struct {
	session    *ort.DynamicAdvancedSession
	inputShape []int64 // as declared: -1 where any size will do

	mutex sync.Mutex
	spare []*exchange
}

func (r *Runtime) newNetwork(onnx []byte) (*network, error) {
	options, err := r.sessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	inputs, outputs, err := ort.GetInputOutputInfoWithONNXData(onnx)
	if err != nil {
		return nil, fmt.Errorf("not an ONNX model: %w", err)
	}
	if len(inputs) != 1 || len(outputs) == 0 || len(inputs[0].Dimensions) != 4 || inputs[0].DataType != ort.TensorElementDataTypeFloat {
		return nil, fmt.Errorf("a model must take one float32 image [N,3,H,W]; this one maps %v to %v", inputs, outputs)
	}
	session, err := ort.NewDynamicAdvancedSessionWithONNXData(onnx, []string{inputs[0].Name}, []string{outputs[0].Name}, options)
	if err != nil {
		return nil, err
	}
	return &network{session: session, inputShape: inputs[0].Dimensions}, nil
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
	in, err := ort.NewTensor(e.in.shape, e.in.values)
	if err != nil {
		return err
	}
	defer func() { _ = in.Destroy() }()
	outputs := []ort.Value{nil}
	if err := n.session.Run([]ort.Value{in}, outputs); err != nil {
		return fmt.Errorf("run the network on %v: %w", e.in.shape, err)
	}
	defer func() { _ = outputs[0].Destroy() }()
	out, isFloat := outputs[0].(*ort.Tensor[float32])
	if !isFloat {
		return fmt.Errorf("the model's output %v is not float32", outputs[0].GetShape())
	}
	e.out = tensor{out.GetShape(), out.GetData()}
	return nil
}
