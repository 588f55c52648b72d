package reader

import (
	"crypto/sha256"
	"runtime"
	"sync"
	"sync/atomic"

	"gocv.io/x/gocv"

	"bushel/detect/appearance"
	"bushel/detect/inference"
	"bushel/detect/yolo"
	"bushel/internal/media/decode"
)

// Engine is one device, with its video decoder and the networks loaded on it.
type Engine struct {
	*inference.Runtime
	nvdec *decode.Pool // or nil
	// These say which decoders have given a segment's detections.
	onNVDEC, inSoftware atomic.Bool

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
	if gpu := runtime.DecodingGPU(); gpu != nil {
		if e.nvdec, err = decode.OpenNVDEC(gpu); err != nil {
			e.Warn("video is decoded on the CPU: " + err.Error())
		}
	}
	return e, nil
}

// Decoder says what has decoded the video so far or, before any, what will: nvdec, software, or both. It is empty on a CPU.
func (e *Engine) Decoder() string {
	switch software := e.inSoftware.Load(); {
	case e.Device() == inference.CPU:
		return ""
	case software && e.onNVDEC.Load():
		return "nvdec and software"
	case software || e.nvdec == nil:
		return "software"
	}
	return "nvdec"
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
		e.nvdec.CloseIdle()
	}
}
