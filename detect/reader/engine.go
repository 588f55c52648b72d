package reader

import (
	"crypto/sha256"
	"runtime"
	"sync"

	"gocv.io/x/gocv"

	"bushel/detect/appearance"
	"bushel/detect/inference"
	"bushel/detect/yolo"
	"bushel/internal/media/decode"
)

// Engine is one device, with its video decoder and the networks loaded on it.
type Engine struct {
	*inference.Runtime
	nvdec    *decode.GPU // or nil
	nvdecErr error       // why not

	embedders sync.Map // the SHA-256 of a file to its *appearance.Embedder
}

// NewEngine opens a device: see inference.DeviceHelp.
func NewEngine(device string) (*Engine, error) {
	runtime, err := inference.Open(device)
	if err != nil {
		return nil, err
	}
	// Each core has a segment of its own already.
	gocv.SetNumThreads(0)
	e := &Engine{Runtime: runtime}
	if index, wanted := runtime.DecodingGPU(); wanted {
		e.nvdec, e.nvdecErr = decode.OpenGPU(index)
	}
	return e, nil
}

// Reason says why the device was chosen, and why it decodes no video if it should.
func (e *Engine) Reason() string {
	if e.nvdecErr != nil {
		return e.Runtime.Reason() + "; video is decoded on the CPU, as " + e.nvdecErr.Error()
	}
	return e.Runtime.Reason()
}

// Slots returns how many segments to read at once: one a core, and enough more to fill a GPU's batch.
func (e *Engine) Slots() int { return runtime.GOMAXPROCS(0) + e.Batch() - 1 }

// Model is the networks of a run. It is safe for concurrent use, and lasts as long as its Engine.
type Model struct {
	detector *yolo.Detector
	embedder *appearance.Embedder
	engine   *Engine
}

// Load reads the ONNX files of a detector, of its network for dull fruit or nil, and of an embedder, which models share.
func (e *Engine) Load(detectorFile, dullFile, embedderFile []byte) (*Model, error) {
	detector, err := yolo.Load(e.Runtime, detectorFile)
	if err != nil {
		return nil, err
	}
	detector.DullFile = dullFile
	embedder, err := appearance.Load(e.Runtime, embedderFile)
	if err != nil {
		return nil, err
	}
	shared, _ := e.embedders.LoadOrStore(sha256.Sum256(embedderFile), embedder)
	return &Model{detector, shared.(*appearance.Embedder), e}, nil
}

// Close frees the device. No Read may be running.
func (e *Engine) Close() {
	e.Runtime.Close()
	if e.nvdec != nil {
		e.nvdec.Close()
	}
}
