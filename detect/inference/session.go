package inference

import (
	"fmt"
	"os"
	"path/filepath"

	ort "github.com/yalue/onnxruntime_go"
	"google.golang.org/protobuf/proto"

	"bushel/internal/onnx"
)

// session is a model that ONNX Runtime has loaded. It is safe for concurrent use.
type session struct {
	*ort.DynamicAdvancedSession
	shortlisted, patched bool
	// onCPU are the operators for which a GPU hands its values to the CPU.
	onCPU []string
}

// newSession changes the model.
func newSession(model *onnx.Model, on device) (*session, error) {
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
	// Only the graph that the runtime saves shows where its nodes run. It cannot save TensorRT's.
	var placed string
	if on.gpu && !on.tensorRT {
		if folder, err := os.MkdirTemp("", "bushel"); err == nil {
			defer os.RemoveAll(folder)
			placed = filepath.Join(folder, "placed.onnx")
			if err := options.SetOptimizedModelFilePath(placed); err != nil {
				return nil, err
			}
		}
	}
	inputs, outputs := model.Names()
	loaded, err := ort.NewDynamicAdvancedSessionWithONNXData(file, inputs, outputs, options)
	if err != nil {
		return nil, fmt.Errorf("ONNX Runtime cannot load the model: %w", err)
	}
	s := &session{DynamicAdvancedSession: loaded, shortlisted: len(outputs) > 1, patched: model.InputShape()[3] == onnx.PatchBytes}
	if saved, err := os.ReadFile(placed); err == nil {
		s.onCPU = onnx.OperatorsOnCPU(saved)
	}
	return s, nil
}

func (s *session) run(r *Request) error {
	shape, pixels := ort.NewShape(int64(r.Input.count), int64(r.Input.height), int64(r.Input.width), 3), r.Input.pixels
	if s.patched {
		shape, r.patches = r.Input.patches(r.patches)
		pixels = r.patches
	}
	in, err := ort.NewTensor(shape, pixels)
	if err != nil {
		return err
	}
	defer destroy(in)
	inputs, outputs := []ort.Value{in}, []ort.Value{nil}
	if s.shortlisted {
		floor, err := ort.NewTensor(ort.NewShape(1), []float32{r.MinScore})
		if err != nil {
			return err
		}
		defer destroy(floor)
		inputs, outputs = append(inputs, floor), append(outputs, nil)
	}
	if err := s.Run(inputs, outputs); err != nil {
		return fmt.Errorf("run the network on %v: %w", r.Input.Shape(), err)
	}
	defer destroy(outputs...)
	out, isFloat := outputs[0].(*ort.Tensor[float32])
	if !isFloat {
		return fmt.Errorf("the model's output %v is not float32", outputs[0].GetShape())
	}
	r.Output = Tensor{out.GetShape(), out.GetData()}
	if s.shortlisted {
		r.Output.Shape, r.kept = append([]int64{1}, r.Output.Shape...), outputs[1].(*ort.Tensor[bool]).GetData()
	}
	return nil
}

func destroy(values ...ort.Value) {
	for _, value := range values {
		_ = value.Destroy()
	}
}
