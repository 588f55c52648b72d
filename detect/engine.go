// Package detect turns a segment of video into boxes, appearance vectors and camera motion.
//
// Which frames it looks at, and at what scale, follows from the segment alone, so any detector gives the same answer.
package detect

import (
	"runtime"
	"sync"

	"gocv.io/x/gocv"

	"bushel/detect/vision"
	"bushel/internal/media/decode"
	"bushel/internal/store/pin"
)

// Engine is one device and the networks loaded on it.
type Engine struct {
	runtime *vision.Runtime
	nvdec   *decode.GPU // or nil

	mutex  sync.Mutex
	models []*Model
}

// NewEngine opens a device: see vision.DeviceHelp.
func NewEngine(device string) (*Engine, error) {
	rt, err := vision.Open(device)
	if err != nil {
		return nil, err
	}
	// Each core has a segment of its own already.
	gocv.SetNumThreads(0)
	e := &Engine{runtime: rt}
	if index, wanted := rt.DecodingGPU(); wanted {
		if e.nvdec, err = decode.OpenGPU(index); err != nil {
			rt.Reason += "; video is decoded on the CPU, as " + err.Error()
		}
	}
	return e, nil
}

// Device returns cpu, or a GPU such as cuda:0.
func (e *Engine) Device() string { return e.runtime.Device }

// Reason says why that device was chosen.
func (e *Engine) Reason() string { return e.runtime.Reason }

// DefaultModel returns the shipped detector that suits the device.
func (e *Engine) DefaultModel() []byte { return e.runtime.DefaultModel() }

// ReadModel returns the bytes of a user's detector, or of the shipped one.
func (e *Engine) ReadModel(file vision.ModelFile) ([]byte, error) { return e.runtime.ReadModel(file) }

// Slots returns how many segments to read at once: one a core, and enough more to fill a GPU's batch.
func (e *Engine) Slots() int { return runtime.GOMAXPROCS(0) + e.runtime.Batch() - 1 }

// Model is a detector that is ready to run. It is safe for concurrent use, and lasts as long as its Engine.
type Model struct {
	detector *vision.Detector
	embedder *vision.Embedder
	nvdec    *decode.GPU
}

// Load reads an ONNX detector, and the shipped networks that go with it.
func (e *Engine) Load(onnx []byte) (*Model, error) {
	networks, err := pin.NetworksFor(onnx)
	if err != nil {
		return nil, err
	}
	return e.load(networks)
}

func (e *Engine) load(networks pin.Networks) (*Model, error) {
	detector, err := e.runtime.NewDetector(networks.Detector)
	if err != nil {
		return nil, err
	}
	detector.SetDullModel(networks.Dull)
	embedder, err := e.runtime.LoadEmbedder(networks.Embedder)
	if err != nil {
		detector.Close()
		return nil, err
	}
	model := &Model{detector: detector, embedder: embedder, nvdec: e.nvdec}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.models = append(e.models, model)
	return model, nil
}

// Close frees every network. No Read may be running.
func (e *Engine) Close() {
	for _, model := range e.models {
		model.detector.Close()
		model.embedder.Close()
	}
	if e.nvdec != nil {
		e.nvdec.Close()
	}
}
